package dev.heddle.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the module arrows and the core's purity, and shows that each rule can fail. */
class ArchitectureTest {
  /** What each module may use, directly or through those. The command line may use any. */
  private static final Map<String, List<String>> ARROWS =
      Map.ofEntries(
          entry("spi", List.of()),
          entry("transport", List.of("protocol")),
          entry("core", List.of("spi")),
          entry("policies", List.of("spi")),
          entry("sort", List.of("spi")),
          entry("shuffle", List.of("spi")),
          entry("config", List.of("spi")),
          entry("simulator", List.of("core", "config")),
          entry("protocol", List.of("spi")),
          entry("runtime", List.of("protocol", "config")),
          entry("resourcemanager", List.of("core", "runtime", "transport")),
          entry("nodemanager", List.of("runtime", "transport")),
          entry("mapreduce", List.of("client")),
          entry("client", List.of("protocol", "config", "transport")));

  private static final Pattern IMPURE_TYPE =
      Pattern.compile(
          String.join(
              "|",
              "java\\.lang\\.(Thread.*|InheritableThreadLocal|Process.*|Runtime|ref\\..*)",
              "java\\.util\\.(concurrent\\..*|logging\\..*|random\\..*|Timer.*|.*Random|UUID)",
              "java\\.util\\.(Date|.*Calendar|Vector|Hashtable)",
              "java\\.time\\.(Clock|InstantSource)",
              "java\\.(io\\.(?!Serializable).*|net\\..*|nio\\.(file|channels)\\..*|security\\..*)",
              "(io\\.aeron|org\\.slf4j|org\\.jctools)\\..*",
              "org\\.agrona\\.(IoUtil|concurrent\\.(?!UnsafeBuffer|AtomicBuffer).*)"));

  private static final Pattern IMPURE_MEMBER =
      Pattern.compile(
          String.join(
              "|",
              "java\\.lang\\.System\\.(?!arraycopy).*",
              "java\\.lang\\.(Strict)?Math\\.random",
              "java\\.time\\..*\\.now",
              "java\\.util\\.Collections\\.(shuffle|synchronized.*)",
              ".*\\.(wait|notify|notifyAll|parallel|parallelStream|parallelSort)"));

  private static final ArchRule SPI_IS_JDK_ONLY =
      classes()
          .that()
          .resideInAPackage("dev.heddle.spi..")
          .should()
          .onlyDependOnClassesThat()
          .resideInAnyPackage("dev.heddle.spi..", "java..", "org.jspecify.annotations");

  private static final ArchRule NO_HADOOP =
      noClasses().should().dependOnClassesThat().resideInAPackage("org.apache.hadoop..");

  private static final ArchRule CORE_IS_PURE =
      noClasses()
          .that()
          .resideInAPackage("dev.heddle.core..")
          .should()
          .dependOnClassesThat(
              describe(
                  "are threads, locks, clocks, I/O or randomness",
                  type -> IMPURE_TYPE.matcher(type.getName()).matches()))
          .orShould()
          .accessTargetWhere(describe("is such a thing", ArchitectureTest::isImpure))
          .orShould(synchronize());

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.heddle", "org.apache.hadoop");

  @TempDir Path folder;

  @Test
  void everyModuleKeepsToItsArrows() {
    ARROWS.keySet().forEach(module -> arrows(module).check(PRODUCT));
    classes()
        .should()
        .resideInAnyPackage(
            packages(
                List.of(ARROWS.keySet(), Set.of("cli")).stream().flatMap(Set::stream).toList()))
        .check(PRODUCT);
  }

  @Test
  void theSpiNeedsOnlyTheJdkAndNothingNeedsHadoop() {
    SPI_IS_JDK_ONLY.check(PRODUCT);
    NO_HADOOP.check(PRODUCT);
  }

  @Test
  void theCoreHasNoThreadLockClockIoOrRandomness() {
    CORE_IS_PURE.check(PRODUCT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "void f() { new Thread().start(); }",
        "synchronized void f() {}",
        "void f() { synchronized (this) { hashCode(); } }",
        "Object lock = new java.util.concurrent.locks.ReentrantLock();",
        "long now = System.nanoTime();",
        "java.util.function.LongSupplier clock = System::currentTimeMillis;",
        "Object now = java.time.Instant.now();",
        "void f() { System.out.println(); }",
        "boolean there = java.nio.file.Files.exists(null);",
        "io.aeron.Aeron aeron;",
        "double luck = Math.random();",
        "Object dice = new java.util.Random(1);"
      })
  void anImpureCoreIsCaught(String member) throws IOException {
    JavaClasses offender = compile("core", member);
    assertThatThrownBy(() -> CORE_IS_PURE.check(offender)).hasMessageContaining("was violated");
  }

  @ParameterizedTest
  @CsvSource({
    "core, dev.heddle.config.Config",
    "transport, dev.heddle.core.Scheduler",
    "nodemanager, dev.heddle.core.Scheduler",
    "client, dev.heddle.runtime.Halt",
    "policies, dev.heddle.cli.Heddle"
  })
  void aWrongArrowIsCaught(String module, String type) throws IOException {
    JavaClasses offender = compile(module, type + " field;");
    assertThatThrownBy(() -> arrows(module).check(offender)).hasMessageContaining("was violated");
  }

  @Test
  void aLibraryInTheSpiOrHadoopAnywhereIsCaught() throws IOException {
    JavaClasses offender = compile("spi", "org.apache.hadoop.Stub field;");
    assertThatThrownBy(() -> SPI_IS_JDK_ONLY.check(offender)).hasMessageContaining("was violated");
    assertThatThrownBy(() -> NO_HADOOP.check(offender)).hasMessageContaining("was violated");
  }

  private static ArchRule arrows(String module) {
    List<String> allowed = new ArrayList<>(List.of(module));
    for (int i = 0; i < allowed.size(); i++) {
      allowed.addAll(ARROWS.get(allowed.get(i)));
    }
    return noClasses()
        .that()
        .resideInAPackage("dev.heddle." + module + "..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("dev.heddle..").and(not(resideInAnyPackage(packages(allowed)))));
  }

  private static String[] packages(List<String> modules) {
    return modules.stream().map(module -> "dev.heddle." + module + "..").toArray(String[]::new);
  }

  private static boolean isImpure(JavaAccess<?> access) {
    return IMPURE_MEMBER
        .matcher(access.getTargetOwner().getName() + "." + access.getName())
        .matches();
  }

  /** ArchUnit does not model a synchronized block, so this reads the bytecode's listing. */
  private static ArchCondition<JavaClass> synchronize() {
    return new ArchCondition<>("synchronize") {
      private boolean anyLocks;

      @Override
      public void init(Collection<JavaClass> types) {
        anyLocks = locks(types);
      }

      @Override
      public void check(JavaClass type, ConditionEvents events) {
        boolean locks = anyLocks && locks(List.of(type));
        events.add(new SimpleConditionEvent(type, locks, type.getName() + " synchronizes"));
      }
    };
  }

  private static boolean locks(Collection<JavaClass> types) {
    List<String> arguments = new ArrayList<>(List.of("-p", "-c"));
    types.forEach(type -> arguments.add(type.getSource().orElseThrow().getUri().toString()));
    String listing = tool("javap", arguments.toArray(String[]::new));
    return listing.contains(": monitorenter") || listing.contains(" synchronized ");
  }

  private JavaClasses compile(String module, String member) throws IOException {
    String source = "package dev.heddle." + module + "; class Offender { " + member + " }";
    String stub = "package org.apache.hadoop; public class Stub {}";
    tool(
        "javac",
        "-proc:none",
        "-cp",
        System.getProperty("java.class.path"),
        "-d",
        folder.toString(),
        Files.writeString(folder.resolve("Offender.java"), source).toString(),
        Files.writeString(folder.resolve("Stub.java"), stub).toString());
    return new ClassFileImporter().importPath(folder);
  }

  private static String tool(String name, String... arguments) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    int status = ToolProvider.findFirst(name).orElseThrow().run(out, out, arguments);
    assertThat(status).as("%s", text).isZero();
    return text.toString();
  }
}
