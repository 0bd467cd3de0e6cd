package dev.laneway.background;

import static dev.laneway.background.TestGateway.ADA;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.config.CronConfig;
import dev.laneway.background.config.ToolAccess;
import dev.laneway.background.schedule.JobInfo;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.store.api.StoreException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CronTest extends GatewayTestBase {
  private static final BackgroundSettings ROME_SETTINGS =
      createSettings(new CronConfig(true, 2, "Europe/Rome", ToolAccess.OWNERS, 2));
  private static final BackgroundSettings EVERYONE_SETTINGS =
      createSettings(new CronConfig(true, 2, "UTC", ToolAccess.EVERYONE, 2));

  private static JobRequest createHourlyRequest(String mode, String text) {
    return new JobRequest(
        text, null, null, "1h", null, null, mode, null, ADA, "chat", null, "ada", null);
  }

  private long addJob(String mode, String text) {
    return gateway.background.addJob(createHourlyRequest(mode, text)).join().id();
  }

  /** Runs {@code message}, makes the model call the cron tool, and returns the tool's result. */
  private String callCronTool(Runnable message, String arguments) throws InterruptedException {
    message.run();
    gateway.model.awaitNextCall().callTool("cron", arguments);
    ModelCall second = gateway.model.awaitNextCall();
    second.sendAnswer("ok");
    gateway.awaitIdle();
    gateway.sentMessages.clear();
    return second.getLastText();
  }

  @Test
  void reminder_afterRestart_isSentOnceToItsThread() throws Exception {
    gateway.start(ROME_SETTINGS);
    assertThat(
            callCronTool(
                () -> gateway.receiveGroupMessage("ada", "remind me at ten"),
                "{\"action\":\"add\",\"at\":\"10:00\",\"mode\":\"reminder\",\"text\":\"Tea\"}"))
        .contains("2030-01-07 10:00:00 Europe/Rome");
    gateway.stop();
    gateway.start(ROME_SETTINGS);

    gateway.advanceAndDrain(ofHours(1).minusMillis(1));
    assertThat(gateway.background.listJobs().join()).hasSize(1);
    gateway.advanceAndDrain(Duration.ofMillis(1));
    gateway.awaitSent("room/topic: Tea");
    assertThat(gateway.background.listJobs().join()).isEmpty();
    assertThat(gateway.model.getCallCount()).isEqualTo(2);
  }

  @Test
  void isolatedJob_holdsBothLanesAndResetsContext() throws Exception {
    gateway.start(ROME_SETTINGS);
    addJob("isolated", "check the build");
    for (String answer : List.of("red", "green")) {
      gateway.advanceAndDrain(ofHours(1));
      ModelCall call = gateway.model.awaitNextCall();
      assertThat(call.getMessages()).hasSize(1);
      assertThat(call.getToolNames()).doesNotContain("cron");
      assertThat(gateway.getHeldLanes("agent:main:cron:1")).containsExactly("cron", "cron-nested");
      call.sendAnswer(answer);
      gateway.awaitIdle();
    }

    gateway.awaitSent("ada: red", "ada: green");
    assertThat(gateway.getAnswers(ADA)).containsExactly("red", "green");
    assertThat(gateway.getTaskStates()).containsExactly("cron answered", "cron answered");
  }

  @Test
  void start_missedFireTimes_firesOnce() {
    gateway.start(ROME_SETTINGS);
    addJob("reminder", "Stretch");
    gateway.stop();
    gateway.advanceClock(ofMinutes(330));
    gateway.start(ROME_SETTINGS);
    gateway.advanceAndDrain(ofMinutes(1));
    gateway.awaitIdle();

    assertThat(gateway.sentMessages).containsExactly("ada: Stretch");
    assertThat(gateway.background.listJobs().join().getFirst().next()).contains("15:00:00");
  }

  @Test
  void start_interruptedRun_resumesWithoutOverlap() throws Exception {
    gateway.start(ROME_SETTINGS);
    addJob("isolated", "check");
    gateway.advanceAndDrain(ofHours(1));
    gateway.model.awaitNextCall();
    gateway.stop();
    gateway.advanceClock(ofHours(3));
    gateway.start(ROME_SETTINGS);
    gateway.model.awaitNextCall().sendAnswer("done");
    gateway.awaitIdle();

    assertThat(gateway.sentMessages).containsExactly("ada: done");
    assertThat(gateway.getTaskStates()).containsExactly("cron answered");
  }

  @Test
  void userMessage_with500DueJobs_startsImmediately() throws Exception {
    gateway.start(ROME_SETTINGS);
    IntStream.range(0, 500)
        .mapToObj(i -> gateway.background.addJob(createHourlyRequest("isolated", "job " + i)))
        .toList()
        .forEach(CompletableFuture::join);
    addJob("session", "in her own session");
    gateway.advanceAndDrain(ofHours(1));
    for (int i = 0; i < 21; i++) {
      gateway.advanceAndDrain(Duration.ofMillis(1));
    }
    assertThat(gateway.getTaskStates()).hasSize(500).containsOnly("cron running", "cron queued");
    ModelCall firstJob = gateway.model.awaitNextCall();
    gateway.model.awaitNextCall();

    gateway.receiveDirectMessage("ada", "hello");
    ModelCall userCall = gateway.model.awaitNextCall();
    assertThat(userCall.getLastText()).isEqualTo("hello");
    userCall.sendAnswer("hi");
    gateway.awaitSent("ada: hi");
    firstJob.sendAnswer("done");
    assertThat(gateway.model.awaitNextCall().getLastText()).endsWith("job 2");
  }

  @Test
  void reminder_busySession_defersHistoryEntry() throws Exception {
    gateway.start(ROME_SETTINGS);
    addJob("reminder", "Stretch");
    gateway.receiveDirectMessage("ada", "hello");
    ModelCall call = gateway.model.awaitNextCall();
    gateway.advanceAndDrain(ofHours(1));
    gateway.awaitSent("ada: Stretch");
    assertThat(gateway.getAnswers(ADA)).isEmpty();

    call.sendAnswer("hi");
    gateway.awaitIdle();
    assertThat(gateway.getAnswers(ADA)).containsExactly("hi", "Stretch");
  }

  @Test
  void sessionJob_busySession_waitsAndSeesHistory() throws Exception {
    gateway.start(ROME_SETTINGS);
    addJob("session", "sum up");
    gateway.receiveDirectMessage("ada", "hello");
    ModelCall call = gateway.model.awaitNextCall();
    gateway.advanceAndDrain(ofHours(1));
    assertThat(gateway.getTaskStates()).isEmpty();
    call.sendAnswer("hi");
    gateway.awaitIdle();

    gateway.advanceAndDrain(ofSeconds(2));
    ModelCall job = gateway.model.awaitNextCall();
    assertThat(job.getMessages()).hasSize(3);
    job.sendAnswer("you said hello");
    gateway.awaitSent("ada: hi", "ada: you said hello");
    assertThat(gateway.getAnswers(ADA)).containsExactly("hi", "you said hello");
  }

  @Test
  void failedJob_notifiesChat() throws Exception {
    gateway.start(ROME_SETTINGS);
    gateway.background.runJob(addJob("isolated", "check")).join();
    gateway.model.awaitNextCall().sendError(401, "secret words");

    gateway.awaitSent(
        "ada: The scheduled job `check` gave no answer: the model's server denied access (401).");
  }

  @Test
  void pausedJob_doesNotFire() {
    gateway.start(ROME_SETTINGS);
    long id = addJob("reminder", "Stretch");
    gateway.background.setJobPaused(id, true).join();
    gateway.advanceAndDrain(ofMinutes(150));
    assertThat(gateway.background.setJobPaused(id, false).join().next()).contains("12:00:00");
    assertThat(gateway.getAnswers(ADA)).isEmpty();
    gateway.advanceAndDrain(ofMinutes(30));
    gateway.awaitSent("ada: Stretch");
  }

  @Test
  void getTools_defaultSettings_onlyForOwners() throws Exception {
    gateway.start(BackgroundSettings.DEFAULTS);
    gateway.receiveDirectMessage("bob", "hello");
    ModelCall memberCall = gateway.model.awaitNextCall();
    memberCall.sendAnswer("hi");
    gateway.receiveDirectMessage("ada", "hello");

    assertThat(memberCall.getToolNames()).isEmpty();
    assertThat(gateway.model.awaitNextCall().getToolNames()).containsExactly("cron", "subagent");
  }

  @Test
  void memberJobs_areLimitedPrivateAndPausedOnRevocation() throws Exception {
    gateway.start(EVERYONE_SETTINGS);
    Runnable bob = () -> gateway.receiveDirectMessage("bob", "please");
    String addArguments = "{\"action\":\"add\",\"every\":\"1h\",\"text\":\"private\",\"at\":null}";
    assertThat(callCronTool(bob, addArguments.replace("1h", "5s"))).contains("1m or more");
    assertThat(callCronTool(bob, addArguments)).startsWith("Added job 1");
    assertThat(callCronTool(bob, addArguments)).startsWith("Added job 2");
    assertThat(callCronTool(bob, addArguments)).contains("already has 2 jobs");
    assertThat(
            callCronTool(() -> gateway.receiveGroupMessage("bob", "list"), "{\"action\":\"list\"}"))
        .doesNotContain("private");

    gateway.receiveDirectMessage("eve", "/cron remove 1");
    gateway.awaitSent("eve: Nothing was changed: you have no job 1 in this chat.");
    gateway.receiveDirectMessage("bob", "/cron remove 1");
    gateway.reload(ROME_SETTINGS);
    gateway.advanceAndDrain(ofHours(1));
    assertThat(gateway.background.listJobs().join())
        .extracting(JobInfo::next)
        .containsExactly("paused");
  }

  @Test
  void addJob_invalidRequest_rejectsWithoutSideEffects() {
    gateway.start(ROME_SETTINGS);
    var unknownChannel =
        new JobRequest(
            "x", null, "1h", null, null, null, null, null, null, "nope", null, "1", null);
    var unknownAgent =
        new JobRequest(
            "x", null, "1h", null, null, null, null, "nobody", null, null, null, null, null);

    assertThatThrownBy(gateway.background.addJob(unknownChannel)::join)
        .hasMessageContaining("no account nope/default");
    assertThatThrownBy(gateway.background.addJob(unknownAgent)::join)
        .hasMessageContaining("[helper, main]");
    assertThatThrownBy(gateway.background.addJob(createHourlyRequest("loud", "x"))::join)
        .hasMessageContaining("mode must be");
    assertThatThrownBy(gateway.background.removeJob(-7)::join).hasMessageContaining("no job -7");
    assertThat(addJob("reminder", "x")).isEqualTo(1);
  }

  @Test
  void fire_creatorLostAccess_pausesJob() throws Exception {
    gateway.start(EVERYONE_SETTINGS);
    String addArguments =
        "{\"action\":\"add\",\"every\":\"1h\",\"mode\":\"reminder\",\"text\":\"Tea\"}";
    callCronTool(() -> gateway.receiveDirectMessage("bob", "please"), addArguments);
    callCronTool(() -> gateway.receiveGroupMessage("bob", "please"), addArguments);
    callCronTool(() -> gateway.receiveDirectMessage("eve", "please"), addArguments);
    callCronTool(() -> gateway.receiveGroupMessage("eve", "please"), addArguments);

    callCronTool(() -> gateway.receiveDirectMessage("guest", "please"), addArguments);

    gateway.allowOnly("eve", "guest");
    gateway.revokedSenders.add("chat:guest");
    gateway.advanceAndDrain(ofHours(1));
    gateway.awaitIdle();

    assertThat(gateway.sentMessages).containsExactlyInAnyOrder("eve: Tea", "room/topic: Tea");
    assertThat(gateway.background.listJobs().join())
        .filteredOn(job -> job.next().equals("paused"))
        .extracting(JobInfo::createdBy)
        .containsExactly("chat:bob", "chat:bob", "chat:guest");
  }

  @Test
  void cronTool_multipleSenders_requiresForArgument() throws Exception {
    gateway.start(EVERYONE_SETTINGS);
    String addArguments = "{\"action\":\"add\",\"every\":\"1h\",\"text\":\"Tea\",\"for\":\"%s\"}";
    gateway.receiveGroupMessage("bob", "hello");
    ModelCall first = gateway.model.awaitNextCall();
    gateway.receiveGroupMessage("eve", "remind me");
    first.callTool("none", "{}");

    gateway.model.awaitNextCall().callTool("cron", addArguments.formatted("chat:ada"));
    ModelCall retryCall = gateway.model.awaitNextCall();
    assertThat(retryCall.getLastText())
        .contains("Nothing was done", "chat:bob", "chat:eve wrote `remind me`");
    retryCall.callTool("cron", addArguments.formatted("chat:eve"));
    gateway.model.awaitNextCall().sendAnswer("ok");

    assertThat(gateway.background.listJobs().join())
        .extracting(JobInfo::createdBy)
        .containsExactly("chat:eve");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "access_attributes = '[{?'",
        "mode = 'rem?nder'",
        "time_zone = 'Europe/R?me'",
        "schedule_value = '1?'"
      })
  void corruptJob_isListedAndBlocksNoOtherJob(String assignment) throws SQLException {
    gateway.start(ROME_SETTINGS);
    long id = addJob("reminder", "Stretch");
    addJob("reminder", "Tea");
    assertThat(gateway.executeSql("UPDATE cron_jobs SET " + assignment + " WHERE id = " + id))
        .isOne();
    gateway.advanceAndDrain(ofHours(1));
    gateway.awaitSent("ada: Tea");
    gateway.advanceAndDrain(ofHours(1));
    gateway.awaitSent("ada: Tea", "ada: Tea");

    assertThat(gateway.background.listJobs().join())
        .filteredOn(job -> job.next().equals("damaged"))
        .singleElement()
        .matches(job -> job.id() == id && job.text().contains("Stretch"));
    assertThatThrownBy(gateway.background.runJob(id)::join).hasMessageContaining("is damaged");
    gateway.background.removeJob(id).join();
    assertThat(gateway.background.listJobs().join())
        .extracting(JobInfo::text)
        .containsExactly("Tea");
  }

  @Test
  void corruptTask_blocksNoOtherJob() throws Exception {
    gateway.start(ROME_SETTINGS);
    addJob("isolated", "check");
    addJob("reminder", "Tea");
    gateway.advanceAndDrain(ofHours(1));
    gateway.model.awaitNextCall();
    assertThat(gateway.executeSql("UPDATE tasks SET kind = '?'")).isOne();
    gateway.advanceAndDrain(ofHours(1));

    gateway.awaitSent("ada: Tea", "ada: Tea");
  }

  @Test
  void failingJob_doesNotRollBackLaterUserMessages() throws SQLException {
    gateway.start(ROME_SETTINGS);
    addJob("isolated", "check");
    TransactionLoop loop = gateway.loop;
    gateway.executeSql(
        "CREATE TRIGGER fail_insert BEFORE INSERT ON tasks BEGIN SELECT RAISE(ABORT, 'test'); END");
    // Advancing the clock inside a transaction fires the timer in it: first before the due time,
    // then after.
    loop.run(_ -> gateway.advanceClock(ofHours(1))).join();
    assertThatThrownBy(loop.run(_ -> gateway.advanceClock(ofMinutes(1)))::join)
        .hasCauseInstanceOf(StoreException.class);

    for (int i = 0; i < 3; i++) {
      gateway.advanceClock(ofSeconds(1));
      gateway.receiveDirectMessage("bob", "/whoami");
    }
    TestGateway.waitUntil(() -> assertThat(gateway.sentMessages).hasSize(3));
  }
}
