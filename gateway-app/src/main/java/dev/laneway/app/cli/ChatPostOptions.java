package dev.laneway.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options with which {@code laneway send} posts text to a chat. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ChatPostOptions {
  @Option(
      names = "--channel",
      required = true,
      paramLabel = "CHANNEL",
      description = "The channel, such as telegram.")
  String channel;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "CHAT",
      description = "The platform's chat id.")
  String to;

  @Option(
      names = "--account",
      paramLabel = "NAME",
      description = "The channel's account (default: default).")
  @Nullable String account;

  @Option(names = "--thread", paramLabel = "ID", description = "The thread or topic in the chat.")
  @Nullable String thread;

  void postText(
      Installation installation, String text, String idempotencyKey, CommandOutput output) {
    JsonNode result =
        AdminClient.callOnce(
            installation,
            "send",
            Map.of(
                "channel",
                channel,
                "to",
                to,
                "accountId",
                Objects.requireNonNullElse(account, ""),
                "threadId",
                Objects.requireNonNullElse(thread, ""),
                "message",
                text,
                "idempotencyKey",
                idempotencyKey));
    String delivery = result.path("delivery").asText();
    String hint = "For more: laneway why --id " + result.path("runId").asText();
    boolean isAccepted = delivery.equals("sent") || delivery.equals("pending");
    if (isAccepted || output.isJson()) {
      output.print(
          result,
          delivery.equals("sent")
              ? "Sent."
              : "Queued; the gateway retries until it is sent. " + hint);
    }
    if (!isAccepted) {
      throw new OperatorException(
          "Not delivered: %s%n%s".formatted(result.path("error").asText(), hint));
    }
  }
}
