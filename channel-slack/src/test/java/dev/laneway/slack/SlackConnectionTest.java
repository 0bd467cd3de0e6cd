package dev.laneway.slack;

import static dev.laneway.fakes.slack.FakeSlack.MENTION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.slack.FakeSlack.Fault;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordedHealth.Problem;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
final class SlackConnectionTest extends SlackFixture {
  @Test
  void socket_idleWithPongs_staysOpen() {
    startChannel(
        new SlackChannel(
            SlackTestConfigs.createSocketConfig(slack), gateway.context(), Duration.ofSeconds(3)));

    Polling.waitUntil("three pings", () -> slack.getEvents().getPingCount() >= 3);
    assertThat(slack.getEvents().getTotalSocketCount()).isEqualTo(1);
  }

  @Test
  void socket_pongTimeout_reconnectsAndBackfills() {
    startChannel(
        new SlackChannel(
            SlackTestConfigs.createSocketConfig(slack), gateway.context(), Duration.ofMillis(500)));
    awaitStored(slack.postMessage("D1", "U1", "before"));
    slack.postWithoutEvent("D1", null, "U1", "missed");

    slack.getEvents().setPongEnabled(false);
    Polling.waitUntil(
        "a failure",
        () -> getProblems().contains("timed out waiting for a hello or pong from Slack"));
    slack.getEvents().setPongEnabled(true);

    assertThat(awaitTexts(2)).containsExactly("before", "missed");
    Polling.waitUntil("one socket", () -> slack.getEvents().getOpenSocketCount() == 1);
  }

  @Test
  void socket_refreshRequested_reconnectsWithoutFailureOrBackfill() {
    startChannel();
    awaitStored(slack.postMessage("D1", "U1", "before"));

    slack.getEvents().sendDisconnect("refresh_requested");
    Polling.waitUntil(
        "only the new socket",
        () ->
            slack.getEvents().getTotalSocketCount() == 2
                && slack.getEvents().getOpenSocketCount() == 1);

    awaitStored(slack.postMessage("D1", "U1", "after"));
    assertThat(getProblems()).containsExactly("not started");
    assertThat(slack.getCallCount("conversations.history")).isZero();
  }

  @Test
  void socket_linkDisabled_reportsRemediation() {
    startChannel();

    slack.getEvents().sendDisconnect("link_disabled");

    Polling.waitUntilAsserted(
        () -> assertThat(gateway.health().problems().getLast().fix()).contains("Socket Mode"));
  }

  @Test
  void backfill_firstStart_fetchesNoHistory() {
    slack.postWithoutEvent("D1", null, "U1", "from before the gateway");
    startChannel();

    awaitStored(slack.postMessage("D1", "U1", "now"));
    assertThat(awaitTexts(1)).containsExactly("now");
  }

  @Test
  void backfill_afterRestart_includesRepliesAndNewConversationsInOrder() {
    startChannel();
    String root = awaitStored(slack.postMessage("C1", "U1", "root")).id();
    channel.close();
    slack.postWithoutEvent("C1", null, "U1", MENTION + " one");
    slack.postWithoutEvent("C1", root, "U1", MENTION + " two");
    slack.postWithoutEvent("C1", null, "U1", MENTION + " three");
    slack.postWithoutEvent("D9", null, "U9", "first words");
    slack.postMessage("C1", "U1", MENTION + " live");

    startChannel();

    assertThat(awaitTexts(6))
        .containsSubsequence("one", "two", "three", "live")
        .contains("first words");
  }

  @Test
  void backfill_multiPageGap_includesOldJoinedThread() {
    slack.disableRateLimits();
    startChannel();
    String root = slack.postMessage("C1", "U1", "root").ts();
    awaitStored(slack.postMessage("C1", root, "U1", MENTION + " join"));
    IntStream.range(0, 110).forEach(i -> slack.postWithoutEvent("C1", null, "U1", "old"));
    awaitStored(slack.postMessage("C1", "U1", "last heard"));
    IntStream.range(0, 150).forEach(i -> slack.postWithoutEvent("C1", null, "U1", "missed " + i));
    slack.postWithoutEvent("C1", root, "U1", "in the old thread");

    slack.getEvents().abortSockets();

    assertThat(awaitTexts(154)).contains("missed 0").endsWith("missed 149", "in the old thread");
  }

  @Test
  void backfill_rateLimited_retriesWithoutDuplicates() {
    startChannel();
    awaitStored(slack.postMessage("D1", "U1", "before"));
    slack.postWithoutEvent("D1", null, "U1", "missed");
    slack.failNext("conversations.history", Fault.rateLimit(7));

    slack.getEvents().abortSockets();
    assertThat(awaitTexts(2)).containsExactly("before", "missed");
    slack.getEvents().abortSockets();
    Polling.waitUntil("a third fetch", () -> slack.getCallCount("conversations.history") >= 3);
    awaitStored(slack.postMessage("D1", "U1", "after"));

    assertThat(gateway.time().sleeps()).contains(Duration.ofSeconds(7));
    assertThat(gateway.disk().offered()).isEqualTo(3);
  }

  @Test
  void backfill_manyConversations_staysWithinHistoryTier() {
    startChannel();
    channel.close();
    IntStream.range(0, 55)
        .forEach(index -> slack.postWithoutEvent("D" + index, null, "U1", "missed"));
    startChannel();

    assertThat(awaitTexts(55)).hasSize(55);
    assertThat(slack.getRateLimitedCount("conversations.history")).isZero();
  }

  @Test
  void backfill_unlistedChannel_fetchesNoHistory() {
    gateway.inbox().unlistGroup("C2");
    startChannel();
    channel.close();
    slack.postWithoutEvent("C2", null, "U1", "missed");
    startChannel();
    awaitStored(slack.postMessage("C2", "U1", "live"));

    assertThat(awaitTexts(1)).containsExactly("live");
    assertThat(slack.getCallCount("conversations.history")).isZero();
  }

  private List<String> getProblems() {
    return gateway.health().problems().stream().map(Problem::problem).toList();
  }
}
