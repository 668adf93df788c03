package dev.heddle.resourcemanager;

import dev.heddle.config.Config;
import dev.heddle.config.Printable;
import dev.heddle.config.SchedulerSettings;
import dev.heddle.core.ResourceType;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.Resource;
import java.util.ArrayList;
import java.util.List;

/** The cluster's resource types, whose order is that of every vector of amounts. Immutable. */
final class ResourceTypes {
  private final List<ResourceType> all;
  private final List<String> names;

  private ResourceTypes(List<ResourceType> all) {
    this.all = List.copyOf(all);
    this.names = all.stream().map(ResourceType::name).toList();
  }

  static ResourceTypes from(Config config) {
    return of(dev.heddle.config.ResourceType.all(config));
  }

  static ResourceTypes of(List<dev.heddle.config.ResourceType> configured) {
    List<ResourceType> types = new ArrayList<>();
    for (var type : configured) {
      types.add(new ResourceType(type.name(), type.minimum(), type.increment(), type.maximum()));
    }
    return new ResourceTypes(types);
  }

  List<ResourceType> all() {
    return all;
  }

  List<String> names() {
    return names;
  }

  int count() {
    return all.size();
  }

  /** Refuses a resource that has some of a type that the cluster lacks. */
  long[] amounts(Resource resource) {
    for (String name : resource.extras().keySet()) {
      if (!names.contains(name)) {
        throw new HeddleException(
            Kind.INVALID,
            "the resource "
                + Printable.quote(name)
                + " is unknown; the cluster has "
                + String.join(", ", names)
                + ", and "
                + SchedulerSettings.RESOURCE_TYPES.key()
                + " adds others");
      }
    }
    return known(resource);
  }

  /** Leaves out the types that the cluster lacks. */
  long[] known(Resource resource) {
    return names.stream().mapToLong(resource::get).toArray();
  }

  /** Amounts past the array's end are 0. */
  Resource resource(long[] amounts) {
    Resource resource = Resource.NONE;
    for (int i = 0; i < Math.min(names.size(), amounts.length); i++) {
      resource = resource.with(names.get(i), amounts[i]);
    }
    return resource;
  }

  Resource maximum() {
    return resource(all.stream().mapToLong(ResourceType::maximum).toArray());
  }
}
