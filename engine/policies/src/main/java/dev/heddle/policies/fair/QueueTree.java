package dev.heddle.policies.fair;

import dev.heddle.policies.Values;
import dev.heddle.spi.policy.RejectedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The declared queues, and those that placement rules have added. */
final class QueueTree {
  static final int MAX_DECLARED = 90_000;
  static final int MAX_CREATED = 10_000;
  static final int MAX_DEPTH = 63;
  static final int MAX_PATH_LENGTH = 1_024;

  static final String NAME_RULES =
      "no part may be empty or have a space at either end, and the limits are %d characters and %d levels"
          .formatted(MAX_PATH_LENGTH, MAX_DEPTH);

  final FairQueue root;

  private final Map<String, FairQueue> byPath = new HashMap<>();
  private final Defaults defaults;
  private final Supplier<Fields> noFields;
  private int created;

  QueueTree(FairQueue root, Defaults defaults, Supplier<Fields> noFields) {
    this.root = root;
    this.defaults = defaults;
    this.noFields = noFields;
    index(root);
  }

  static boolean isValid(String path) {
    if (path.length() > MAX_PATH_LENGTH || path.chars().anyMatch(Character::isISOControl)) {
      return false;
    }
    List<String> names = names(path);
    return names.size() <= MAX_DEPTH + 1
        && names.stream().allMatch(name -> !name.isEmpty() && name.equals(Element.strip(name)));
  }

  static List<String> names(String path) {
    return List.of(path.split("\\.", -1));
  }

  Optional<FairQueue> find(String path) {
    return Optional.ofNullable(byPath.get(path));
  }

  boolean declares(String path) {
    return find(path).filter(queue -> queue.declared).isPresent();
  }

  /** The queue itself, or else the nearest above it that exists. */
  FairQueue nearest(String path) {
    FairQueue queue = root;
    for (String name : names(path).stream().skip(1).toList()) {
      FairQueue child = queue.children.get(name);
      if (child == null) {
        break;
      }
      queue = child;
    }
    return queue;
  }

  /** Makes sure that a leaf exists, with the queues above it. */
  void open(String path) {
    if (!isValid(path)) {
      throw new RejectedException(Values.quote(path) + " cannot name a queue: " + NAME_RULES);
    }
    FairQueue queue = nearest(path);
    if (queue.path.equals(path)) {
      if (!queue.leaf) {
        throw new RejectedException(path + " is a parent queue; applications run only in leaves");
      }
      return;
    }
    if (queue.leaf) {
      throw new RejectedException(path + " cannot be made, because " + queue.path + " is a leaf");
    }
    List<String> missing = names(path.substring(queue.path.length() + 1));
    if (created + missing.size() > MAX_CREATED) {
      throw new RejectedException(
          ("%s cannot be made: placement rules may add %d queues; `heddle queue refresh` drops"
                  + " those that are empty")
              .formatted(path, MAX_CREATED));
    }
    for (int i = 0; i < missing.size(); i++) {
      boolean leaf = i == missing.size() - 1;
      FairQueue child = new FairQueue(missing.get(i), queue, leaf, false, noFields.get(), defaults);
      queue.children.put(child.name, child);
      byPath.put(child.path, child);
      created++;
      queue = child;
    }
  }

  private void index(FairQueue queue) {
    byPath.put(queue.path, queue);
    queue.children.values().forEach(this::index);
  }
}
