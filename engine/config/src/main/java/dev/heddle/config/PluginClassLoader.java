package dev.heddle.config;

import dev.heddle.spi.PluginSettings;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Loads one plugin's jars. Of Heddle it sees only the SPI, so its libraries cannot clash. */
final class PluginClassLoader extends URLClassLoader {
  private static final String SPI = PluginSettings.class.getPackageName() + ".";

  static {
    registerAsParallelCapable();
  }

  PluginClassLoader(String name, List<Path> jars) throws IOException {
    super(name, urls(jars), getPlatformClassLoader());
  }

  private static URL[] urls(List<Path> jars) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
    }
    return urls.toArray(new URL[0]);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return name.startsWith(SPI)
        ? PluginSettings.class.getClassLoader().loadClass(name)
        : super.loadClass(name, resolve);
  }
}
