package dev.laneway.pipeline.simulation;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Requester;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Users who send, edit, delete and stop messages, through a channel that retries each request until
 * it is acknowledged.
 */
final class SimulatedUsers {
  static final String EDITED = " edited";

  private static final Sender OWNER = Sender.person("olga", "Olga");
  private static final Sender ADMIN = new Sender("root", "Root", Sender.Kind.ADMIN, Set.of());
  private static final List<Sender> SENDERS =
      List.of(Sender.person("ann", "Ann"), Sender.person("bob", "Bob"), OWNER);
  private static final String GROUP_CHAT = "room";
  private static final String GROUP_SESSION = "agent:main:chat:group:room";
  private static final List<String> SETTINGS =
      List.of(
          "steer",
          "followup",
          "collect",
          "interrupt",
          "collect debounce:1s",
          "cap:1 drop:old",
          "cap:1 drop:new",
          "cap:2 drop:summarize");
  private static final List<String> COMMANDS =
      List.of("/stop", "/stop", "/stop", "/new", "/compact", "/queue reset", "/approve 1");

  private record RecordedMessage(AccountId account, InboundMessage message, MessageStatus status) {}

  private final SimulationContext context;
  private final SimulatedPlatform platform;
  private final MessageInvariantChecker messageChecker;
  private final DeliveryInvariantChecker deliveryChecker;
  private final Supplier<SimulatedGateway> gateway;
  private final int groupChatPercent;
  private final List<RecordedMessage> recorded = new ArrayList<>();
  private final List<Poison> poisons;

  /** The unacknowledged requests, and the gateway to which each was last sent. */
  private final Map<Runnable, SimulatedGateway> pendingRequests = new LinkedHashMap<>();

  private long lastNumber;
  private boolean migrationUnreported;
  private int lastId;

  SimulatedUsers(
      SimulationContext context,
      Scenario scenario,
      SimulatedPlatform platform,
      InvariantCheckers checkers,
      Supplier<SimulatedGateway> gateway) {
    this.poisons = scenario.poisons();
    this.context = context;
    this.platform = platform;
    this.messageChecker = checkers.messages();
    this.deliveryChecker = checkers.delivery();
    this.gateway = gateway;
    this.groupChatPercent = context.pickOne(20, 70, 100);
  }

  void performRandomAction() {
    int roll = context.random.nextInt(100);
    if (roll < 76 || recorded.isEmpty()) {
      sendRandomMessage();
      return;
    }
    RecordedMessage earlier =
        context.pickOne(recorded.subList(Math.max(0, recorded.size() - 4), recorded.size()));
    if (roll < 80) {
      context.trace("redelivery of", earlier.message().id());
      deliverMessage(earlier.account(), earlier.message());
    } else if (roll < 84) {
      editMessage(earlier);
    } else if (roll < 87) {
      deleteMessage(earlier);
    } else if (roll < 96) {
      abortRandomly(earlier.status());
    } else if (roll < 99) {
      submitJob(earlier);
    } else {
      migrateGroupChat();
    }
  }

  /** Resends the requests that the previous process did not acknowledge. */
  void resendPendingRequests() {
    new LinkedHashMap<>(pendingRequests)
        .forEach((request, target) -> {
          if (!target.isAlive()) {
            request.run();
          }
        });
  }

  boolean hasNoPendingRequests() {
    return pendingRequests.isEmpty();
  }

  /**
   * Sends messages from one sender to many threads, each of which is a session, and then one from
   * another sender.
   */
  void sendFlood() {
    context.trace("a sender floods the lane");
    for (int index = context.pickOne(4, 7); index > 0; index--) {
      String thread = "topic" + index;
      sendText(
          "flo",
          new Address("forum", thread),
          new Conversation.Room("group", "forum", "thread:" + thread, List.of("forum")));
    }
    context.schedule(
        context.pickOne(0, 30),
        () -> sendText("vic", Address.of("vic"), new Conversation.Direct(null)));
  }

  private void sendText(String sender, Address address, Conversation conversation) {
    String id = "<" + ++lastId + ">";
    context.trace(sender, "writes", id, "at", address);
    deliverMessage(
        SimulatedGateway.CHAT,
        InboundMessage.text(id, address, conversation, Sender.person(sender, sender), id, true));
  }

  private void sendRandomMessage() {
    Sender sender = context.pickOne(SENDERS);
    if (context.nextChance(8)) {
      sendBurst(
          SimulatedGateway.WEB, Address.of("tab"), new Conversation.Named(GROUP_SESSION), ADMIN);
    } else if (context.nextChance(groupChatPercent)) {
      String thread = context.nextChance(75) ? null : context.pickOne(List.of("shared", "apart"));
      String branch = "apart".equals(thread) ? "thread:apart" : null;
      String chatId = platform.getCurrentId(GROUP_CHAT);
      if (migrationUnreported) {
        deliveryChecker.onUnreportedMigration(chatId);
      }
      Conversation conversation = new Conversation.Room("group", chatId, branch, List.of(chatId));
      sendBurst(SimulatedGateway.CHAT, new Address(chatId, thread), conversation, sender);
    } else {
      sendBurst(
          SimulatedGateway.CHAT, Address.of(sender.id()), new Conversation.Direct(null), sender);
    }
  }

  /** Sends 1, 2 or 4 consecutive messages. */
  private void sendBurst(
      AccountId account, Address address, Conversation conversation, Sender sender) {
    for (int remaining = context.pickOne(1, 1, 1, 1, 1, 2, 4); remaining > 0; remaining--) {
      String id = "<" + ++lastId + ">";
      String text = generateText(id);
      List<Attachment> files = context.nextChance(5) ? List.of(generateAttachment()) : List.of();
      String album = !files.isEmpty() && context.nextChance(50) ? "album" : null;
      context.trace(sender.id(), "writes", id, "at", address, text, files.size(), "attached");
      deliverMessage(
          account,
          new InboundMessage(
              id, address, conversation, sender, text, context.nextChance(97), null, files, album));
    }
  }

  private String generateText(String id) {
    if (!poisons.isEmpty() && context.nextChance(10)) {
      return id + " " + context.pickOne(poisons);
    }
    int roll = context.random.nextInt(100);
    if (roll < 68) {
      return id;
    } else if (roll < 73) {
      return id + " pasted".repeat(SimulatedPlatform.PASTE_LIMIT / 7);
    } else if (roll < 84) {
      return "/queue " + context.pickOne(SETTINGS) + " " + id;
    } else if (roll < 88) {
      return "/steer " + id;
    }
    return roll < 92 ? "/queue " + context.pickOne(SETTINGS) : context.pickOne(COMMANDS);
  }

  private Attachment generateAttachment() {
    return context.nextChance(70)
        ? new Attachment.Remote("notes", "text/plain", 1, "locator")
        : new Attachment.Inline(new FileData("notes", "text/plain", new byte[] {'a'}));
  }

  private void deliverMessage(AccountId account, InboundMessage message) {
    requestWithRetry(
        target -> target.getInbox(account).receive(message),
        receipt -> {
          context.trace(message.id(), "is acknowledged as", receipt.getClass().getSimpleName());
          messageChecker.checkAcknowledged(message.id(), receipt);
          if (receipt instanceof Receipt.TurnedAway(String reason)
              && reason.startsWith("processing it failed")) {
            context.trace(message.id(), "is rejected as unprocessable");
            context.checkInvariant(
                Poison.TASK_EXCEPTION.isIn(message.text()),
                FailureInvariantChecker.OWN_CAUSE,
                message,
                reason);
          }
          if (receipt instanceof Receipt.Recorded(MessageStatus status)) {
            recorded.add(new RecordedMessage(account, message, status));
            lastNumber = status.number();
            if (message.text().equals("/stop")) {
              Sender sender = message.sender();
              boolean owner = sender.equals(OWNER) || sender.equals(ADMIN);
              messageChecker.checkStopped(
                  status.sessionKey(), new Requester(status.senderId(), owner), lastNumber);
            }
          }
        });
  }

  private void editMessage(RecordedMessage recordedMessage) {
    String id = recordedMessage.message().id();
    requestWithRetry(
        target ->
            target
                .getInbox(recordedMessage.account())
                .edit(recordedMessage.message().address().chat(), id, id + EDITED),
        accepted -> {
          if (accepted) {
            context.trace("an edit is accepted for", id);
            messageChecker.onEditAccepted(id);
          }
        });
  }

  private void deleteMessage(RecordedMessage recordedMessage) {
    String id = recordedMessage.message().id();
    requestWithRetry(
        target ->
            target
                .getInbox(recordedMessage.account())
                .delete(recordedMessage.message().address().chat(), id),
        accepted -> {
          if (accepted) {
            context.trace("a deletion is accepted for", id);
            messageChecker.checkCancelled(
                new Requester(recordedMessage.status().senderId(), false), List.of(id));
          }
        });
  }

  /** Calls {@code chat.abort} for the whole session or for one message. */
  private void abortRandomly(MessageStatus status) {
    Sender sender = context.pickOne(SENDERS);
    Requester requester =
        context.nextChance(50)
            ? new Requester(status.senderId(), false)
            : new Requester(
                SimulatedGateway.CHAT.qualifySenderId(sender.id()), sender.equals(OWNER));
    String session = status.sessionKey();
    boolean wholeSession = context.nextChance(40);
    long lastNumberAtRequest = lastNumber;
    context.trace(requester, "aborts", wholeSession ? session : status.id());
    requestWithRetry(
        target ->
            wholeSession
                ? target.pipeline.conversations.stop(session, requester)
                : target.pipeline.conversations.cancel(session, status.id(), requester),
        stopped -> {
          messageChecker.checkCancelled(requester, stopped.messageIds());
          if (wholeSession) {
            messageChecker.checkStopped(session, requester, lastNumberAtRequest);
          }
        });
  }

  /** Submits a scheduled job that needs two lanes, in a user's session or in its own. */
  private void submitJob(RecordedMessage related) {
    String id = "<" + ++lastId + ">";
    MessageSource source =
        new MessageSource(
            related.account(),
            related.message().address(),
            id,
            "cron:job",
            "Job",
            Role.MEMBER,
            false);
    boolean isReport = context.nextChance(50);
    String session = isReport ? related.status().sessionKey() : "agent:main:cron:" + id;
    AdmittedMessage admitted = new AdmittedMessage(session, source, MessageContent.of(id));
    ExecutionOptions.Kind kind =
        isReport ? ExecutionOptions.Kind.REPORT : ExecutionOptions.Kind.BACKGROUND;
    context.trace("a job submits", id);
    requestWithRetry(
        target ->
            target.pipeline.loop.call(transaction ->
                target.pipeline.sessionControl.submitPrompt(
                    transaction, admitted, kind, List.of("cron", "main"), "")),
        message -> messageChecker.checkAcknowledged(id, new Receipt.Recorded(message.toStatus())));
  }

  private void migrateGroupChat() {
    if (platform.migrateChat(GROUP_CHAT)) {
      context.trace("the group chat migrates");
      migrationUnreported = true;
      Runnable report =
          () ->
              requestWithRetry(
                  target ->
                      target
                          .getInbox(SimulatedGateway.CHAT)
                          .chatMoved(GROUP_CHAT, platform.getCurrentId(GROUP_CHAT)),
                  _ -> migrationUnreported = false);
      context.schedule(context.pickOne(0, 0, 400), report);
    }
  }

  private <T> void requestWithRetry(
      Function<SimulatedGateway, CompletableFuture<T>> call, Consumer<T> onResponse) {
    Runnable attempt =
        new Runnable() {
          @Override
          public void run() {
            SimulatedGateway target = gateway.get();
            pendingRequests.put(this, target);
            var _ =
                call.apply(target)
                    .whenComplete((result, failure) -> {
                      if (failure == null) {
                        pendingRequests.remove(this);
                        onResponse.accept(result);
                      } else {
                        target.schedule(context.pickOne(50, 1200), this);
                      }
                    });
          }
        };

    attempt.run();
  }
}
