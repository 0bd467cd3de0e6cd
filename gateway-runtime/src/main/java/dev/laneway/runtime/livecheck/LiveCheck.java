package dev.laneway.runtime.livecheck;

import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Exercises each capability of a channel in one chat, and reports each result. */
final class LiveCheck {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);

  /** A cluster node is on standby until it has acquired the account's lock. */
  private static final Duration STANDBY_TIMEOUT = Duration.ofSeconds(5);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
  private static final String FORMATTED_TEXT =
      """
      **Laneway live check.** This message has **bold**, *italic*, ~~struck~~ and `code` text, \
      a [link](https://example.org/), and the characters < & >.

      - a list item

      > a quotation

      ```java
      int answer = 42;
      ```
      """;

  /** A step that makes platform calls. */
  @FunctionalInterface
  private interface Step {
    Optional<Finding> run() throws ChannelException, InterruptedException;
  }

  private final ChatSender sender;
  private final Outlet outlet;
  private final ReplyProbe probe;
  private final Supplier<AccountStatus> status;
  private final LiveCheckReport report;
  private final Time time;

  LiveCheck(
      ChatSender sender,
      ReplyProbe probe,
      Supplier<AccountStatus> status,
      LiveCheckReport report,
      Time time) {
    this.sender = sender;
    this.outlet = sender.getOutlet();
    this.probe = probe;
    this.status = status;
    this.report = report;
    this.time = time;
  }

  /** Waits until the channel has connected or failed. A cluster node can replace it meanwhile. */
  static void awaitConnection(Supplier<AccountStatus> status, Time time)
      throws InterruptedException {
    waitUntil(time, STANDBY_TIMEOUT, () -> status.get().state() != AccountStatus.State.STANDBY);
    waitUntil(time, CONNECT_TIMEOUT, () -> status.get().state() != AccountStatus.State.STARTING);
  }

  /** Runs all steps, or stops if the chat accepts no text. */
  void runSteps(Duration replyTimeout) throws InterruptedException {
    report.addResult("connection", describeConnection(status.get()));
    if (!runStep("formatted text", this::checkFormattedText)) {
      return;
    }
    var streams = new StreamCheck(sender);
    boolean draftChecked = runStep("draft", streams::checkDraft);
    runStep(
        "stream",
        () ->
            Optional.of(
                hasCapability(Capability.EDITS) ? streams.checkEdits() : streams.checkBlocks()));
    runStep("long answer", this::checkLongAnswer);
    runStep("file", this::checkFile);
    boolean receivesHere = status.get().state() != AccountStatus.State.STANDBY;
    boolean hasButton = runStep("button", this::checkButton) && outlet.buttons().isPresent();
    String buttonMessageId = sender.listSentIds().getLast();
    if (receivesHere) {
      runStep("reply", () -> checkReply(hasButton, replyTimeout));
    }
    if (hasButton) {
      runStep("button press", () -> checkPress(buttonMessageId, receivesHere));
    }
    InboundMessage reply = probe.findReply().orElse(null);
    if (reply != null) {
      runStep("typing", () -> checkTyping(reply));
      runStep("reaction", () -> checkReaction(reply));
      if (!draftChecked) {
        // Some platforms stream only in answer to a user's message.
        runStep("draft", () -> streams.checkDraft(reply));
      }
    }
    reportDeliveryFailures();
  }

  /** Reports the result of {@code step}. Returns true if it has one that is not an error. */
  private boolean runStep(String capability, Step step) throws InterruptedException {
    Optional<Finding> finding;
    try {
      finding = step.run();
    } catch (ChannelException e) {
      finding = Optional.of(Finding.error(e.getMessage(), getRemediation(e.failure())));
    } catch (RuntimeException | LinkageError e) {
      finding =
          Optional.of(Finding.error("the channel threw " + e, "Check the chat and thread ids."));
    }
    finding.ifPresent(result -> report.addResult(capability, result));
    return finding.filter(result -> result.level() != Finding.Level.ERROR).isPresent();
  }

  private static String getRemediation(Failure failure) {
    return switch (failure) {
      case Failure.RateLimited _ -> "Repeat the check later.";
      case Failure.Unavailable _, Failure.Uncertain _ ->
          "Check the network and the token with `laneway doctor`.";
      case Failure.BadFormat _ -> "Answers are sent as plain text instead. Report this error.";
      case Failure.ChatMoved(String newChat) -> "Repeat the check with --to " + newChat + ".";
      case Failure.MessageGone _, Failure.Rejected _ ->
          "Check the chat id and the bot's permissions there. On most platforms a user must write"
              + " to the bot first.";
    };
  }

  private static Finding describeConnection(AccountStatus status) {
    return switch (status.state()) {
      case ALIVE -> Finding.ok("the channel is receiving");
      case FAILING -> Finding.error(status.problem(), status.remediation());
      case STARTING ->
          Finding.error(
              "the channel did not connect within " + CONNECT_TIMEOUT.toSeconds() + " s",
              "Check the network with `laneway doctor`.");
      case STANDBY ->
          Finding.warning(
              "another node receives this account's messages, so only sending is checked",
              "To check replies, repeat the command on that node.");
    };
  }

  private Optional<Finding> checkFormattedText() throws ChannelException, InterruptedException {
    sender.sendMarkdown(FORMATTED_TEXT);
    return Optional.of(Finding.ok("accepted; check its appearance in the chat"));
  }

  private Optional<Finding> checkLongAnswer() throws ChannelException, InterruptedException {
    String line = "Line %04d of a long answer, which is split at the platform's length limit.\n";
    int lineCount = outlet.capabilities().textLimit() / line.length() + 4;
    String text =
        IntStream.rangeClosed(1, lineCount).mapToObj(line::formatted).collect(Collectors.joining());
    int messageCount = sender.sendMarkdown(text).size();
    return Optional.of(
        Finding.ok(text.length() + " characters were sent as " + messageCount + " messages"));
  }

  private Optional<Finding> checkFile() throws ChannelException, InterruptedException {
    if (!hasCapability(Capability.FILES)) {
      return Optional.of(Finding.ok("not supported; a file is named in a message instead"));
    }
    var file =
        new FileData(
            "laneway-check.txt",
            "text/plain",
            "A file from the Laneway live check.\n".getBytes(StandardCharsets.UTF_8));
    sender.sendMessage(envelope -> outlet.sendFile(envelope, file));
    return Optional.of(Finding.ok(file.name() + " was sent"));
  }

  private Optional<Finding> checkButton() throws ChannelException, InterruptedException {
    ButtonOutlet buttons = outlet.buttons().orElse(null);
    if (buttons == null) {
      return Optional.of(Finding.ok("not supported; users type commands instead"));
    }
    var button = new Button(probe.getButtonId(), "Confirm", Button.Style.PRIMARY);
    sender.sendMessage(
        envelope -> buttons.sendButtons(envelope, renderButtonText(), List.of(button)));
    return Optional.of(Finding.ok("a message with a button was sent"));
  }

  private Chunk renderButtonText() {
    return sender.renderMarkdown("Press this button.").getFirst();
  }

  private Optional<Finding> checkReply(boolean hasButton, Duration timeout)
      throws ChannelException, InterruptedException {
    sender.sendMarkdown("To finish the check, reply with " + probe.getCode());
    report.showPrompt(
        "In the chat, %sreply with %s. Waiting up to %d s."
            .formatted(
                hasButton ? "press the button and " : "", probe.getCode(), timeout.toSeconds()));
    waitUntil(
        time,
        timeout,
        () -> probe.findReply().isPresent() && (!hasButton || probe.findPress().isPresent()));
    report.showPrompt("");
    return Optional.of(
        probe
            .findReply()
            .map(reply -> Finding.ok("received from sender " + reply.sender().id()))
            .orElse(
                Finding.error(
                    "no reply arrived within " + timeout.toSeconds() + " s",
                    "If you replied, check the webhook or event subscription, and that no other"
                        + " gateway uses this account. In a group chat, mention the bot.")));
  }

  private Optional<Finding> checkPress(String messageId, boolean receivesHere)
      throws ChannelException, InterruptedException {
    Optional<InboundMessage> press = probe.findPress();
    sender.executeCall(() ->
        outlet
            .buttons()
            .orElseThrow()
            .removeButtons(sender.getAddress(), messageId, renderButtonText()));
    if (press.isPresent()) {
      return Optional.of(Finding.ok("received from sender " + press.get().sender().id()));
    }
    return receivesHere
        ? Optional.of(
            Finding.warning(
                "no press arrived",
                "If you pressed the button, check that interactions are enabled for the bot."))
        : Optional.empty();
  }

  private Optional<Finding> checkTyping(InboundMessage reply)
      throws ChannelException, InterruptedException {
    if (!hasCapability(Capability.TYPING)) {
      return Optional.of(Finding.ok("not supported"));
    }
    sender.executeCall(() -> outlet.typing(reply.address(), reply.id()));
    outlet.stopTyping(reply.address(), reply.id());
    return Optional.of(Finding.ok("the typing indicator was accepted"));
  }

  private Optional<Finding> checkReaction(InboundMessage reply)
      throws ChannelException, InterruptedException {
    if (!hasCapability(Capability.REACTIONS)) {
      return Optional.of(Finding.ok("not supported"));
    }
    sender.executeCall(() -> outlet.react(reply.address(), reply.id(), Outlet.Reaction.STEERED));
    return Optional.of(Finding.ok("a reaction was added to the reply"));
  }

  private void reportDeliveryFailures() {
    sender.listSentIds().stream()
        .flatMap(id -> probe.findDeliveryFailure(id).stream())
        .distinct()
        .forEach(reason ->
            report.addResult(
                "delivery",
                Finding.error(
                    "the platform accepted a message and then failed to deliver it: " + reason,
                    "Write to the bot from that chat, and repeat the check.")));
  }

  private boolean hasCapability(Capability capability) {
    return outlet.capabilities().has(capability);
  }

  private static void waitUntil(Time time, Duration timeout, BooleanSupplier condition)
      throws InterruptedException {
    Instant deadline = time.steady().instant().plus(timeout);
    while (!condition.getAsBoolean() && time.steady().instant().isBefore(deadline)) {
      time.sleep(POLL_INTERVAL);
    }
  }
}
