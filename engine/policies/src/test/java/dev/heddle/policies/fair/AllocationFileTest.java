package dev.heddle.policies.fair;

import static dev.heddle.spi.contract.Views.amounts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.contract.Views;
import dev.heddle.spi.policy.Policy;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AllocationFileTest {
  private static final String FILE = "fair-scheduler.xml";

  @TempDir Path folder;
  private Site site;

  @BeforeEach
  void makeSite() {
    site = new Site(folder);
  }

  @Test
  void sharesAreProductsOfWeights() {
    Policy policy =
        site.policy(
            """
            <queue name="a"><weight>3</weight>
              <queue name=" x "/><pool name="y"><weight> 4.0f </weight></pool></queue>
            <queue name="b"/><queue name="none" type="parent"><weight>0</weight></queue>
            """);
    assertThat(leafShares(policy))
        .containsExactly(
            Map.entry("root.a.x", 0.15), Map.entry("root.a.y", 0.6), Map.entry("root.b", 0.25));
    assertThat(site.warnings).isEmpty();
    assertThat(site.ignored).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          4096 mb, 2 vcores               | 4096 2    |
          200000 mb,50vcores              | 200000 50 |
          2 VCORES 4096MB                 | 4096 2    |
          4096.9 mb, 2.0 vcores           | 4096 2    |
          vcores = 2 , memory-mb = 4096   | 4096 2    |
          vcores=2                        | - 2       |
          29%                             | 290 29    |
          55.0% memory, 30.0 % cpu        | 550 30    |
          memory-mb=10%, vcores=20%       | 100 20    |
          4 gb, 2 cores                   | 4096 2    | it is read as memory-mb=4096, vcores=2
          4096 mb\uff0c2 vcores           | 4096 2    |
          4096                            | 4096 -    | it is read as memory-mb=4096
          4096 mb                         | 4096 -    | it is read as memory-mb=4096
          memory=50%, vcores=3            | 500 3     | it is read as memory-mb=50.0%, vcores=3
          4096 mb, 2 vcores, 1.5 disks    | 4096 2    | "1.5 disks" is ignored
          4096 mb, 2 vcores # for now     | 4096 2    | "# for now" is ignored
          memory-mb=1, fpga=1             | 1 -       | "fpga" is ignored
          """)
  void resourcesInEveryForm(String written, String expected, String warning) {
    Policy policy =
        site.policy("<queue name='a'><maxResources>" + written + "</maxResources></queue>");
    assertThat(ceiling(policy, "root.a", 1000, 100)).isEqualTo(expected);
    if (warning == null) {
      assertThat(site.warnings).isEmpty();
    } else {
      assertThat(site.warnings).anySatisfy(line -> assertThat(line).contains(warning));
    }
  }

  @Test
  void onlyTheNamedFormAndAPlainPercentageAllowOtherResources() {
    Policy policy =
        site.withGpus()
            .policy(
                """
                <queue name="old"><maxResources>1 mb, 2 vcores</maxResources></queue>
                <queue name="new"><maxResources>memory-mb=1, vcores=2</maxResources></queue>
                <queue name="gpu"><maxResources>yarn.io/gpu=3</maxResources></queue>
                <queue name="half"><maxResources>50%</maxResources></queue>
                """);
    assertThat(ceiling(policy, "root.old", 10, 10, 10)).isEqualTo("1 2 0");
    assertThat(ceiling(policy, "root.new", 10, 10, 10)).isEqualTo("1 2 -");
    assertThat(ceiling(policy, "root.gpu", 10, 10, 10)).isEqualTo("- - 3");
    assertThat(ceiling(policy, "root.half", 10, 10, 10)).isEqualTo("5 5 5");
    assertThat(site.warnings).singleElement().asString().startsWith("1: ").contains("yarn.io/gpu");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          <queue name='a'><weight>1,5</weight></queue>                      | <weight> is "1,5"
          <queue name='a'><weight>NaN</weight></queue>                      | not a number
          <queue name='a'><maxRunningApps>2.5</maxRunningApps></queue>      | not a whole number
          <queue name='a'><schedulingPolicy>lifo</schedulingPolicy></queue> | not fair, drf or fifo
          <queue name='a'><minResources>10,000 mb, 1 vcores</minResources></queue> | thousands
          <queue name='a'><minResources>-1 mb, 1 vcores</minResources></queue>     | minus sign
          <queue name='a'><minResources>1 mb, 1 vcors</minResources></queue>       | write amounts
          <queue name='a'><maxResources>${max}</maxResources></queue>       | write amounts
          <queue/>                                                          | cannot name a queue
          <queue name='a'>                                                  | must be terminated
          <queuePlacementPolicy><rule name='group'/></queuePlacementPolicy> | no rule is named
          <queuePlacementPolicy><rule name='nestedUserQueue'/></queuePlacementPolicy> | needs a rule
          <xi:include href='absent.xml'/>                                   | there is no file
          <xi:include href='fair-scheduler.xml'/>                           | includes itself
          <xi:include href='http://localhost:1/a.xml'/>                     | only local files
          """)
  void mistakesNameTheFileAndLine(String body, String problem) {
    assertThatThrownBy(() -> site.policy("\n\n" + body))
        .isInstanceOf(InvalidSettingException.class)
        .hasMessageStartingWith(folder.resolve(FILE) + ":3: ")
        .hasMessageContaining(problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          <defaultQueueSchedulingPolicy>FIFO</defaultQueueSchedulingPolicy> | leaves use it
          <queue name='a' type='parent'><schedulingPolicy>fifo</schedulingPolicy></queue> | uses fair
          <queue name='a'><schedulingPolicy>drf</schedulingPolicy></queue>  | uses drf below
          <queue name='a' type='parent'><maxAMShare>1</maxAMShare></queue>  | on a parent
          <queue name='root'/><queue name='a'/>                             | beside root
          <queue name='root.a.b'/>                                          | read as root.a.b
          <queue name='a'/><queue name='a'/>                                | merged
          <queue name='a'><weight>1</weight><weight>2</weight></queue>      | sets it again
          <queue name='a'><weight/></queue>                                 | it is empty
          <queue name='a'><weight>-2</weight></queue>                       | counts as 0
          <queue name='a'><allowPreemptionFrom>yes</allowPreemptionFrom></queue> | counts as false
          <queue name='a'><aclSubmitApps>bob</aclSubmitApps></queue>        | keeps nobody out
          <queue name='a'><minResources>5%</minResources></queue>           | Heddle honours it
          <queue name='a'><maxContainerAllocation>5%</maxContainerAllocation></queue> | is ignored
          <queueMaxAppsDefault>5</queueMaxAppsDefault>                      | also limits root
          <userMaxJobsDefault>5</userMaxJobsDefault>                        | older name
          <queuePlacementPolicy/>                                           | has no rule
          <queuePlacementPolicy><rule name='specified'/></queuePlacementPolicy> | is then rejected
          <queuePlacementPolicy><rule name='user'/><rule name='default'/></queuePlacementPolicy> | unreachable
          """)
  void clearMeaningsAreReadWithAWarning(String body, String warning) {
    site.policy("\n" + body);
    assertThat(site.warnings).singleElement().asString().startsWith("2: ").contains(warning);
  }

  @Test
  void whatHasNoEffectIsReported() {
    site.policy(
        """
        <queue name="a" weight="2"><minMaps>1</minMaps>
          <maxChildResources>1%</maxChildResources><reservation/></queue>
        <user name="u"><maxRunningApps>1</maxRunningApps><maxRunningJobs>2</maxRunningJobs></user>
        <reservation-agent>x</reservation-agent>
        """);
    assertThat(site.ignored)
        .containsExactlyInAnyOrder(
            "1: the attribute weight of <queue>",
            "1: <minMaps>",
            "2: <maxChildResources>",
            "2: <reservation>",
            "3: <maxRunningJobs>",
            "4: <reservation-agent>");
  }

  @ParameterizedTest
  @CsvSource({"UTF-8,true", "UTF-8,false", "UTF-16LE,true", "UTF-16BE,true", "GBK,false"})
  void marksAndDeclaredEncodings(String encoding, boolean marked) {
    String text =
        "%s<?xml version='1.0' encoding='%s'?>\r\n<allocations><queue name='\u961f'/></allocations>"
            .formatted(marked ? "\ufeff" : "", encoding.replaceAll("[LB]E$", ""));
    site.write(FILE, text.getBytes(Charset.forName(encoding)));
    assertThat(leafShares(site.policy())).containsOnlyKeys("root.\u961f");
  }

  @Test
  void anUndeclaredEncodingIsNamed() {
    site.write(FILE, "<allocations><!-- \u961f --></allocations>".getBytes(Charset.forName("GBK")));
    assertThatThrownBy(site::policy).hasMessageContaining("Save the file as UTF-8");
  }

  @Test
  void anEmptyFileIsAMistake() {
    assertThatThrownBy(() -> site.write(FILE, "").policy()).hasMessageContaining("is empty");
  }

  @Test
  void blankLinesBeforeTheDeclarationStillCount() {
    site.write(FILE, "\n\n<?xml version='1.0'?>\n<allocations><odd/></allocations>").policy();
    assertThat(site.ignored).containsExactly("4: <odd>");
  }

  @Test
  void localFilesAreIncluded() {
    site.write("one.xml", "<queue name='one'/>")
        .write("two.xml", "<allocations><queue name='two'/></allocations>");
    Policy policy =
        site.policy(
            """
            <queue name="a"><xi:include href="one.xml"/></queue><xi:include href="two.xml"/>
            <xi:include href="absent.xml"><xi:fallback><queue name="b"/></xi:fallback></xi:include>
            """);
    assertThat(leafShares(policy)).containsOnlyKeys("root.a.one", "root.two", "root.b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"<!ENTITY w SYSTEM 'weight.txt'>", "<!ENTITY w '2'>"})
  void entitiesAreRefused(String entity) {
    site.write("weight.txt", "2")
        .write(FILE, "<!DOCTYPE allocations [" + entity + "]><allocations>&w;</allocations>");
    assertThatThrownBy(site::policy).hasMessageContaining("entities such as \"w\"");
  }

  @Test
  void anExternalDocumentTypeIsNotRead() {
    site.write("broken.dtd", "<<<")
        .write(
            FILE, "<!DOCTYPE allocations SYSTEM '" + folder.toUri() + "broken.dtd'><allocations/>");
    assertThat(site.policy().queues().children()).isEmpty();
  }

  @Test
  void sizeAndDepthHaveLimits() {
    assertThatThrownBy(() -> site.policy("<queue name='q'>".repeat(64) + "</queue>".repeat(64)))
        .hasMessageContaining("63 levels");
    assertThatThrownBy(() -> site.policy("<a>".repeat(100_000))).hasMessageContaining("100 deep");
    assertThatThrownBy(() -> site.write(FILE, new byte[XmlReader.MAX_BYTES + 1]).policy())
        .hasMessageContaining("32 MiB");
    for (int i = 0; i < 30; i++) {
      String twice = "<xi:include href='%d.xml'/>".formatted(i + 1).repeat(2);
      site.write(i + ".xml", ("<allocations>" + twice + "</allocations>").getBytes(UTF_8));
    }
    site.write("30.xml", "<allocations/>");
    assertThatThrownBy(() -> site.policy("<xi:include href='0.xml'/>"))
        .hasMessageContaining("1000 files");
  }

  @Test
  void aFileNamedOnAnotherMachineIsLookedForInTheFolder() {
    site.set("allocation.file", "hdfs://nn/etc/pools.xml");
    assertThatThrownBy(site::policy).hasMessageContaining("is not a file on this machine");
    site.write("pools.xml", "<allocations><queue name='a'/></allocations>");
    assertThat(leafShares(site.policy())).containsOnlyKeys("root.a");
    assertThat(site.warnings).singleElement().asString().endsWith("pools.xml is read");

    site.warnings.clear();
    site.set("allocation.file", folder.resolve("pools.xml").toUri().toString());
    assertThat(leafShares(site.policy())).containsOnlyKeys("root.a");
    assertThat(site.warnings).isEmpty();
  }

  private static Map<String, Double> leafShares(Policy policy) {
    Map<String, Double> shares = new LinkedHashMap<>();
    Views.queues(policy, 2).values().stream()
        .filter(queue -> queue.spec().isLeaf())
        .forEach(queue -> shares.put(queue.path(), queue.spec().guaranteedShare().orElseThrow()));
    return shares;
  }

  /** The amounts with spaces between, and a dash for no limit. */
  static String ceiling(Policy policy, String path, long... total) {
    long[] ceiling = new long[total.length];
    Arrays.fill(ceiling, Long.MAX_VALUE);
    policy.ceiling(Views.queues(policy, total.length).get(path), amounts(total), ceiling);
    return String.join(
        " ", Arrays.stream(ceiling).mapToObj(n -> n == Long.MAX_VALUE ? "-" : "" + n).toList());
  }
}
