package dev.laneway.benchmarks.scaling;

import static com.google.common.base.Preconditions.checkState;
import static dev.laneway.benchmarks.scaling.FeatureScaling.measureFeature;
import static dev.laneway.benchmarks.scaling.ScalingFixture.ANSWER;

import com.google.common.base.Stopwatch;
import dev.laneway.benchmarks.commands.SampleStore;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Traces, alerts, and the export and erasure of a sender. */
final class OperationCases {
  private OperationCases() {}

  private static final class TraceReceiver extends LoopbackServer {
    final Semaphore exports = new Semaphore(0);

    @Override
    protected FakeResponse handle(FakeRequest request) {
      exports.release();
      return FakeResponse.empty(200);
    }
  }

  static void measureAll(Path launcher) throws Exception {
    try (var fixture = new ScalingFixture(launcher);
        var receiver = new TraceReceiver()) {
      fixture.start(
          "{diagnostics: {otel: {endpoint: '%s', captureContent: true}}}"
              .formatted(receiver.url()));
      measureFeature(
          "OpenTelemetry: turns",
          100,
          (count, _) -> {
            fixture.sendFromNewUsers(count);
            fixture.awaitSends(ANSWER, count);
          });
      checkState(receiver.exports.tryAcquire(5, TimeUnit.SECONDS), "no trace was exported");
    }
    measureFeature(
        "Alerts: owners", 100, (count, stopwatch) -> alertOwners(launcher, count, stopwatch));
    measureFeature(
        "users export: stored messages",
        3000,
        (count, stopwatch) ->
            runUsersCommand(
                launcher, count, stopwatch, "users", "export", SampleStore.ACTIVE_SENDER));
    measureFeature(
        "users erase: stored messages",
        3000,
        (count, stopwatch) ->
            runUsersCommand(
                launcher, count, stopwatch, "users", "erase", "--yes", SampleStore.ACTIVE_SENDER));
  }

  private static void alertOwners(Path launcher, int ownerCount, Stopwatch stopwatch)
      throws IOException, InterruptedException {
    try (var fixture = new ScalingFixture(launcher)) {
      List<String> owners = new ArrayList<>();
      while (owners.size() < ownerCount) {
        long owner = fixture.allocateId();
        owners.add("telegram:" + owner);
        fixture.sendTelegramMessage(owner, owner, "hello");
      }
      fixture.start(
          "{diagnostics: {alerts: {delay: 100}}, commands: {ownerAllowFrom: %s}}"
              .formatted(Json.tree(owners)));
      fixture.awaitSends(ANSWER, ownerCount);
      fixture.model.setHandler(call -> call.sendError(503, "overloaded"));
      stopwatch.reset().start();
      fixture.sendFromNewUsers(1);
      fixture.awaitSends("Alert", ownerCount);
      stopwatch.stop();
    }
  }

  private static void runUsersCommand(
      Path launcher, int messageCount, Stopwatch stopwatch, String... command) throws IOException {
    try (var fixture = new ScalingFixture(launcher)) {
      SampleStore.populateGroupChats(
          fixture.gateway.getStateDirectory().resolve("laneway.db"), messageCount);
      stopwatch.reset().start();
      fixture.runCommand(command);
      stopwatch.stop();
    }
  }
}
