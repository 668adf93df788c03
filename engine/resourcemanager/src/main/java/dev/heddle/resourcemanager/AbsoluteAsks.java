package dev.heddle.resourcemanager;

import dev.heddle.core.Limits;
import dev.heddle.core.Request;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.Resource;
import dev.heddle.resourcemanager.MasterCalls.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One polling master's asks. Its counts know nothing of the grants that it has yet to receive, so
 * those are subtracted, but only if it can still use them: it may get extras, and never too few.
 *
 * <p>Hadoop's clients count each size apart, though they share a priority and request id. So each
 * size is an ask of its own, and those after the first get a spare id in the scheduler.
 */
final class AbsoluteAsks {
  static final int SIZES_PER_NAME = 256;

  record Name(int priority, long requestId) {}

  private record Place(Name ask, String location) {}

  /** An ask as the master tells it from others. */
  record Key(int priority, long requestId, Resource size) {}

  /**
   * A grant that the master has yet to receive, and whether it lowered its host's and rack's row.
   */
  record Unseen(
      @Nullable Key key,
      Name inScheduler,
      String host,
      String rack,
      boolean usedHostRow,
      boolean usedRackRow) {}

  private static final class Ask {
    final Key key;
    final Name inScheduler;
    String label = "";
    int wanted;
    boolean namesPlaces;

    Ask(Key key, Name inScheduler) {
      this.key = key;
      this.inScheduler = inScheduler;
    }
  }

  /** A row of the present call, with the count that is left of it. */
  private static final class Line {
    final Row row;
    int count;

    Line(Row row) {
      this.row = row;
      count = row.count();
    }
  }

  private final Scheduler scheduler;
  private final Meters meters;
  private final ResourceTypes types;
  private final Application application;
  private final Map<Name, List<Ask>> byName = new HashMap<>();
  private final Map<Name, Ask> inScheduler = new HashMap<>();
  private long nextSpareId = Long.MIN_VALUE;

  AbsoluteAsks(Context context, Application application) {
    this.scheduler = context.scheduler();
    this.meters = context.meters();
    this.types = context.cluster().types;
    this.application = application;
  }

  /** Counts a grant, and returns its ask unless that is unknown. */
  @Nullable Key granted(int priority, long schedulerId) {
    Ask ask = inScheduler.get(new Name(priority, schedulerId));
    if (ask == null) {
      return null;
    }
    if (--ask.wanted <= 0 && !ask.namesPlaces) {
      forget(ask);
    }
    return ask.key;
  }

  /** Refuses rows that are plainly wrong, before any takes effect. */
  void check(List<Row> rows) {
    Resource checked = null;
    for (Row row : rows) {
      if (row.count() < 0 || row.count() > Limits.COUNT) {
        throw new HeddleException(
            HeddleException.Kind.INVALID,
            "a request may be for 0 to " + Limits.COUNT + " containers, not " + row.count());
      }
      if (row.count() > 0 && !row.size().equals(checked)) {
        scheduler.normalize(types.amounts(row.size()), application.queue);
        checked = row.size();
      }
    }
  }

  /** Takes all the unacknowledged grants, and the places that the master has just blacklisted. */
  void apply(List<Row> rows, List<Unseen> unseen, Set<String> shunned) {
    Map<Key, Map<String, Line>> call = new LinkedHashMap<>();
    for (Row row : rows) {
      for (Key key : keysOf(row)) {
        call.computeIfAbsent(key, unused -> new LinkedHashMap<>())
            .put(row.location(), new Line(row));
      }
    }
    // The scheduler subtracts them all, usable or not, which has to be made up for.
    Map<Place, Integer> lowered = new HashMap<>();
    for (Unseen grant : call.isEmpty() ? List.<Unseen>of() : unseen) {
      lowered.merge(new Place(grant.inScheduler, Scheduler.ANYWHERE), 1, Integer::sum);
      lowered.merge(
          new Place(grant.inScheduler, grant.host), grant.usedHostRow ? 1 : 0, Integer::sum);
      lowered.merge(
          new Place(grant.inScheduler, grant.rack), grant.usedRackRow ? 1 : 0, Integer::sum);
      Map<String, Line> lines = call.get(grant.key);
      if (lines != null && !shunned.contains(grant.host) && !shunned.contains(grant.rack)) {
        subtractIfUsable(grant, lines);
      }
    }
    call.forEach((key, lines) -> overwrite(key, lines, lowered));
  }

  /** A cancellation that names no size holds for every size. */
  private List<Key> keysOf(Row row) {
    if (row.count() == 0 && row.size().equals(Resource.NONE)) {
      return byName.getOrDefault(new Name(row.priority(), row.requestId()), List.of()).stream()
          .map(ask -> ask.key)
          .toList();
    }
    return List.of(new Key(row.priority(), row.requestId(), row.size()));
  }

  private static void subtractIfUsable(Unseen grant, Map<String, Line> lines) {
    Line host = lines.get(grant.host);
    Line rack = lines.get(grant.rack);
    Line any = lines.get(Scheduler.ANYWHERE);
    boolean onHost = host == null ? grant.usedHostRow : host.count > 0;
    boolean onRack =
        rack == null
            ? grant.usedRackRow && !grant.usedHostRow
            : rack.count > 0 && rack.row.relaxLocality();
    boolean rackForbids = rack != null && rack.count > 0 && !rack.row.relaxLocality();
    boolean anywhere = any != null && any.row.relaxLocality() && !rackForbids;
    if (onHost || onRack || anywhere) {
      for (Line line : new Line[] {host, rack, any}) {
        if (line != null && line.count > 0) {
          line.count--;
        }
      }
    }
  }

  private void overwrite(Key key, Map<String, Line> lines, Map<Place, Integer> lowered) {
    Ask ask = find(key);
    if (ask == null && lines.values().stream().allMatch(line -> line.count == 0)) {
      return;
    }
    ask = ask == null ? add(key) : ask;
    Line any = lines.get(Scheduler.ANYWHERE);
    String label = any == null || any.count == 0 ? ask.label : any.row.label();
    long[] size = types.amounts(key.size);
    Request request = new Request();
    for (Line line : lines.values()) {
      application
          .attempt()
          .askTimer
          .asked(meters, key.priority, ask.inScheduler.requestId, line.row.location(), line.count);
      request.set(
          key.priority,
          ask.inScheduler.requestId,
          line.row.location(),
          size,
          line.count + lowered.getOrDefault(new Place(ask.inScheduler, line.row.location()), 0),
          line.row.relaxLocality());
      scheduler.request(application.number(), request.label(label));
      ask.label = label;
      if (line == any) {
        ask.wanted = line.count;
      } else {
        ask.namesPlaces = true;
      }
    }
    if (any != null && (any.row.count() == 0 || (any.count == 0 && !ask.namesPlaces))) {
      forget(ask);
    }
  }

  private @Nullable Ask find(Key key) {
    for (Ask ask : byName.getOrDefault(new Name(key.priority, key.requestId), List.of())) {
      if (ask.key.equals(key)) {
        return ask;
      }
    }
    return null;
  }

  private Ask add(Key key) {
    Name name = new Name(key.priority, key.requestId);
    if (inScheduler.size() >= Limits.ROWS_PER_APPLICATION
        || byName.getOrDefault(name, List.of()).size() >= SIZES_PER_NAME) {
      throw new HeddleException(
          HeddleException.Kind.INVALID,
          "an application may have %d asks, and %d sizes with one priority and request id"
              .formatted(Limits.ROWS_PER_APPLICATION, SIZES_PER_NAME));
    }
    Name own = name;
    while (inScheduler.containsKey(own)) {
      own = new Name(key.priority, nextSpareId++);
    }
    Ask ask = new Ask(key, own);
    inScheduler.put(own, ask);
    byName.computeIfAbsent(name, unused -> new ArrayList<>(1)).add(ask);
    return ask;
  }

  private void forget(Ask ask) {
    inScheduler.remove(ask.inScheduler);
    byName.computeIfPresent(
        new Name(ask.key.priority, ask.key.requestId),
        (name, sizes) -> sizes.remove(ask) && sizes.isEmpty() ? null : sizes);
  }
}
