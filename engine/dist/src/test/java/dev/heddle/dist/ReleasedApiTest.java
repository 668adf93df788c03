package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.protocol.ExitStatus;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the API to every release in engine/dist/api, and shows that each check can fail. */
class ReleasedApiTest {
  private static final Path RELEASES = Release.ROOT.resolve("engine/dist/api");

  private static final Pattern TYPE_NAME = Pattern.compile("([a-z]\\w*\\.)+[A-Z][\\w$]*");

  @TempDir Path folder;

  @Test
  void nothingThatWasReleasedIsBroken() throws Exception {
    if (Boolean.getBoolean("heddle.release")) {
      Api.writeJar(RELEASES.resolve("heddle-api-" + Release.VERSION + ".jar"), Api.current());
    }
    Path current = Api.writeJar(folder.resolve("current.jar"), Api.current());
    assertThat(releases())
        .as("the released APIs; CONTRIBUTING.md says how one is recorded")
        .isNotEmpty()
        .allSatisfy(release -> assertThat(Api.breaks(release, current)).isEmpty());
  }

  @Test
  void theLossOfAReleasedClassIsCaught() throws Exception {
    SortedMap<String, byte[]> classes = Api.current();
    classes.remove("dev/heddle/protocol/ExitStatus.class");
    assertThat(Api.breaks(releases().get(0), Api.writeJar(folder.resolve("less.jar"), classes)))
        .contains("REMOVED CLASS", ExitStatus.class.getName());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | interface A { void f(); }                  | interface A {}
          true  | interface A { void f(); }                  | interface A { void f(); void g(); }
          true  | interface A { default void f() {} }        | interface A { void f(); }
          true  | interface A { int f(); }                   | interface A { long f(); }
          true  | interface A { void f(); }                  | interface A { void f() throws Exception; }
          true  | interface A { java.util.List<Long> f(); }  | interface A { java.util.List<String> f(); }
          true  | enum A { X, Y }                            | enum A { X }
          true  | record A(int x) {}                         | record A(int x, int y) {}
          true  | class A {}                                 | final class A {}
          false | interface A { void f(); }                  | interface A { void f(); default void g() {} }
          false | enum A { X }                               | enum A { X, Y }
          false | final class A { void f() {} }              | final class A { public void g() {} }
          """)
  void aBreakIsCaughtAndAnAdditionIsNot(boolean breaks, String before, String after)
      throws IOException {
    assertThat(Api.breaks(jar("old", before), jar("new", after)).isEmpty()).isNotEqualTo(breaks);
  }

  @Test
  void noSignatureNamesAnInternalTypeOrALibrary() throws Exception {
    assertThat(types()).hasSizeGreaterThan(50).allSatisfy(t -> assertThat(leaks(t)).isEmpty());
    assertThat(leaks(ClusterAccess.class)).contains("dev.heddle.config.Config");
  }

  /** What no call of the client takes, returns or throws belongs in the internal package. */
  @Test
  void everyPublicRecordServesTheClient() throws Exception {
    List<Class<?>> reached = new ArrayList<>(types());
    reached.removeIf(type -> type.getPackageName().equals("dev.heddle.protocol"));
    reached.add(ExitStatus.class);
    for (int i = 0; i < reached.size(); i++) {
      named(reached.get(i))
          .filter(t -> Api.includes(t) && !reached.contains(t))
          .forEach(reached::add);
    }
    assertThat(reached).containsExactlyInAnyOrderElementsOf(types());
  }

  private static List<String> leaks(Class<?> type) {
    return named(type)
        .filter(named -> !Api.includes(named) && !named.getName().matches("javax?\\..*"))
        .map(Class::getName)
        .toList();
  }

  /** The types in a class's own declaration, and in those of the members that others see. */
  private static Stream<Class<?>> named(Class<?> type) {
    List<String> signatures = new ArrayList<>();
    signatures.add(type.toGenericString() + " " + type.getGenericSuperclass());
    Stream.of(type.getGenericInterfaces()).forEach(each -> signatures.add(each.getTypeName()));
    for (Method method : type.getDeclaredMethods()) {
      signatures.add(isVisible(method.getModifiers()) ? method.toGenericString() : "");
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      signatures.add(isVisible(constructor.getModifiers()) ? constructor.toGenericString() : "");
    }
    for (Field field : type.getDeclaredFields()) {
      signatures.add(isVisible(field.getModifiers()) ? field.getGenericType().getTypeName() : "");
    }
    return TYPE_NAME
        .matcher(String.join(" ", signatures))
        .results()
        .map(MatchResult::group)
        .distinct()
        .map(Api::type);
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  private static List<Class<?>> types() throws Exception {
    return Api.current().keySet().stream().<Class<?>>map(Api::type).toList();
  }

  private static List<Path> releases() throws IOException {
    try (Stream<Path> files = Files.list(RELEASES)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }

  private Path jar(String name, String declaration) throws IOException {
    Path classes = Javac.compile(folder, "A", "package sample; public " + declaration);
    return Api.writeJar(folder.resolve(name + ".jar"), Api.classesIn(classes));
  }
}
