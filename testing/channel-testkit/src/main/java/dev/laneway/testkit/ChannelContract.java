package dev.laneway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Draft;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftOutlet;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.queue.QueueOptions;
import dev.laneway.testkit.PlatformDriver.Posted;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The contract tests of a channel, run against the real pipeline and a SQLite file. A subclass
 * declares the platform's {@linkplain #traits traits} and supplies a {@linkplain #newDriver
 * driver}.
 */
@SuppressWarnings("NullAway.Init") // JUnit initializes the fields before each test.
public abstract class ChannelContract {
  private static final Pattern NUMBERED_WORD = Pattern.compile("w\\d+x");

  private final ScriptedAgent agent = new ScriptedAgent();
  @TempDir private Path tempDirectory;
  private PlatformDriver<?> platform;
  private TestGateway<?> gateway;
  private CommandsConfig commands = CommandsConfig.DEFAULTS;

  protected abstract Set<Trait> traits();

  /** Starts a new fake platform for one test. */
  protected abstract PlatformDriver<?> newDriver() throws Exception;

  @BeforeEach
  protected final void startPlatformAndGateway() throws Exception {
    platform = newDriver();
    startGateway();
  }

  @AfterEach
  protected final void stopPlatformAndGateway() {
    try (PlatformDriver<?> driver = platform) {
      gateway.close();
      assertThat(driver.violations()).isEmpty();
    }
  }

  @Test
  protected void receive_twoUsers_answersEachInOwnChat() {
    platform.say(Place.ANN, "from Ann");
    platform.say(Place.BOB, "from Bob");

    assertDisplayed(Place.ANN, "re from Ann");
    assertDisplayed(Place.BOB, "re from Bob");
  }

  @Test
  protected void receive_groupMention_includesUnaddressedMessagesOnce() {
    platform.postInGroup("seed swap on Sunday", false);
    platform.postInGroup("first", true);
    assertThat(awaitPrompt("first").context()).containsOnlyOnce("seed swap on Sunday");
    platform.postInGroup("bring labels", false);
    platform.postInGroup("second", true);
    assertThat(awaitPrompt("second").context())
        .contains("bring labels")
        .doesNotContain("seed swap");
  }

  @Test
  protected void receive_replyToFile_includesFile() {
    byte[] content = "quoted file".getBytes(StandardCharsets.UTF_8);
    platform.replyToFile(content, "explain");
    Entry.User prompt = awaitPrompt("explain");
    assertThat(prompt.context()).contains("In reply to");
    assertThat(prompt.files()).hasSize(1);
  }

  @Test
  protected void receive_replyToAnswer_attributesQuoteToBot() {
    platform.say(Place.ANN, "one");
    assertDisplayed(Place.ANN, "re one");
    // The second answer is sent only after the first one's id is stored.
    platform.say(Place.ANN, "two");
    assertDisplayed(Place.ANN, "re one", "re two");

    platform.replyToAnswer("why");

    assertThat(awaitPrompt("why").context()).contains("[In reply to you: re one]");
  }

  @Test
  protected void receive_firstMentionInThread_includesRootAndReplies() {
    platform.mentionInExistingThread("disk is full", "since noon", "diagnose");
    assertThat(awaitPrompt("diagnose").context())
        .containsOnlyOnce("disk is full")
        .containsOnlyOnce("since noon");
  }

  private Entry.User awaitPrompt(String text) {
    Polling.waitUntil("the prompt " + text, () -> agent.findPrompt(text).isPresent());
    return agent.findPrompt(text).orElseThrow();
  }

  @Test
  protected void traits_matchChannelCapabilities() {
    Optional<Outlet> outlet = gateway.getChannel().outlet();

    assertThat(traits().contains(Trait.SEND_CALLS)).as("SEND_CALLS").isEqualTo(outlet.isPresent());
    outlet.ifPresent(present ->
        assertThat(traits().contains(Trait.BUTTONS))
            .as("BUTTONS")
            .isEqualTo(present.buttons().isPresent()));
    assertThat(traits().contains(Trait.THREADS))
        .as("THREADS")
        .isEqualTo(hasCapability(Capability.THREADS));
  }

  @Test
  protected void receive_redeliveryAcrossRestart_isDeduplicated() {
    Posted first = platform.say(Place.ANN, "one");
    assertDisplayed(Place.ANN, "re one");
    first.redeliver().run();
    platform.say(Place.ANN, "two");
    assertDisplayed(Place.ANN, "re one", "re two");

    restartGateway();
    first.redeliver().run();
    platform.say(Place.ANN, "three");

    assertDisplayed(Place.ANN, "re one", "re two", "re three");
    assertThat(agent.getReceivedTexts()).containsExactly("one", "two", "three");
  }

  @Test
  protected void stopCommand_activeRun_abortsImmediately() {
    blockNextRun();
    platform.say(Place.ANN, "slow");
    Polling.waitUntil("the run", () -> !agent.getReceivedTexts().isEmpty());

    platform.say(Place.ANN, "/stop");
    platform.say(Place.ANN, "later");

    Polling.waitUntilAsserted(() -> assertThat(platform.shown(Place.ANN)).endsWith("re later"));
    assertThat(agent.getReceivedTexts()).containsExactly("slow", "later");
  }

  @Test
  protected void receive_identicalTextTwice_answersBoth() {
    platform.say(Place.ANN, "yes");
    assertDisplayed(Place.ANN, "re yes");
    platform.say(Place.ANN, "yes");

    assertDisplayed(Place.ANN, "re yes", "re yes");
  }

  @Test
  protected void receive_acknowledgesAfterCommitAndBeforeAnswer() {
    assumeTrait(Trait.ACKNOWLEDGEMENTS);
    CountDownLatch answerLatch = blockNextRun();
    gateway.getFaultyInbox().hold();
    Posted posted = platform.say(Place.ANN, "slow disk");
    Polling.waitUntil("the message at the inbox", () -> gateway.getFaultyInbox().offered() > 0);
    Polling.assertRemainsTrue("no acknowledgement", () -> !posted.acknowledged().getAsBoolean());

    gateway.getFaultyInbox().release();
    Polling.waitUntil("the acknowledgement", posted.acknowledged()::getAsBoolean);
    answerLatch.countDown();
    assertDisplayed(Place.ANN, "held");
  }

  @Test
  protected void receive_failedWrite_retriesMessage() {
    gateway.getFaultyInbox().hold();
    gateway.getFaultyInbox().failNext();
    Posted posted = platform.say(Place.ANN, "full disk");
    Polling.waitUntil("the message at the inbox", () -> gateway.getFaultyInbox().offered() > 0);
    if (traits().contains(Trait.ACKNOWLEDGEMENTS)) {
      Polling.assertRemainsTrue("no acknowledgement", () -> !posted.acknowledged().getAsBoolean());
      posted.redeliver().run();
    }
    gateway.getFaultyInbox().release();

    assertDisplayed(Place.ANN, "re full disk");
  }

  @Test
  protected void receive_failedWriteBeforeNextMessage_keepsOrder() {
    assumeTrait(Trait.PIPELINED_DELIVERY);
    FaultyInbox inbox = gateway.getFaultyInbox();
    // A pending write blocks a polling channel, which then receives both messages in one batch.
    inbox.hold();
    platform.say(Place.BOB, "pending");
    Polling.waitUntil("the message at the inbox", () -> inbox.offered() > 0);
    inbox.failNext();
    platform.say(Place.ANN, "first");
    platform.say(Place.ANN, "second");
    inbox.release();

    assertDisplayed(Place.ANN, "re first", "re second");
  }

  @Test
  protected void receive_twoThreads_answersEachInOwnThread() {
    assumeTrait(Trait.THREADS);
    platform.say(Place.FIRST_THREAD, "first");
    platform.say(Place.SECOND_THREAD, "second");

    assertDisplayed(Place.FIRST_THREAD, "re first");
    assertDisplayed(Place.SECOND_THREAD, "re second");
    assertThat(platform.shown(Place.ANN)).isEmpty();
  }

  @Test
  protected void send_longAnswer_deliversAllChunksInOrder() {
    List<String> words = IntStream.range(0, 1500).mapToObj(i -> "w" + i + "x").toList();
    String prose = String.join(" <&> é😀 ", words.subList(0, 700));
    String code = String.join(" < 😀;\n", words.subList(700, 1400));
    String textWithoutSpaces = String.join("😀😀😀😀😀😀".repeat(4), words.subList(1400, 1500));
    String displayedText =
        sendScriptedAnswer(
            "**"
                + prose
                + "**\n\n```java\n"
                + code
                + "\n```\n\n"
                + textWithoutSpaces
                + "\n\nthe end");

    assertThat(NUMBERED_WORD.matcher(displayedText).results().map(match -> match.group()).toList())
        .isEqualTo(words);
    assertThat(displayedText.codePoints().filter(c -> c == "😀".codePointAt(0)).count())
        .isEqualTo(699 + 699 + 99 * 24);
  }

  @Test
  protected void send_markupAndMentions_areEscaped() {
    List<String> literals =
        List.of(
            "a_b_c",
            "List<T>",
            "</b></pre>",
            "<script>alert(1)</script>",
            "1 < 2 && 3 > 2",
            "\"quoted\"",
            "%s ${x}");
    String displayedText =
        sendScriptedAnswer(
            String.join("\n", literals)
                + """


                @everyone @here <!channel> <!here> <@&123> <@U123> [you](tg://user?id=7)

                an unclosed * and ` and [link](https://example.org/a_(b)?c=d&e=f)

                | left | right |
                |---|---|
                | cell1 | cell2 |

                the end\
                """);

    assertThat(displayedText).contains(literals).contains("unclosed", "link", "cell1", "cell2");
  }

  @Test
  protected void stream_partialMode_endsAsOneMessage() {
    String prefix = "The first words of an answer that takes a while to write,";
    startStreamedAnswer(prefix, " and the last").countDown();
    assertDisplayed(Place.ANN, prefix + " and the last");
  }

  @Test
  protected void stream_blockMode_sendsEachCompletedBlockOnce() {
    assumeTrait(Trait.SEND_CALLS);
    gateway.setStreaming(AccountConfig.Streaming.BLOCK);
    String block = "word ".repeat(50) + "end";
    CountDownLatch finishLatch = startStreamedAnswer(block + "\n\nthe next", " block");
    Polling.waitUntilAsserted(() -> assertThat(platform.shown(Place.ANN)).containsExactly(block));
    finishLatch.countDown();
    assertDisplayed(Place.ANN, block, "the next block");
  }

  @Test
  protected void stopCommand_duringStream_deletesPreview() {
    assumeTrue(hasCapability(Capability.EDITS), "the platform cannot stream");
    startStreamedAnswer("never finished", "");
    platform.say(Place.ANN, "/stop");
    assertDisplayed(Place.ANN, "Stopped the run.");
  }

  @Test
  protected void draft_streamedAnswer_isUpdatedAndEndsAsOneMessage() {
    Place chat = assumeDrafts();
    CountDownLatch continueLatch = new CountDownLatch(1);
    CountDownLatch finishLatch = new CountDownLatch(1);
    agent.addScript(run -> {
      run.streamDelta("first <b> @everyone");
      continueLatch.await();
      run.streamDelta(" second");
      finishLatch.await();
      return "first <b> second third";
    });
    platform.say(chat, "stream");
    awaitDraft(chat, "everyone");
    continueLatch.countDown();
    awaitDraft(chat, "second");
    finishLatch.countDown();

    assertDisplayed(chat, "first <b> second third");
    assertThat(platform.listDrafts(chat)).isEmpty();
  }

  @Test
  protected void draft_longAnswer_deliversEachWordOnce() {
    Place chat = assumeDrafts();
    List<String> words = IntStream.range(0, 2500).mapToObj(i -> "w" + i + "x").toList();
    CountDownLatch finishLatch = streamAnswer(chat, String.join(" ", words), " the end");
    awaitDraft(chat, "x");
    finishLatch.countDown();

    Polling.waitUntilAsserted(() -> {
      String displayedText = String.join(" ", platform.shown(chat));
      assertThat(displayedText).endsWith("the end");
      assertThat(
              NUMBERED_WORD.matcher(displayedText).results().map(match -> match.group()).toList())
          .isEqualTo(words);
      assertThat(platform.listDrafts(chat)).isEmpty();
    });
  }

  @Test
  protected void draft_declined_fallsBackToEdits() {
    Place chat = assumeDrafts();
    assumeTrue(hasCapability(Capability.EDITS), "the platform has no edits");
    platform.declineNextDraft();
    CountDownLatch finishLatch = streamAnswer(chat, "first", " second");
    Polling.waitUntilAsserted(() -> assertThat(platform.shown(chat)).containsExactly("first"));
    assertThat(platform.listDrafts(chat)).isEmpty();
    finishLatch.countDown();

    assertDisplayed(chat, "first second");
  }

  @Test
  protected void draft_stopCommand_leavesNoDraft() {
    Place chat = assumeDrafts();
    streamAnswer(chat, "never finished", "");
    awaitDraft(chat, "never finished");
    platform.say(chat, "/stop");

    assertDisplayed(chat, "Stopped the run.");
    assertThat(platform.listDrafts(chat)).isEmpty();
  }

  @Test
  protected void draft_restart_leavesOnlyResumedAnswer() {
    Place chat = assumeDrafts();
    streamAnswer(chat, "never finished", "");
    awaitDraft(chat, "never finished");
    agent.addScript(_ -> "resumed");
    restartGateway();

    assertDisplayed(chat, "resumed");
    assertThat(platform.listDrafts(chat)).isEmpty();
  }

  /** After a crash during a draft's first update, the gateway knows only its key. */
  @Test
  protected void deleteDraft_unknownId_removesOnlyDraft() throws Exception {
    Place chat = assumeDrafts();
    platform.say(chat, "hello");
    assertDisplayed(chat, "re hello");
    InboundMessage message = gateway.getFaultyInbox().getLastMessage();
    DraftOutlet drafts = gateway.getChannel().outlet().flatMap(Outlet::drafts).orElseThrow();
    Draft draft =
        drafts
            .createDraft(
                new DraftRequest(message.address(), "key", message.id(), message.sender().id()))
            .orElseThrow();
    assumeTrue(draft instanceof Draft.Persistent, "the platform removes drafts itself");
    draft.update(new DraftContent("orphan", null));
    awaitDraft(chat, "orphan");
    restartGateway();

    for (int attempt = 0; attempt < 2; attempt++) {
      gateway
          .getChannel()
          .outlet()
          .flatMap(Outlet::drafts)
          .orElseThrow()
          .deleteDraft(message.address(), "key", null);
      assertThat(platform.shown(chat)).containsExactly("re hello");
      assertThat(platform.listDrafts(chat)).isEmpty();
    }
  }

  private Place assumeDrafts() {
    assumeTrue(platform.getDraftChat().isPresent(), "the platform has no drafts");
    return platform.getDraftChat().orElseThrow();
  }

  private void awaitDraft(Place chat, String text) {
    Polling.waitUntilAsserted(
        () -> assertThat(platform.listDrafts(chat)).singleElement().asString().contains(text));
  }

  @Test
  protected void send_rateLimited_retriesAfterDelay() {
    assumeTrait(Trait.SEND_CALLS);
    Duration retryAfter = Duration.ofSeconds(1);
    platform.rateLimitNextSend(retryAfter);
    long startNanos = System.nanoTime();
    platform.say(Place.ANN, "limited");

    assertDisplayed(Place.ANN, "re limited");
    assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThanOrEqualTo(retryAfter);
  }

  @Test
  protected void send_noResponse_retries() {
    assumeTrait(Trait.SEND_CALLS);
    platform.hangUpOnNextSend();
    platform.say(Place.ANN, "cut");

    assertDisplayed(Place.ANN, "re cut");
  }

  @Test
  protected void send_repeatedConnectionResets_retriesUntilDelivered() {
    assumeTrait(Trait.SEND_CALLS);
    gateway.setStreaming(AccountConfig.Streaming.OFF);
    platform.hangUpOnNextSend();
    platform.say(Place.ANN, "outage");
    int resetCount = 14;
    for (int i = 1; i <= resetCount; i++) {
      int expectedCount = i;
      Polling.waitUntil(
          "unknown result " + i, () -> gateway.countUnknownResults() >= expectedCount);
      if (i < resetCount) {
        platform.hangUpOnNextSend();
      }
      // Reconfiguring the account cancels the backoff delay.
      gateway.setStreaming(AccountConfig.Streaming.OFF);
    }

    assertDisplayed(Place.ANN, "re outage");
  }

  @Test
  protected void send_serverErrorAfterDelivery_throwsUncertain() {
    assumeTrait(Trait.SEND_CALLS);
    platform.say(Place.ANN, "hello");
    assertDisplayed(Place.ANN, "re hello");
    Outlet outlet = gateway.getChannel().outlet().orElseThrow();
    Envelope envelope =
        new Envelope(gateway.getFaultyInbox().getLastMessage().address(), null, "key", false);
    platform.failNextSendAfterDelivery();

    assertThatThrownBy(() -> outlet.send(envelope, Chunk.ofPlain("delivered")))
        .isInstanceOfSatisfying(
            ChannelException.class,
            e -> assertThat(e.failure()).isEqualTo(new Failure.Uncertain()));
    assertDisplayed(Place.ANN, "re hello", "delivered");
  }

  @Test
  protected void receive_whileDisconnected_answersAfterReconnect() {
    assumeTrait(Trait.CONNECTION);
    platform.say(Place.ANN, "before");
    assertDisplayed(Place.ANN, "re before");
    awaitConnections(1);

    platform.dropConnection();
    platform.say(Place.ANN, "during");

    assertDisplayed(Place.ANN, "re before", "re during");
    Polling.waitUntil("health", gateway::isReceiving);
    awaitConnections(1);
  }

  @Test
  protected void reload_repeated_answersOnce() {
    for (int i = 0; i < 3; i++) {
      gateway.reloadChannel();
    }
    Polling.waitUntil("health", gateway::isReceiving);
    platform.say(Place.ANN, "reloaded");

    assertDisplayed(Place.ANN, "re reloaded");
    if (traits().contains(Trait.CONNECTION)) {
      awaitConnections(1);
    }
  }

  @Test
  protected void close_activeRun_stopsReceivingAndResumesAfterRestart() {
    blockNextRun();
    platform.say(Place.ANN, "unfinished");
    Polling.waitUntil("the run", () -> !agent.getReceivedTexts().isEmpty());
    FaultyInbox closedInbox = gateway.getFaultyInbox();

    gateway.close();
    if (platform.endpoints() instanceof Routes routes) {
      assertThat(routes.served()).as("routes still registered after close").isEmpty();
    }
    int receiveCount = closedInbox.offered();
    agent.addScript(_ -> "finished");
    startGateway();
    assertDisplayed(Place.ANN, "finished");
    platform.say(Place.BOB, "afterwards");

    assertDisplayed(Place.BOB, "re afterwards");
    assertThat(closedInbox.offered())
        .as("messages submitted by the closed channel")
        .isEqualTo(receiveCount);
  }

  @Test
  protected void pressButton_unauthorizedThenRepeated_takesEffectOnce() {
    String approveId = requestApproval();

    assertPressRefused(Place.BOB, approveId);
    assertThat(pressButton(Place.ANN, approveId).text()).isEqualTo("/approve 1");
    Polling.waitUntilAsserted(() -> assertThat(platform.shown(Place.ANN)).contains("approved"));
    assertPressRefused(Place.ANN, approveId);

    Polling.waitUntil("an idle gateway", gateway::isIdle);
    assertThat(platform.shown(Place.ANN)).containsOnlyOnce("approved");
    assertThat(agent.getReceivedTexts()).containsExactly("hello", "deploy");
  }

  @Test
  protected void pressButton_expired_isRefused() {
    String approveId = requestApproval();
    gateway.advanceClock(commands.approvalTimeoutMs());
    platform.advanceClock(commands.approvalTimeoutMs());

    assertPressRefused(Place.ANN, approveId);
    assertThat(platform.shown(Place.ANN)).doesNotContain("approved");
  }

  @Test
  protected void pressButton_afterCrash_takesEffect() {
    String approveId = requestApproval();
    gateway.crash();
    addApprovalScript();
    startGateway();

    assertThat(pressButton(Place.ANN, approveId).notice()).isEqualTo("Approved.");
    Polling.waitUntilAsserted(
        () -> assertThat(platform.shown(Place.ANN)).containsOnlyOnce("approved"));
  }

  @Test
  protected void pressButton_inThread_isAuthorizedByWhoPressed() {
    assumeTrait(Trait.BUTTONS);
    assumeTrait(Trait.THREADS);
    platform.say(Place.FIRST_THREAD, "/queue");
    String collectId = awaitButtonId(Place.FIRST_THREAD, "collect");

    MessageStatus press = pressButton(Place.FIRST_THREAD, collectId);

    assertThat(press.text()).isEqualTo("/queue collect");
    assertThat(press.notice()).contains("is for owners");
  }

  /** Makes Ann an owner whose run waits for an approval, and returns the Approve button's id. */
  private String requestApproval() {
    assumeTrait(Trait.BUTTONS);
    platform.say(Place.ANN, "hello");
    assertDisplayed(Place.ANN, "re hello");
    String ownerId =
        gateway.findStatus(gateway.getFaultyInbox().getLastMessage()).orElseThrow().senderId();
    commands = new CommandsConfig(List.of(ownerId), commands.approvalTimeoutMs(), Duration.ZERO);
    restartGateway();
    addApprovalScript();
    platform.say(Place.ANN, "deploy");
    String approveId = awaitButtonId(Place.ANN, "Approve");
    Polling.waitUntil("an idle gateway", gateway::isIdle);
    return approveId;
  }

  private void addApprovalScript() {
    agent.addScript(run -> run.requestApproval("deploy <b>&</b>") ? "approved" : "denied");
  }

  private String awaitButtonId(Place chat, String label) {
    Polling.waitUntilAsserted(
        () -> assertThat(platform.listButtons(chat)).extracting(Button::label).contains(label));
    return platform.listButtons(chat).stream()
        .filter(button -> button.label().equals(label))
        .findFirst()
        .orElseThrow()
        .id();
  }

  /** Presses a button, and returns the status with which the press was stored. */
  private MessageStatus pressButton(Place chat, String buttonId) {
    FaultyInbox inbox = gateway.getFaultyInbox();
    int offeredCount = inbox.offered();
    platform.pressButton(chat, buttonId);
    Polling.waitUntil(
        "the stored press",
        () ->
            inbox.offered() > offeredCount
                && ButtonPress.isPressId(inbox.getLastMessage().id())
                && gateway.findStatus(inbox.getLastMessage()).isPresent());
    return gateway.findStatus(inbox.getLastMessage()).orElseThrow();
  }

  private void assertPressRefused(Place chat, String buttonId) {
    assertThat(pressButton(chat, buttonId).outcome()).isEqualTo(Outcome.REFUSED);
  }

  private void startGateway() {
    gateway =
        new TestGateway<>(
            platform, agent, tempDirectory.resolve("laneway.db"), commands, QueueOptions.DEFAULTS);
    Polling.waitUntil("the channel to report that it is alive", gateway::isReceiving);
  }

  private void restartGateway() {
    gateway.close();
    startGateway();
  }

  private void assumeTrait(Trait trait) {
    assumeTrue(traits().contains(trait), () -> "the platform lacks " + trait);
  }

  private boolean hasCapability(Capability capability) {
    return gateway
        .getChannel()
        .outlet()
        .filter(candidate -> candidate.capabilities().has(capability))
        .isPresent();
  }

  /**
   * Streams {@code prefix} and waits for its preview, if the platform supports edits. The returned
   * latch completes the answer with {@code suffix}.
   */
  private CountDownLatch startStreamedAnswer(String prefix, String suffix) {
    CountDownLatch finishLatch = streamAnswer(Place.ANN, prefix, suffix);
    if (hasCapability(Capability.EDITS)) {
      Polling.waitUntil(
          "a preview",
          () -> !platform.shown(Place.ANN).isEmpty() || !platform.listDrafts(Place.ANN).isEmpty());
    }
    return finishLatch;
  }

  private CountDownLatch streamAnswer(Place chat, String prefix, String suffix) {
    CountDownLatch finishLatch = new CountDownLatch(1);
    agent.addScript(run -> {
      run.streamDelta(prefix);
      finishLatch.await();
      return prefix + suffix;
    });
    platform.say(chat, "stream");
    return finishLatch;
  }

  private CountDownLatch blockNextRun() {
    CountDownLatch answerLatch = new CountDownLatch(1);
    agent.addScript(_ -> {
      answerLatch.await();
      return "held";
    });
    return answerLatch;
  }

  /**
   * Makes the agent answer with {@code markdown}, which must end in "the end", and returns the
   * concatenated displayed text.
   */
  private String sendScriptedAnswer(String markdown) {
    agent.addScript(_ -> markdown);
    platform.say(Place.ANN, "go");
    Polling.waitUntil(
        "the answer's end", () -> String.join("", platform.shown(Place.ANN)).endsWith("the end"));
    return String.join("", platform.shown(Place.ANN));
  }

  /**
   * Waits for {@code expectedMessages}, then asserts them again when the gateway is idle to detect
   * late duplicates.
   */
  private void assertDisplayed(Place chat, String... expectedMessages) {
    Polling.waitUntilAsserted(
        () -> assertThat(platform.shown(chat)).containsExactly(expectedMessages));
    Polling.waitUntil("an idle gateway", gateway::isIdle);
    assertThat(platform.shown(chat)).containsExactly(expectedMessages);
  }

  private void awaitConnections(int count) {
    Polling.waitUntilAsserted(
        () -> assertThat(platform.connections()).as("connections").isEqualTo(count));
  }
}
