package dev.laneway.pipeline.simulation;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.StoredMessage;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Checks that suspended runs hold no permit, and that their senders are notified once. */
final class OutageInvariantChecker {
  private static final String ONE_NOTICE = "one outage notice per message, after 30 s";
  private static final long NOTICE_DELAY_MILLIS = 30_000;

  private final SimulationContext context;
  private final MemoryTables tables;
  private final RunInvariantChecker runs;

  OutageInvariantChecker(SimulationContext context, MemoryTables tables, RunInvariantChecker runs) {
    this.context = context;
    this.tables = tables;
    this.runs = runs;
  }

  /** Checks the lanes of a gateway that has no task left to run. */
  void checkPermits(SimulatedGateway gateway) {
    if (gateway.pipeline.inspector.getSuspendedCount() == 0) {
      return;
    }
    for (String session : gateway.getMainLane().running()) {
      context.checkInvariant(
          runs.findLatestRun(session)
              .filter(run -> run.gateway.equals(gateway) && run.isSuspended())
              .isEmpty(),
          "a suspended run holds no permit",
          session);
    }
  }

  void checkDrained() {
    Set<Long> notifiedMessages = new HashSet<>();
    Set<String> notifiedSessions = new HashSet<>();
    for (OutboxRow row : tables.outbox.rowsInSendOrder.values()) {
      if (isOutageNotice(row.payload())) {
        StoredMessage message = tables.messages.rows.get(row.messageNumber());
        context.trace("an outage notice for", message.source().id());
        notifiedSessions.add(message.sessionKey());
        context.checkInvariant(
            notifiedMessages.add(message.number())
                && message.state().suspendedMillis() >= NOTICE_DELAY_MILLIS,
            ONE_NOTICE,
            message);
      }
    }
    // Only the first message of a run is notified, and only if it is a prompt from a chat.
    Map<String, Boolean> isNoticeExpected = new TreeMap<>();
    for (StoredMessage message : tables.messages.rows.values()) {
      if (message.state().suspendedMillis() >= NOTICE_DELAY_MILLIS) {
        isNoticeExpected.merge(
            message.sessionKey(),
            message.source().account().equals(SimulatedGateway.CHAT)
                && message.options().kind() == ExecutionOptions.Kind.PROMPT,
            Boolean::logicalAnd);
      }
    }
    isNoticeExpected.forEach((session, expected) ->
        context.checkInvariant(
            !expected || notifiedSessions.contains(session), ONE_NOTICE, "none in", session));
  }

  private static boolean isOutageNotice(OutboxRow.Payload payload) {
    return switch (payload) {
      case OutboxRow.Payload.Text(Chunk chunk) ->
          chunk.plain().contains(SimulatedPlatform.OUTAGE_NOTICE);
      case OutboxRow.Payload.Unrendered(String markdown) ->
          markdown.contains(SimulatedPlatform.OUTAGE_NOTICE);
      case OutboxRow.Payload.File _,
          OutboxRow.Payload.WithButtons _,
          OutboxRow.Payload.ButtonRemoval _ ->
          false;
    };
  }
}
