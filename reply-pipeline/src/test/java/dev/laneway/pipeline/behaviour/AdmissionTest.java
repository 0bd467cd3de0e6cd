package dev.laneway.pipeline.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.AccountConfig.DmPolicy;
import dev.laneway.pipeline.api.settings.AccountConfig.GroupPolicy;
import dev.laneway.pipeline.api.settings.AgentBinding;
import dev.laneway.pipeline.api.settings.GroupConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.api.PairingTable;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class AdmissionTest extends PipelineFixture {
  private static final GroupConfig EMPTY_GROUP_CONFIG =
      new GroupConfig(null, null, List.of(), List.of(), List.of(), null, null, null);

  private void useDefaults() {
    accountConfig = createAccountConfig(DmPolicy.PAIRING, List.of(), GroupPolicy.ALLOWLIST, false);
    reconfigure();
  }

  private String getPendingCode() {
    return store.read(tables -> tables.pairing().listRequests()).getFirst().code();
  }

  @Test
  void approvePairing_runsRetainedFirstMessage() {
    useDefaults();
    receiveFromAnn("first", "second");
    assertThat(runs).isEmpty();
    assertThat(listSentTexts())
        .singleElement()
        .asString()
        .contains("laneway pairing approve " + getPendingCode());

    assertThat(awaitResult(approvePairing(" " + getPendingCode().toLowerCase(Locale.ROOT))))
        .isPresent();
    commitAnswer("welcome");
    receiveFromAnn("first", "third");
    assertThat(listPrompts()).containsExactly("first", "third");
    assertThat(getLatestRun().context().requester().owner()).isFalse();
  }

  @Test
  void approvePairing_afterOneHour_isExpired() {
    useDefaults();
    receiveFromAnn("first");
    String code = getPendingCode();
    advanceTime(Duration.ofHours(1).toMillis());
    assertThat(awaitResult(approvePairing(code))).isEmpty();
    assertThat(runs).isEmpty();
  }

  @Test
  void requestPairing_manySenders_limitsPendingRequests() {
    useDefaults();
    IntStream.range(0, 60)
        .forEach(i -> postMessage(createDirectMessage(Sender.person("s" + i, "S"), "hi")));
    runUntilIdle();
    assertThat(store.<List<PairingTable.Request>>read(tables -> tables.pairing().listRequests()))
        .hasSize(50);
    assertThat(listSentTexts()).hasSize(50);
  }

  @Test
  void allowlist_matchesIdsWithOrWithoutChannelPrefix() {
    accountConfig =
        createAccountConfig(
            DmPolicy.ALLOWLIST, List.of("Chat:ann", " olga"), GroupPolicy.DISABLED, false);
    reconfigure();
    Stream.of(ANN, OWNER, BOB)
        .forEach(sender -> receiveMessage(createDirectMessage(sender, sender.name())));
    assertThat(listPrompts()).containsExactly("Ann", "Olga");
    assertThat(getLastRejection().remediation())
        .isEqualTo("Add \"bob\" to channels.chat.allowFrom.");
    assertThat(listSentTexts()).isEmpty();
  }

  @Test
  void allowlist_matchesAliasButNotDisplayName() {
    accountConfig =
        createAccountConfig(DmPolicy.ALLOWLIST, List.of("+1555"), GroupPolicy.DISABLED, false);
    reconfigure();
    receiveMessage(createDirectMessage(Sender.person("eve", "+1555"), "by name"));
    receiveMessage(
        createDirectMessage(
            new Sender("uuid", "Una", Sender.Kind.PERSON, Set.of(), Set.of("+1555")), "by alias"));
    assertThat(listPrompts()).containsExactly("by alias");
  }

  @Test
  void groupRejection_remediationNamesConfigKey() {
    useDefaults();
    receiveMessage(createGroupMessage(ANN, "A", true, "g", "c"));
    assertThat(getLastRejection().remediation()).contains("channels.chat.guilds.\"g\"");

    GroupConfig staff =
        new GroupConfig(null, null, List.of("ann"), List.of(), List.of("staff"), null, null, null);
    groupConfigs = Map.of("g", new GroupConfigNode(EMPTY_GROUP_CONFIG, Map.of("c", staff)));
    reconfigure();
    receiveMessage(createGroupMessage(ANN, "B", true, "g", "other"));
    assertThat(getLastRejection().remediation()).contains("guilds.\"g\".channels.\"other\"");
    receiveMessage(createGroupMessage(BOB, "C", true, "g", "c"));
    assertThat(getLastRejection().remediation()).contains("channels.\"c\".users");
    receiveMessage(createGroupMessage(ANN, "D", false, "g", "c"));
    assertThat(getLastRejection().remediation()).contains("requireMention");
    assertThat(runs).isEmpty();

    receiveMessage(
        createGroupMessage(
            new Sender("bob", "Bob", Sender.Kind.PERSON, Set.of("staff")), "E", true, "g", "c"));
    assertThat(listPrompts()).containsExactly("E");
  }

  @Test
  void mentionPattern_countsAsMention() {
    messages =
        new MessagesConfig(
            messages.queue(),
            messages.inbound(),
            new MessagesConfig.GroupChat(List.of("\\blane\\b"), 50));
    reconfigure();
    receiveMessage(createGroupMessage(ANN, "planes", false, "room"));
    receiveMessage(createGroupMessage(ANN, "hey Lane", false, "room"));
    assertThat(listPrompts()).containsExactly("hey Lane");
  }

  @Test
  void quote_unauthorizedAuthor_isOmittedFromPrompt() {
    groupConfigs =
        Map.of(
            "room",
            new GroupConfigNode(
                new GroupConfig(
                    null, null, List.of("ann", "olga"), List.of(), List.of(), null, null, null),
                Map.of()));
    reconfigure();
    for (Sender quoted : List.of(BOB, OWNER)) {
      InboundMessage message = createGroupMessage(ANN, "see " + quoted.name(), true, "room");
      receiveMessage(
          new InboundMessage(
              message.id(),
              message.address(),
              message.conversation(),
              ANN,
              message.text(),
              true,
              new InboundMessage.Quote(quoted, false, "the words"),
              List.of(),
              null));
      commitAnswer("ok");
    }
    assertThat(runs)
        .map(run -> run.context().prompt().getFirst().context().contains("the words"))
        .containsExactly(false, true);
  }

  @Test
  void reply_onlyOriginalIdAfterRestart_quotesStoredMessageOfSameChat() {
    var file = new FileData("notes.txt", "text/plain", "content".getBytes(UTF_8));
    receiveMessage(
        createDirectMessage(ANN, "the question")
            .withContent("the question", null, List.of(new Attachment.Inline(file))));
    advanceTime(2000);
    commitAnswer("the answer");
    List<StoredFile> files = getLatestRun().context().prompt().getFirst().files();
    restart();

    assertThat(replyById(ANN, "the question"))
        .satisfies(prompt -> {
          assertThat(prompt.context()).contains("In reply to Ann", "the question");
          assertThat(prompt.files()).isNotEmpty().isEqualTo(files);
        });
    assertThat(replyById(ANN, "sent1").context()).contains("[In reply to you: the answer]");
    assertThat(replyById(BOB, "sent1").context())
        .contains("unavailable")
        .doesNotContain("the answer");
  }

  private Entry.User replyById(Sender sender, String originalId) {
    var quote = new InboundMessage.Quote(sender, false, "unavailable", List.of(), originalId);
    receiveMessage(
        createDirectMessage(sender, "reply to " + originalId)
            .withContent("why?", quote, List.of()));
    advanceTime(2000);
    Entry.User prompt = getLatestRun().context().prompt().getFirst();
    commitAnswer("ok");
    return prompt;
  }

  @Test
  void botMessages_areRejectedOrLimited() {
    Sender bot = new Sender("bot", "Bot", Sender.Kind.BOT, Set.of());
    assertThat(receiveMessage(createGroupMessage(bot, "ping", true, "room")))
        .isInstanceOf(Receipt.TurnedAway.class);

    accountConfig = createAccountConfig(DmPolicy.OPEN, List.of("*"), GroupPolicy.OPEN, true);
    reconfigure();
    assertThat(
            IntStream.range(0, 15)
                .mapToObj(i -> receiveMessage(createGroupMessage(bot, "ping " + i, true, "room"))))
        .filteredOn(Receipt.Recorded.class::isInstance)
        .hasSize(10);
    receiveInGroup(ANN, "a person");
    assertThat(receiveMessage(createGroupMessage(bot, "again", true, "room")))
        .isInstanceOf(Receipt.Recorded.class);
  }

  @Test
  void rateLimit_exceeded_notifiesOnceAndAllowsStop() {
    limits = new LimitsConfig(1000, 20, 100, 100, 3, 0, 10, 100, 200_000, 100);
    reconfigure();
    receiveFromAnn("1", "2", "3", "4", "5", "/stop");
    assertThat(listSentTexts())
        .hasSize(2)
        .first()
        .asString()
        .contains("more than 3 messages a minute");
    assertThat(getStates("1", "2", "3")).containsOnly("cancelled");
    assertThat(
            IntStream.range(0, 9)
                .mapToObj(i -> receiveMessage(createDirectMessage(OWNER, "o" + i))))
        .allMatch(Receipt.Recorded.class::isInstance);
    advanceTime(20_000);
    assertThat(receiveMessage(createDirectMessage(ANN, "6"))).isInstanceOf(Receipt.Recorded.class);
  }

  @Test
  void limitRejection_remediationNamesConfigKey() {
    limits = new LimitsConfig(10, 20, 1, 2, 0, 0, 10, 100, 200_000, 100);
    reconfigure();
    receiveFromAnn("x".repeat(11));
    assertThat(getLastRejection().remediation()).contains("limits.messageChars");
    receiveFromAnn("A");
    receiveInGroup(ANN, "B");
    assertThat(findMessage("B").state().outcome().detail()).contains("limits.busySessions");
    receiveFromAnn("C", "D");
    assertThat(findMessage("D").state().outcome().detail()).contains("limits.waitingMessages");
    assertThat(listSentTexts()).hasSize(3);
  }

  @Test
  void tokenQuota_appliesToQueuedMessagesAndResetsDaily() {
    limits = new LimitsConfig(1000, 20, 100, 100, 0, 100, 10, 100, 200_000, 100);
    reconfigure();
    receiveFromAnn("/queue followup", "A", "B");
    commitAnswer("re A");
    advanceTime(500);
    receiveFromAnn("C");
    assertThat(getStates("B", "C")).containsOnly("refused");
    assertThat(getLastSentText()).contains("allowance of 100 tokens");
    advanceTime(Duration.ofHours(12).toMillis());
    receiveFromAnn("D");
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "assistant re A", "user D");
  }

  @ParameterizedTest
  @CsvSource({
    "MAIN, agent:main:main",
    "PER_PEER, agent:main:direct:annie",
    "PER_CHANNEL_PEER, agent:main:chat:direct:annie",
    "PER_ACCOUNT_CHANNEL_PEER, agent:main:chat:default:direct:annie"
  })
  void sessionKey_followsDmScopeAndIdentityLinks(SessionConfig.DmScope scope, String key) {
    session = new SessionConfig(scope, Map.of("annie", List.of("chat:ann", "other:7")));
    reconfigure();
    receiveFromAnn("A");
    assertThat(findMessage("A").sessionKey()).isEqualTo(key);
  }

  @Test
  void rejection_camelCaseConfigKey_remediationNamesThatKey() {
    platform.configKey = "myChat";
    accountConfig =
        createAccountConfig(DmPolicy.ALLOWLIST, List.of("ann"), GroupPolicy.DISABLED, false);
    reconfigure();
    receiveMessage(createDirectMessage(BOB, "hello"));
    assertThat(getLastRejection().remediation())
        .isEqualTo("Add \"bob\" to channels.myChat.allowFrom.");
  }

  @Test
  void bindings_channelInMixedCase_matches() {
    bindings = List.of(new AgentBinding("coder", new AgentBinding.Match("Chat", null, null, null)));
    reconfigure();
    receiveFromAnn("A");
    assertThat(findMessage("A").sessionKey()).isEqualTo("agent:coder:chat:direct:ann");
  }

  @Test
  void bindings_mostSpecificMatchSelectsAgent() {
    bindings =
        List.of(
            new AgentBinding("coder", new AgentBinding.Match("chat", null, null, null)),
            new AgentBinding(
                "main",
                new AgentBinding.Match(
                    "chat", null, null, new AgentBinding.Peer(AgentBinding.Kind.DIRECT, "ann"))));
    reconfigure();
    receiveFromAnn("A");
    receiveInGroup(ANN, "B");
    assertThat(findMessage("A").sessionKey()).isEqualTo(ANN_SESSION);
    assertThat(findMessage("B").sessionKey()).isEqualTo("agent:coder:chat:channel:room");
  }

  @Test
  void chatMigration_keepsSessionAndGroupConfig() {
    groupConfigs = Map.of("old", new GroupConfigNode(EMPTY_GROUP_CONFIG, Map.of()));
    useDefaults();
    receiveMessage(createGroupMessage(ANN, "A", true, "old"));
    awaitResult(platform.inbox.chatMoved("old", "new"));
    commitAnswer("re A");
    receiveMessage(createGroupMessage(ANN, "B", true, "new"));
    assertThat(readHistory("agent:main:chat:channel:old"))
        .containsExactly("user A", "assistant re A", "user B");
    assertThat(platform.sent)
        .containsExactly(new RecordingChannel.SentMessage(Address.of("new"), "re A"));
  }

  @ParameterizedTest
  @CsvSource({"/whoami", "' /WhoAmI!'", "/id"})
  void groupCommand_requiresNoMention(String command) {
    receiveMessage(createGroupMessage(ANN, "/roll", false, "room"));
    receiveMessage(createGroupMessage(ANN, command, false, "room"));
    assertThat(getStates(command)).containsExactly("handled");
    assertThat(getLastRejection().reason()).isEqualTo("the message does not mention the bot");
    assertThat(runs).isEmpty();
  }

  @Test
  void requestPairing_retainedCommand_isReplacedByFirstText() {
    useDefaults();
    receiveFromAnn("/start");
    String code = getPendingCode();
    receiveFromAnn("first", "second");
    assertThat(listSentTexts()).hasSize(1);

    awaitResult(approvePairing(code));
    assertThat(listPrompts()).containsExactly("first");
  }
}
