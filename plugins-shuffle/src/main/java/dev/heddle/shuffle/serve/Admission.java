package dev.heddle.shuffle.serve;

import io.netty.channel.Channel;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Bounds connections, so that neither strangers nor one job can shut the others out. */
final class Admission {
  private final int limit;
  private final Set<Channel> strangers = new LinkedHashSet<>();
  private final Map<Channel, Job> admitted = new HashMap<>();
  private final Map<Job, Integer> counts = new HashMap<>();

  Admission(int limit) {
    this.limit = limit;
  }

  /** A real consumer proves itself at once, so it is the oldest stranger that makes room. */
  void arrived(Channel channel) {
    Channel oldest;
    synchronized (this) {
      strangers.add(channel);
      if (strangers.size() <= limit) {
        return;
      }
      oldest = strangers.iterator().next();
      strangers.remove(oldest);
    }
    var unused = oldest.close();
  }

  /** One job may have three quarters of the connections. */
  synchronized boolean admit(Channel channel, Job job) {
    if (admitted.size() >= limit || counts.getOrDefault(job, 0) >= limit - limit / 4) {
      return false;
    }
    strangers.remove(channel);
    admitted.put(channel, job);
    counts.merge(job, 1, Integer::sum);
    return true;
  }

  synchronized void left(Channel channel) {
    strangers.remove(channel);
    Job job = admitted.remove(channel);
    if (job != null) {
      counts.computeIfPresent(job, (same, count) -> count == 1 ? null : count - 1);
    }
  }
}
