package dev.laneway.app.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.laneway.app.client.AdminClient;
import dev.laneway.plugin.config.Durations;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "send",
    description = "Send one message to the agent and print its answer, or post text to a chat.",
    footer = {"", "Exit codes: 0 answered or posted, 1 not; the reason is on standard error."})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SendCommand implements Runnable {

  private static final Duration RECONNECT_DELAY = Duration.ofMillis(250);

  private final Installation installation;

  @Parameters(
      paramLabel = "TEXT",
      description = "The message. Standard input is read if it is absent, and for each -.")
  List<String> words = List.of();

  @Option(
      names = {"-s", "--session"},
      paramLabel = "KEY",
      description = "The session to continue (default: a new session).")
  @Nullable String session;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description =
          "The idempotency key. Resending it returns the same answer without a second run.")
  String id = UUID.randomUUID().toString();

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      defaultValue = "10m",
      description = "The timeout, such as 90s (default: 10m). Expiry does not cancel the message.")
  String timeout;

  @ArgGroup(exclusive = false, heading = "%nPost TEXT to a chat, without a model call:%n")
  @Nullable ChatPostOptions chat;

  @Mixin CommandOutput output;

  SendCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    if (chat != null) {
      if (session != null) {
        throw output.createUsageError("--session cannot be combined with --channel and --to");
      }
      chat.postText(installation, readMessageText(), id, output);
      return;
    }
    Duration timeoutDuration =
        Durations.parse(timeout)
            .filter(duration -> duration.toSeconds() > 0)
            .orElseThrow(() ->
                output.createUsageError(
                    "--timeout must be at least 1s and include a unit, such as 90s or 5m"));
    SendResult result =
        sendAndAwaitResult(readMessageText(), System.nanoTime() + timeoutDuration.toNanos());
    if (output.isJson() || !result.text().isEmpty()) {
      output.print(result, result.text());
    }
    if (!Set.of("answered", "handled", "summarized").contains(result.outcome())) {
      throw new OperatorException(
          "No answer (%s): %s%nFor more: laneway why --id %s"
              .formatted(result.outcome(), result.reason(), id));
    }
    output.checkWriteErrors();
  }

  private String readMessageText() {
    List<String> parts = words.isEmpty() ? List.of("-") : words;
    String text =
        parts.stream()
            .map(word -> word.equals("-") ? "\n" + StandardInput.readText() + "\n" : word)
            .collect(joining(" "))
            .strip();
    if (text.isEmpty()) {
      throw output.createUsageError(
          "The message is empty: pass TEXT, or write it to standard input");
    }
    return text;
  }

  /**
   * Sends {@code text} and waits for its outcome. After the first acknowledgement, a lost
   * connection is retried; the idempotency key deduplicates the resend.
   */
  private SendResult sendAndAwaitResult(String text, long deadlineNanos) {
    var listener =
        new SendResultListener(id, requireNonNullElse(session, "send:" + id).strip(), output);
    Map<String, String> message =
        Map.of("sessionKey", listener.session(), "message", text, "idempotencyKey", id);
    boolean acknowledged = false;
    while (!listener.result().isDone() && deadlineNanos - System.nanoTime() > 0) {
      try (AdminClient client =
          AdminClient.connect(installation, List.of("laneway.delta-only"), listener)) {
        client.call("chat.send", message);
        acknowledged = true;
        CompletableFuture.anyOf(listener.result(), client.getCloseFuture())
            .completeOnTimeout(true, deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)
            .join();
      } catch (OperatorException e) {
        if (!acknowledged) {
          throw e;
        }
        LockSupport.parkNanos(RECONNECT_DELAY.toNanos());
      }
    }
    return listener
        .result()
        .getNow(
            new SendResult(
                listener.session(),
                id,
                "pending",
                "",
                "timed out after " + timeout + "; the message remains stored"));
  }
}
