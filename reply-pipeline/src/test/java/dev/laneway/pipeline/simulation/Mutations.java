package dev.laneway.pipeline.simulation;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/**
 * Mutation tests for the simulation's invariant checks. Each mutation is applied to a temporary
 * copy of one source file, which is compiled and placed first on the class path of a child JVM. The
 * working directory must be the project's root.
 */
public final class Mutations {
  private static final String QUEUE = "queue-core/src/main/java/dev/laneway/queue/";
  private static final String PIPELINE = "reply-pipeline/src/main/java/dev/laneway/pipeline/";

  /**
   * A source replacement and the invariant that it must violate.
   *
   * @param original text that occurs once in {@code file}; a space matches any whitespace or none
   */
  private record Mutation(
      String description, String file, String original, String replacement, String invariant) {}

  private static final List<Mutation> MUTATIONS =
      List.of(
          new Mutation(
              "An aborted run releases its session without the grace period",
              QUEUE + "SessionQueue.java",
              "dispatcher.getOptions().abortGrace().toMillis()",
              "0",
              "one run per session"),
          new Mutation(
              "A lane's cap is off by one",
              QUEUE + "LaneScheduler.java",
              "lane.holders.size() < getCap(lane)",
              "lane.holders.size() <= getCap(lane)",
              "no lane over its cap"),
          new Mutation(
              "A restart restores a queue in reverse order",
              QUEUE + "SessionQueue.java",
              "backlog.addLast(entry);",
              "backlog.addFirst(entry);",
              "order within a reply address"),
          new Mutation(
              "Messages with different batching keys share a run",
              QUEUE + "Message.java",
              "audience.equals(other.audience)",
              "audience.getClass().isRecord() && other.audience.getClass().isRecord()",
              "messages share a run only if address and role match"),
          new Mutation(
              "A reply is sent without its thread id",
              PIPELINE + "delivery/OutboxRowSender.java",
              "new Envelope( row.address(),",
              "new Envelope(dev.laneway.plugin.channel.Address.of(row.address().chat()),",
              "replies go to the source address"),
          new Mutation(
              "A message is acknowledged before its commit",
              PIPELINE + "intake/ChatSequencer.java",
              "attempt.result = result;",
              "if (result instanceof InboxTask.Done<T>(T early)) remove(call).complete(early);",
              "acknowledged messages are committed"),
          new Mutation(
              "A stop skips messages that are being aggregated",
              PIPELINE + "queue/CancellationService.java",
              "&& aggregator.removeGroup(group)",
              "&& false",
              "stop cancels messages in every phase"),
          new Mutation(
              "A failed run's messages are requeued after their outcome",
              PIPELINE + "session/MessageLifecycle.java",
              "end(transaction, message.payload(), nextOutcome);",
              "end(transaction, message.payload(), nextOutcome); updateState(transaction,"
                  + " message.payload(), state -> state.requeueAsNew());",
              "one outcome per message"),
          new Mutation(
              "A dropped message is written to the history",
              PIPELINE + "queue/RemovalRecorder.java",
              "cause == Cause.INTERRUPTED",
              "(cause == Cause.INTERRUPTED || cause == Cause.OVERFLOW_OLDEST)",
              "cancelled, dropped and refused messages never enter a prompt"),
          new Mutation(
              "Recovery leaves an interrupted tool call without a result",
              PIPELINE + "queue/SessionRecovery.java",
              "session.loadOpenCalls(transaction);",
              "",
              "the history is valid for a strict provider"),
          new Mutation(
              "A failed commit of tool calls is reported as successful",
              PIPELINE + "run/AsyncAgentRun.java",
              "usage); rendered.ifPresent(reply -> reply.send(transaction)); })",
              "usage); rendered.ifPresent(reply -> reply.send(transaction)); })"
                  + ".exceptionally(_ -> null)",
              "no tool call executes twice"),
          new Mutation(
              "Recovery does not mark the in-flight row uncertain",
              PIPELINE + "delivery/ChatSchedulerRegistry.java",
              "InFlightRecovery.markHeadUncertain(transaction, key);",
              "",
              "a duplicate send requires a recorded unknown result"),
          new Mutation(
              "Sessions are not reloaded after a failed commit",
              PIPELINE + "session/SessionCache.java",
              "reloadRetrier.submitDelayed(next -> reload(next, key));",
              "",
              "all work completes after faults stop"),
          new Mutation(
              "Events are published before their commit",
              PIPELINE + "session/SessionEventBus.java",
              "transaction.afterCommit(() -> publishLocally(event));",
              "publishLocally(event);",
              "one terminal event per message"),
          new Mutation(
              "An idle session is not unloaded",
              PIPELINE + "session/SessionCache.java",
              "if (session.countedGroups == 0)",
              "if (false)",
              "no state remains after draining"),
          new Mutation(
              "A transient provider failure fails the message",
              PIPELINE + "run/AsyncAgentRun.java",
              "failure instanceof ProviderUnavailableException",
              "false",
              FailureInvariantChecker.OWN_CAUSE),
          new Mutation(
              "The retry window ends early",
              PIPELINE + "outage/SuspensionManager.java",
              "unstoredMillis - retryWindow.toMillis()",
              "unstoredMillis - retryWindow.toMillis() / 4",
              FailureInvariantChecker.OWN_CAUSE),
          new Mutation(
              "An open breaker admits concurrent probes",
              PIPELINE + "outage/CircuitBreaker.java",
              "probeInFlight |= admission == Admission.PROBE_DUE;",
              "",
              "one probe at a time"),
          new Mutation(
              "Retry-After is ignored",
              PIPELINE + "outage/CircuitBreaker.java",
              "timers.now() + clampRetryAfterMillis(retryAfter)",
              "timers.now()",
              "no call before Retry-After has elapsed"),
          new Mutation(
              "The outage notice is repeated",
              PIPELINE + "outage/SuspensionManager.java",
              "storedMillis < NOTICE_DELAY_MILLIS &&",
              "",
              "one outage notice per message"),
          new Mutation(
              "A suspended run keeps its permit",
              PIPELINE + "run/RunTerminator.java",
              "dispatcher.suspend(run.handle());",
              "",
              "a suspended run holds no permit"),
          new Mutation(
              "A lane ignores the sender",
              PIPELINE + "queue/QueueHooks.java",
              "return message.sender();",
              "return \"\";",
              "a first run waits for at most one run of each other sender"),
          new Mutation(
              "A shared lane queue ignores the sender",
              PIPELINE + "cluster/WaitingSessionPublisher.java",
              "lane, getNextSender(session)",
              "lane, \"\"",
              "a first run waits for at most one run of each other sender"),
          new Mutation(
              "A session takes a free permit ahead of the shared queue",
              PIPELINE + "cluster/SharedQueueGate.java",
              "return isQueueEmpty(loop.currentTransaction(), lane);",
              "return true;",
              "a first run waits for at most one run of each other sender"),
          new Mutation(
              "A lost connection counts as a crash",
              PIPELINE + "cluster/ClusterNode.java",
              "sessionLocks.listLocked().forEach(refunder::refundAttempts);",
              "",
              FailureInvariantChecker.OWN_CAUSE),
          new Mutation(
              "Crash suspects run concurrently",
              PIPELINE + "queue/QueueService.java",
              "Stream.of(RECOVERY_LANE)",
              "Stream.<String>empty()",
              FailureInvariantChecker.SUSPECTS_RUN_ALONE),
          new Mutation(
              "Crash suspects share a run",
              PIPELINE + "queue/QueueService.java",
              "&& !isCrashSuspect",
              "",
              FailureInvariantChecker.SUSPECTS_RUN_ALONE),
          new Mutation(
              "A crash counts despite progress",
              PIPELINE + "run/RunStateWriter.java",
              "ProcessingState::withProgress",
              "state -> state",
              FailureInvariantChecker.OWN_CAUSE),
          new Mutation(
              "A storage fault counts as a crash",
              PIPELINE + "queue/SessionRecovery.java",
              "afterStoreFailure && group.state().isInRun()",
              "false",
              FailureInvariantChecker.OWN_CAUSE),
          new Mutation(
              "A session is opened without its lock",
              PIPELINE + "cluster/SessionLocks.java",
              "!transaction.tables().cluster().tryLock(ClusterTable.Lock.forSession(sessionKey))",
              "false",
              "one run per session"),
          new Mutation(
              "A node keeps its sessions after a connection loss",
              PIPELINE + "cluster/ClusterNode.java",
              "sessions.discardAll();",
              "",
              "one run per session"),
          new Mutation(
              "Orphaned sessions are not taken over",
              PIPELINE + "cluster/ClusterNode.java",
              "tables.cluster().findOrphanedSessions(MAX_ORPHANS_PER_POLL)",
              "List.of()",
              "all work completes after faults stop"),
          new Mutation(
              "A forwarded request that throws is retried forever",
              PIPELINE + "cluster/StoredRequestForwarder.java",
              "failuresByRequest.put(number, cause);",
              "",
              "all work completes after faults stop"),
          new Mutation(
              "A delayed delta follows a replayed end event",
              PIPELINE + "cluster/RemoteMessageTracker.java",
              "endedKeys.contains(new Key(delta.sessionKey(), delta.messageId()))",
              "false",
              "one terminal event per message"));

  private Mutations() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Path outputDirectory =
        Files.createTempDirectory(Path.of("reply-pipeline", "target"), "mutations");
    int detectedCount = 0;
    // An argument after --mutations is a regular expression that selects mutations by description.
    Predicate<String> filter = Pattern.compile(args.length > 1 ? args[1] : "").asPredicate();
    List<Mutation> selected =
        MUTATIONS.stream().filter(mutation -> filter.test(mutation.description())).toList();
    for (Mutation mutation : selected) {
      Path classDirectory = Files.createTempDirectory(outputDirectory, "mutation");
      compileMutation(mutation, classDirectory);
      String result = runSeedSearch(mutation, classDirectory);
      if (result.contains(SeedSearch.DETECTED_PREFIX)) {
        detectedCount++;
      }
      System.out.printf("%s%n    %s%n", mutation.description(), result);
    }
    System.out.printf("%d of %d mutations were detected.%n", detectedCount, selected.size());
    System.exit(detectedCount == selected.size() ? 0 : 1);
  }

  private static void compileMutation(Mutation mutation, Path classDirectory) throws IOException {
    Path source = Path.of(mutation.file());
    Matcher matcher =
        Pattern.compile(Pattern.quote(mutation.original()).replace(" ", "\\E\\s*\\Q"))
            .matcher(Files.readString(source));
    long matchCount = matcher.results().count();
    if (matchCount != 1) {
      throw new IllegalStateException(
          "mutation \"%s\": expected 1 match of `%s` in %s, found %d"
              .formatted(mutation.description(), mutation.original(), source, matchCount));
    }
    Path copy = classDirectory.resolve(source.getFileName());
    Files.writeString(copy, matcher.replaceFirst(Matcher.quoteReplacement(mutation.replacement())));
    String[] options = {
      "-proc:none", "-cp", getClassPath(), "-d", classDirectory.toString(), copy.toString()
    };
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, options) != 0) {
      throw new IllegalStateException(
          "mutation \"" + mutation.description() + "\" does not compile");
    }
  }

  private static String runSeedSearch(Mutation mutation, Path classDirectory)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classDirectory + File.pathSeparator + getClassPath(),
                SeedSearch.class.getName(),
                mutation.invariant())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    process.waitFor();
    return output.strip();
  }

  private static String getClassPath() {
    return System.getProperty("java.class.path");
  }

  /**
   * Searches for a seed that violates one invariant, ignoring seeds that violate another one first.
   */
  public static final class SeedSearch {
    private static final String DETECTED_PREFIX = "detected by seed";
    private static final int MAX_SEEDS = 5000;

    private SeedSearch() {}

    public static void main(String[] args) {
      String invariant = args[0];
      for (int seed = 0; seed < MAX_SEEDS; seed++) {
        try {
          new Simulation(seed, 0, null).run();
        } catch (AssertionError violation) {
          if (violation.getMessage().contains("violated \"" + invariant)) {
            System.out.printf("%s %d: %s%n", DETECTED_PREFIX, seed, invariant);
            return;
          }
        }
      }
      System.out.printf("NOT DETECTED: none of %d seeds violated \"%s\"%n", MAX_SEEDS, invariant);
    }
  }
}
