package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Receipt;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

final class ButtonsTest extends ButtonFixture {
  private static final String INACTIVE = "That button is no longer active.";

  @Test
  void pressModel_storesCommandAndRemovesPicker() {
    receiveFromAnn("/model");
    assertThat(listLabels("ann")).containsExactly("acme/big", "acme/small");
    InboundMessage press = createPress(ANN, "ann", findButtonId("ann", "acme/small"));

    receiveMessage(press);

    assertThat(findMessage(press.id()).content().text()).isEqualTo("/model acme/small");
    assertThat(getLastSentText()).contains("this session uses acme/small");
    assertThat(listLabels("ann")).isEmpty();
    assertThat(receiveMessage(press)).isInstanceOf(Receipt.Duplicate.class);
    assertThat(runs).isEmpty();
  }

  @Test
  void typedCommand_removesPicker() {
    receiveFromAnn("/queue");
    assertThat(listLabels("ann")).containsExactly("steer", "followup", "collect", "interrupt");
    receiveFromAnn("/queue collect");
    assertThat(listLabels("ann")).isEmpty();
  }

  @Test
  void pressPicker_inGroup_isAuthorizedByWhoPressed() {
    receiveInGroup(OWNER, "/queue");
    pressButton(ANN, "room", "collect");
    assertThat(getLastSentText()).contains("is for owners");

    // In a private chat Ann may configure, so the group's button must not be valid there.
    receiveMessage(createPress(ANN, "ann", findButtonId("room", "collect")));
    assertThat(getLastSentText()).isEqualTo(INACTIVE);

    pressButton(OWNER, "room", "collect");
    assertThat(getLastSentText()).startsWith("Saved for this session.");
  }

  @Test
  void press_expiredOrMalformedId_isRefused() {
    receiveFromAnn("/model");
    String validId = findButtonId("ann", "acme/small");
    for (String buttonId : List.of("", "-", validId + "9", "x".repeat(5000), "/new")) {
      receiveMessage(createPress(ANN, "ann", buttonId));
    }
    advanceTime(Duration.ofHours(1).toMillis());
    receiveMessage(createPress(ANN, "ann", validId));

    assertThat(listSentTexts().stream().skip(1)).hasSize(6).containsOnly(INACTIVE);
    assertThat(runs).isEmpty();
  }

  @Test
  void pressRetry_retriesItsOwnMessageOnce() {
    receiveInGroup(ANN, "first");
    failLatestRun();
    String retryFirst = findButtonId("room", "Retry");
    receiveInGroup(ANN, "second");
    failLatestRun();

    receiveMessage(createPress(BOB, "room", retryFirst));
    assertThat(getLastSentText()).startsWith("That button is for the sender");
    receiveMessage(createPress(ANN, "room", retryFirst));
    receiveMessage(createPress(ANN, "room", retryFirst));

    assertThat(getLastSentText()).isEqualTo(INACTIVE);
    assertThat(listPrompts()).containsExactly("first", "second", "first");
    assertThat(listLabels("room")).containsExactly("Retry");
  }

  @Test
  void retryNumber_otherSendersMessage_isRefused() {
    receiveInGroup(ANN, "first");
    failLatestRun();
    receiveInGroup(BOB, "/retry #" + findMessage("first").number());
    assertThat(getLastSentText()).startsWith("You have no message");
    assertThat(getStates("first")).containsExactly("failed");
  }

  @Test
  void pressStop_longRun_stopsIt() {
    receiveInGroup(ANN, "slow");
    advanceTime(29_000);
    assertThat(listLabels("room")).isEmpty();
    advanceTime(1000);

    pressButton(BOB, "room", "Stop");
    assertThat(getStates("slow")).containsExactly("running");
    pressButton(ANN, "room", "Stop");

    assertThat(getStates("slow")).containsExactly("cancelled");
    assertThat(listLabels("room")).isEmpty();
  }

  @Test
  void pressStop_runEndedAfterCrash_doesNotStopNextRun() {
    receiveFromAnn("slow");
    advanceTime(30_000);
    String stopId = findButtonId("ann", "Stop");
    restart();
    commitAnswer("done");
    assertThat(listLabels("ann")).isEmpty();

    receiveFromAnn("next");
    receiveMessage(createPress(ANN, "ann", stopId));

    assertThat(getLastSentText()).isEqualTo(INACTIVE);
    assertThat(getStates("next")).containsExactly("running");
  }

  @Test
  void pressAdmit_pairsSenderAndRunsFirstMessage() {
    requestPairing();
    assertThat(listLabels("olga")).containsExactly("Admit", "Reject");

    pressButton(OWNER, "olga", "Admit");

    assertThat(listSentTexts()).contains("Admitted chat:ann.");
    assertThat(listPrompts()).containsExactly("hello");
    assertThat(listLabels("olga")).isEmpty();
  }

  @Test
  void pairCommand_memberIsRefusedAndOwnerRejects() {
    requestPairing();
    String code = store.read(tables -> tables.pairing().listRequests()).getFirst().code();
    receiveInGroup(ANN, "/pair approve " + code);
    assertThat(getLastSentText()).contains("is for owners");

    receiveMessage(createDirectMessage(OWNER, "/pair reject " + code));

    assertThat(getLastSentText()).isEqualTo("Rejected chat:ann.");
    assertThat(listLabels("olga")).isEmpty();
    assertThat(runs).isEmpty();
  }

  @Test
  void sendButtons_rejectedByPlatform_sendsTextAlone() {
    buttonFailures.add(new Failure.Rejected());
    receiveFromAnn("/model");
    advanceTime(1000);
    assertThat(listSentTexts()).singleElement().asString().contains("send /model with one of");
    assertThat(listLabels("ann")).isEmpty();
  }

  @Test
  void removeButtons_platformUnavailable_delaysNoReply() {
    receiveFromAnn("/model");
    buttonFailures.add(new Failure.Unavailable());
    pressButton(ANN, "ann", "acme/small");
    assertThat(getLastSentText()).contains("this session uses acme/small");
  }

  private void requestPairing() {
    accountConfig =
        createAccountConfig(
            AccountConfig.DmPolicy.PAIRING, List.of(), AccountConfig.GroupPolicy.OPEN, false);
    reconfigure();
    receiveMessage(createDirectMessage(OWNER, "/whoami"));
    receiveFromAnn("hello");
  }

  private void failLatestRun() {
    getLatestRun().reportEnd(new AgentException("the model rejected the request", "400"));
    runUntilIdle();
  }
}
