package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.InteractionIds;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.api.ApprovalTable;
import dev.laneway.store.api.ApprovalTable.State;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class ApprovalsTest extends ButtonFixture {
  private static final ToolCall DELETE = new ToolCall("c1", "files__delete", "{\"path\":\"a\"}");
  private static final ToolCall LIST = new ToolCall("c2", "files__list", "{}");

  @Test
  void requestApproval_showsRequestToOwnerAndReleasesPermit() {
    CompletableFuture<Boolean> decision = startWaitingRun();

    assertThat(platform.sent)
        .filteredOn(sent -> sent.text().contains(DELETE.arguments()))
        .singleElement()
        .satisfies(sent -> {
          assertThat(sent.address().chat()).isEqualTo("olga");
          assertThat(sent.text()).contains("chat:ann (Ann)", "files__delete", "/approve 1");
        });
    assertThat(listPermitHolders()).isEmpty();

    pressButton(OWNER, "olga", "Approve");

    assertThat(awaitResult(decision)).isTrue();
    assertThat(listPermitHolders()).containsExactly(ANN_SESSION);
    assertThat(listLabels("olga")).isEmpty();
    assertThat(readApproval().decidedBy()).isEqualTo("chat:olga");
    assertThat(readApproval().consumed()).isTrue();
  }

  @Test
  void decide_secondDecision_hasNoEffect() {
    CompletableFuture<Boolean> decision = startWaitingRun();
    pressButton(OWNER, "olga", "Deny");
    receiveMessage(createDirectMessage(OWNER, "/approve 1"));

    assertThat(awaitResult(decision)).isFalse();
    assertThat(getLastSentText()).startsWith("No request 1 is waiting");
    assertThat(readApproval().state()).isEqualTo(State.DENIED);
  }

  @Test
  void press_formerOwner_isRefused() {
    CompletableFuture<Boolean> decision = startWaitingRun();
    commands = CommandsConfig.DEFAULTS;
    reconfigure();
    pressButton(OWNER, "olga", "Approve");

    assertThat(getLastSentText()).contains("is for owners");
    assertThat(decision).isNotDone();
  }

  @Test
  void restart_repeatedWhileWaiting_resumesCallsAndAsksOnce() {
    CompletableFuture<Boolean> decision = startWaitingRun();
    List<String> sentTexts = listSentTexts();
    for (int i = 0; i < 5; i++) {
      restart();
      assertThat(getLatestRun().context().resumedToolCalls()).containsExactly(DELETE, LIST);
      decision = requestDelete();
    }
    assertThat(listSentTexts()).isEqualTo(sentTexts);
    assertThat(listPermitHolders()).isEmpty();

    pressButton(OWNER, "olga", "Approve");
    assertThat(awaitResult(decision)).isTrue();
  }

  @Test
  void restart_decidedBeforeRunAsksAgain_usesStoredDecision() {
    var _ = startWaitingRun();
    restart();
    pressButton(OWNER, "olga", "Approve");
    restart();

    assertThat(awaitResult(requestDelete())).isTrue();
  }

  @Test
  void restart_afterDecisionWasConsumed_doesNotRepeatCall() {
    CompletableFuture<Boolean> decision = startWaitingRun();
    pressButton(OWNER, "olga", "Approve");
    assertThat(awaitResult(decision)).isTrue();

    restart();

    assertThat(getLatestRun().context().resumedToolCalls()).isEmpty();
    assertThat(readHistory(ANN_SESSION)).contains("result c1 unknown");
    assertThat(requestDelete()).isNotDone();
  }

  @Test
  void restart_differentRequest_doesNotInheritApproval() {
    var _ = startWaitingRun();
    restart();
    pressButton(OWNER, "olga", "Approve");

    CompletableFuture<Boolean> decision =
        getLatestRun().requestApproval(DELETE.name(), "{\"path\":\"b\"}");
    advanceTime(2000);

    assertThat(decision).isNotDone();
    assertThat(getLastSentText()).isEqualTo("The agent is waiting for an owner's permission.");
  }

  @Test
  void restart_expiredWhileDown_isDenied() {
    var _ = startWaitingRun();
    String approveId = findButtonId("olga", "Approve");
    advanceClockOnly(commands.approvalTimeoutMs().toMillis());
    restart();
    receiveMessage(createPress(OWNER, "olga", approveId));

    assertThat(awaitResult(requestDelete())).isFalse();
    assertThat(readApproval().state()).isEqualTo(State.EXPIRED);
  }

  @Test
  void decide_failedCommit_leavesRequestPending() {
    CompletableFuture<Boolean> decision = startWaitingRun();
    diskFull = true;
    var _ = postMessage(createPress(OWNER, "olga", findButtonId("olga", "Approve")));
    runUntilIdle();

    assertThat(decision).isCompletedExceptionally();
    assertThat(readApproval().state()).isEqualTo(State.PENDING);
  }

  @Test
  void stop_whileWaiting_cancelsRequestAndRecordsThatNothingRan() {
    CompletableFuture<Boolean> decision = startWaitingRun();
    receiveFromAnn("/stop");

    assertThat(decision).isCompletedExceptionally();
    assertThat(readApproval().state()).isEqualTo(State.CANCELLED);
    assertThat(listLabels("olga")).isEmpty();
    assertThat(readHistory(ANN_SESSION)).contains("result c1", "result c2");
  }

  @Test
  void requestApproval_longerThanButtonTextLimit_isShownInFull() {
    receiveMessage(createDirectMessage(OWNER, "deploy"));
    var _ = getLatestRun().requestApproval("", "word ".repeat(300) + "end");
    advanceTime(10_000);

    assertThat(listSentTexts()).hasSizeGreaterThan(2).allMatch(text -> text.length() <= 500);
    assertThat(String.join(" ", listSentTexts()).split("word", -1)).hasSize(301);
    assertThat(listLabels("olga")).containsExactly("Approve", "Deny");
  }

  @Test
  void requestApproval_invisibleCharacters_areShownAsEscapes() {
    receiveMessage(createDirectMessage(OWNER, "deploy"));
    var _ = getLatestRun().requestApproval("", "rm a\u202eb\u001b[2K\r\udb40\udc41 é\nls");
    runUntilIdle();

    assertThat(getLastSentText()).contains("rm a\\u202eb\\u001b[2K\\u000d\\udb40\\udc41 é\n");
  }

  @Test
  void requestApproval_tooLongOnceEscaped_isDenied() {
    receiveMessage(createDirectMessage(OWNER, "deploy"));

    assertThat(awaitResult(getLatestRun().requestApproval("", "\u200b".repeat(2001)))).isFalse();
    assertThat(readApproval().state()).isEqualTo(State.DENIED);
  }

  @Test
  void requestApproval_afterSlashCommandInAnotherPrivateChat_isSentToChatWithBot() {
    receiveMessage(createDirectMessage(OWNER, "/whoami"));
    receiveMessage(
        InboundMessage.text(
            InteractionIds.formatId(OWNER.id(), "1"),
            Address.of("colleague"),
            new Conversation.Direct(null),
            OWNER,
            "/status",
            true));
    receiveFromAnn("clean up");
    var _ = requestDelete();

    assertThat(listLabels("olga")).containsExactly("Approve", "Deny");
  }

  private CompletableFuture<Boolean> startWaitingRun() {
    receiveMessage(createDirectMessage(OWNER, "/whoami"));
    receiveFromAnn("clean up");
    awaitResult(getLatestRun().commitToolCalls("", List.of(DELETE, LIST), TokenUsage.NONE));
    return requestDelete();
  }

  private CompletableFuture<Boolean> requestDelete() {
    CompletableFuture<Boolean> decision =
        getLatestRun().requestApproval(DELETE.name(), DELETE.arguments());
    runUntilIdle();
    return decision;
  }

  private ApprovalTable.Row readApproval() {
    return store.read(tables -> tables.approvals().find(1)).orElseThrow();
  }

  private List<String> listPermitHolders() {
    return awaitResult(pipeline.loop.call(_ -> pipeline.inspector.listLanes())).stream()
        .flatMap(lane -> lane.running().stream())
        .toList();
  }
}
