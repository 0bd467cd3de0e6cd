package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.admit.Rejection;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.store.model.AdmittedMessage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * Bounds this node's unfinished messages. A message is refused only if its own sender has a large
 * backlog. The last tenth of each limit is reserved for other senders, whose messages are deferred
 * once that is used too.
 */
public final class BacklogLimiter {
  /** Waiting messages stay in memory, and a restart must be able to load all of them. */
  private static final long MAX_BACKLOG_BYTES = Runtime.getRuntime().maxMemory() / 4;

  /** Larger messages can fill only half of the backlog, so that they cannot exclude small ones. */
  private static final long LARGE_MESSAGE_BYTES = 16 << 10;

  private static final int RESERVE_DIVISOR = 10;

  /** A backlog of this many messages, sessions or bytes is large, as is half of the limit. */
  private static final int LARGE_BACKLOG_COUNT = 20;

  private static final long LARGE_BACKLOG_BYTES = 1 << 20;

  /** Usage is recounted once per this fraction of the backlog, for constant amortized cost. */
  private static final int RECOUNT_DIVISOR = 64;

  sealed interface Capacity {
    record Available() implements Capacity {}

    record Refused(Rejection rejection) implements Capacity {}

    record Deferred(String reason) implements Capacity {}
  }

  private record Limit(
      String name, long used, long max, long largeUsage, ToLongFunction<Usage> getUsage) {}

  private static final class Usage {
    long messageCount;
    long sessionCount;
    long byteCount;
  }

  private final Map<String, Usage> usageBySender = new HashMap<>();
  private int lookupsSinceRecount = Integer.MAX_VALUE;
  private final SessionCache sessions;
  private final Supplier<PipelineSettings> settings;

  public BacklogLimiter(SessionCache sessions, Supplier<PipelineSettings> settings) {
    this.sessions = sessions;
    this.settings = settings;
  }

  Capacity checkCapacity(AdmittedMessage message) {
    Capacity result = new Capacity.Available();
    for (Limit limit : listLimits(message)) {
      if (limit.used() < limit.max() - limit.max() / RESERVE_DIVISOR) {
        continue;
      }
      long senderUsage = limit.getUsage().applyAsLong(findUsage(message.source().senderId()));
      if (senderUsage >= Math.min(limit.largeUsage(), Math.ceilDiv(limit.max(), 2))) {
        return new Capacity.Refused(
            new Rejection(
                Pipeline.BACKLOG_FULL_REASON
                    + " ("
                    + limit.name()
                    + "), much of it from this sender",
                "Raise " + limit.name() + ", or agents.defaults.maxConcurrent.",
                "The gateway has too much work to take this message. Please send it again after"
                    + " your earlier ones are answered."));
      }
      if (limit.used() >= limit.max()) {
        result = new Capacity.Deferred(Pipeline.BACKLOG_FULL_REASON + " (" + limit.name() + ")");
      }
    }
    return result;
  }

  private List<Limit> listLimits(AdmittedMessage message) {
    LimitsConfig limits = settings.get().limits();
    boolean needsSession = sessions.findLoaded(message.sessionKey()).isEmpty();
    long maxBytes =
        MAX_BACKLOG_BYTES / (message.content().estimateBytes() > LARGE_MESSAGE_BYTES ? 2 : 1);
    return List.of(
        new Limit(
            "limits.waitingMessages",
            sessions.getUnfinishedCount(),
            limits.waitingMessages(),
            LARGE_BACKLOG_COUNT,
            usage -> usage.messageCount),
        new Limit(
            "limits.busySessions",
            needsSession ? sessions.size() : 0,
            limits.busySessions(),
            LARGE_BACKLOG_COUNT,
            usage -> usage.sessionCount),
        new Limit(
            "the heap size, -Xmx in LANEWAY_JAVA_OPTS",
            sessions.getUnfinishedBytes(),
            maxBytes,
            LARGE_BACKLOG_BYTES,
            usage -> usage.byteCount));
  }

  private Usage findUsage(String senderId) {
    if (lookupsSinceRecount >= sessions.getUnfinishedCount() / RECOUNT_DIVISOR) {
      lookupsSinceRecount = 0;
      usageBySender.clear();
      sessions.streamLoaded().forEach(this::addUsage);
    }
    lookupsSinceRecount++;
    return usageBySender.getOrDefault(senderId, new Usage());
  }

  private void addUsage(Session session) {
    Set<String> senderIds = new HashSet<>();
    for (MessageGroup group : session.groups()) {
      String senderId = group.source().senderId();
      Usage usage = usageBySender.computeIfAbsent(senderId, _ -> new Usage());
      usage.messageCount++;
      usage.byteCount += group.estimateBytes();
      usage.sessionCount += senderIds.add(senderId) ? 1 : 0;
    }
  }
}
