package dev.laneway.support;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.server.WebResponse;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds responses for platforms that redeliver a webhook until it returns 200. */
public final class Webhooks {
  public static final WebResponse LATER =
      WebResponse.text(503, "the event was not stored; retry the request");

  /** The shortest webhook timeout among the supported platforms. */
  private static final long RESPONSE_TIMEOUT_SECONDS = 3;

  private Webhooks() {}

  /**
   * Returns {@code configuredPath} if it is non-null, {@code /<channel>/<name>} for the default
   * account, and {@code /<channel>/<account>/<name>} otherwise.
   */
  public static String path(
      @Nullable String configuredPath, String channel, String account, String name) {
    String prefix = account.equals("default") ? channel : channel + "/" + account;
    return configuredPath != null ? configuredPath : "/" + prefix + "/" + name;
  }

  /**
   * Parses {@code body}, passes it to {@code store} and {@linkplain #acknowledge acknowledges} it.
   * Responds with 400 if it is not JSON.
   */
  public static CompletableFuture<WebResponse> storeJson(
      byte[] body, Function<JsonNode, CompletableFuture<?>> store) {
    JsonNode json = Json.parseOrMissing(body);
    return json.isMissingNode()
        ? completedFuture(WebResponse.text(400, "the body is not JSON"))
        : acknowledge(store.apply(json));
  }

  /**
   * Responds with 200 when {@code stored} completes, or with {@link #LATER} if it fails or takes
   * over 3 seconds.
   */
  public static CompletableFuture<WebResponse> acknowledge(CompletableFuture<?> stored) {
    return stored
        .handle((_, failure) -> failure == null ? WebResponse.text(200, "") : LATER)
        .completeOnTimeout(LATER, RESPONSE_TIMEOUT_SECONDS, SECONDS);
  }
}
