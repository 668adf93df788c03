package dev.heddle.policies.fair;

import dev.heddle.policies.Values;
import dev.heddle.spi.policy.Amounts;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads amounts of resources: {@code 4096 mb, 2 vcores}, {@code memory-mb=4096, vcores=2}, {@code
 * 50%} or {@code 50% memory, 30% cpu}.
 */
final class QuotaReader {
  private static final int MAX_LENGTH = 16_384;

  private static final Pattern TERM =
      Pattern.compile(
          "\\G[\\s,;\uff0c]*+(?:(?<name>[A-Za-z][\\w./-]*+)\\s*+=\\s*+)?"
              + "(?<number>\\d++(?:\\.\\d*+)?)\\s*+(?<percent>%)?\\s*+"
              + "(?<word>[A-Za-z][\\w./-]*+(?!\\s*+=))?[\\s,;\uff0c]*+");

  private static final Map<String, Long> MEMORY_UNITS =
      Map.of(
          "mb", 1L, "m", 1L, "mi", 1L, "mib", 1L, "gb", 1L << 10, "g", 1L << 10, "gi", 1L << 10,
          "gib", 1L << 10, "tb", 1L << 20, "t", 1L << 20);

  private static final List<String> MEMORY_NAMES = List.of("memory-mb", "memory", "mem");
  private static final List<String> VCORE_NAMES =
      List.of("vcores", "vcore", "cpu", "cpus", "core", "cores");

  /** One resource as written. {@code name} stands before an equals sign, {@code word} after. */
  private record Term(String name, double number, boolean percent, String word) {}

  private final List<String> resources;
  private final Report report;

  QuotaReader(List<String> resources, Report report) {
    this.resources = resources;
    this.report = report;
  }

  /** Reads an element. A resource that it does not name gets the amount {@code unlisted}. */
  Quota read(Element element, long unlisted) {
    List<Term> terms = terms(element);
    Quota quota = new Quota(resources.size(), unlisted);
    Term first = terms.get(0);
    if (terms.size() == 1 && first.percent && first.name.isEmpty() && first.word.isEmpty()) {
      for (int resource = 0; resource < resources.size(); resource++) {
        quota.setFraction(resource, first.number / 100);
      }
      return quota;
    }
    BitSet named = new BitSet();
    for (Term term : terms) {
      int resource = resourceOf(term, terms.size(), element);
      if (resource < 0) {
        continue;
      }
      if (named.get(resource)) {
        report.warn(
            element, "%s is given twice; the last counts".formatted(resources.get(resource)));
      }
      named.set(resource);
      if (term.percent) {
        quota.setFraction(resource, term.number / 100);
      } else {
        quota.setAmount(resource, (long) (term.number * unit(term, resource, element)));
      }
    }
    if (named.isEmpty()) {
      throw malformed(element);
    }
    boolean unnamedForm = terms.stream().allMatch(term -> term.name.isEmpty());
    if (!isHadoopForm(terms, unnamedForm)) {
      report.warn(
          element,
          "Hadoop 3.4 refuses %s; it is read as %s"
              .formatted(Values.quote(element.text()), describe(quota, named)));
    } else if (unnamedForm && unlisted > 0 && resources.size() > 2) {
      shutOutOthers(element, quota);
    }
    return quota;
  }

  /** In Hadoop, the forms that can name only memory and vcores allow none of anything else. */
  private void shutOutOthers(Element element, Quota quota) {
    for (int resource = 2; resource < resources.size(); resource++) {
      quota.setAmount(resource, 0);
    }
    report.warn(
        element,
        "as in Hadoop, this form of <%s> allows no %s; write memory-mb=..., vcores=... to allow it"
            .formatted(element.tag(), String.join(" or ", resources.subList(2, resources.size()))));
  }

  private List<Term> terms(Element element) {
    String text = element.text();
    List<Term> terms = new ArrayList<>();
    Matcher match = TERM.matcher(text);
    int end = 0;
    while (text.length() <= MAX_LENGTH && match.find()) {
      String name = match.group("name");
      String word = match.group("word");
      terms.add(
          new Term(
              name == null ? "" : name,
              Double.parseDouble(match.group("number")),
              match.group("percent") != null,
              word == null ? "" : word.toLowerCase(Locale.ROOT)));
      end = match.end();
      // Hadoop reads no further than these two, and people leave notes after them.
      if (end < text.length() && terms.size() == 2 && isHadoopForm(terms, true)) {
        report.warn(element, Values.quote(text.substring(end)) + " is ignored");
        return terms;
      }
    }
    if (terms.isEmpty() || end < text.length()) {
      throw malformed(element);
    }
    return terms;
  }

  /** Returns -1 for a resource that the cluster does not have. */
  private int resourceOf(Term term, int terms, Element element) {
    String name = term.name.isEmpty() ? term.word : term.name;
    String lower = name.toLowerCase(Locale.ROOT);
    // A lone number is megabytes, as the first YARN releases read it. Among others, it is more
    // likely the start of one such as 10,000.
    if (name.isEmpty() && terms > 1) {
      throw malformed(element);
    }
    if (name.isEmpty() || MEMORY_NAMES.contains(lower) || MEMORY_UNITS.containsKey(lower)) {
      return Amounts.MEMORY;
    }
    int resource = VCORE_NAMES.contains(lower) ? Amounts.VCORES : resources.indexOf(name);
    if (resource < 0 && term.name.isEmpty()) {
      throw malformed(element);
    }
    if (resource < 0) {
      report.warn(
          element,
          Values.quote(name) + " is ignored, because yarn.resource-types does not list it");
    }
    return resource;
  }

  private long unit(Term term, int resource, Element element) {
    Long unit = resource == Amounts.MEMORY ? MEMORY_UNITS.get(term.word) : null;
    if (unit == null && !term.name.isEmpty() && !term.word.isEmpty()) {
      throw malformed(element);
    }
    return unit == null ? 1 : unit;
  }

  private boolean isHadoopForm(List<Term> terms, boolean unnamedForm) {
    boolean percent = terms.get(0).percent;
    if (terms.stream().anyMatch(term -> term.percent != percent)) {
      return false;
    }
    if (unnamedForm) {
      return terms.stream()
          .map(Term::word)
          .sorted()
          .toList()
          .equals(percent ? List.of("cpu", "memory") : List.of("mb", "vcores"));
    }
    return terms.stream().allMatch(term -> term.word.isEmpty() && resources.contains(term.name));
  }

  private String describe(Quota quota, BitSet named) {
    List<String> parts = new ArrayList<>();
    named.stream()
        .forEach(
            resource ->
                parts.add(
                    resources.get(resource)
                        + "="
                        + (quota.isFraction(resource)
                            ? quota.percent(resource) + "%"
                            : String.valueOf(quota.fixed(resource)))));
    return String.join(", ", parts);
  }

  private RuntimeException malformed(Element element) {
    return report.error(
        element,
        ("<%s> is %s; write amounts such as '4096 mb, 2 vcores', 'memory-mb=4096, vcores=2' or"
                + " '50%%', with no minus sign or thousands separator")
            .formatted(element.tag(), Values.quote(element.text())));
  }
}
