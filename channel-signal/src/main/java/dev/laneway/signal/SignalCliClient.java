package dev.laneway.signal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Downloads;
import dev.laneway.support.Json;
import dev.laneway.support.NetworkFailures;
import dev.laneway.support.PlatformHttp;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okio.BufferedSource;

/** A client of signal-cli's HTTP daemon: JSON-RPC calls and server-sent events. */
final class SignalCliClient implements AutoCloseable {
  private static final String DATA_PREFIX = "data:";

  /** Three times the daemon's keep-alive interval. */
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(45);

  private static final long MAX_RESPONSE_BYTES = 16 << 20;
  private static final int RESPONSE_OVERHEAD_BYTES = 1024;

  private static final int MISDIRECTED_REQUEST = 421;
  private static final Pattern OWN_SAFETY_NUMBER = Pattern.compile("([\\d ]{35}) \\1");
  private static final String HOST_REMEDIATION =
      "Set channels.signal.httpUrl to the host and port of the daemon's --http option; a tunnel"
          + " must use the same port.";

  /** Each connection to a daemon of another account consumes that account's messages. */
  private static final Duration WRONG_ACCOUNT_RETRY_DELAY = Duration.ofDays(1);

  private final SignalConfig config;
  private final HttpUrl baseUrl;
  private final OkHttpClient httpClient;

  SignalCliClient(SignalConfig config, NetworkSettings network) {
    this.config = config;
    this.httpClient =
        PlatformHttp.client(network).readTimeout(READ_TIMEOUT).callTimeout(Duration.ZERO).build();
    this.baseUrl = HttpUrl.get(config.httpUrl().toString());
  }

  String getStartRemediation() {
    return "Run `signal-cli daemon --http %s:%d --receive-mode=on-connection` with %s registered, or correct channels.signal.httpUrl."
        .formatted(baseUrl.host(), baseUrl.port(), config.account());
  }

  /** Passes each event to {@code eventConsumer} until the stream ends. */
  void streamEvents(Runnable reportHealthy, Consumer<JsonNode> eventConsumer)
      throws ConnectionProblem, InterruptedException {
    requireOwnAccount(findServedAccount().orElse(config.account()));
    HttpUrl url =
        createEndpointUrl("events").addQueryParameter("account", config.account()).build();
    try (Response response = httpClient.newCall(new Request.Builder().url(url).build()).execute()) {
      if (response.code() == MISDIRECTED_REQUEST) {
        throw new ConnectionProblem(
            "signal-cli rejected the Host header (HTTP 421)", HOST_REMEDIATION);
      }
      if (!response.isSuccessful()) {
        throw new ConnectionProblem(
            "signal-cli rejected the event stream for "
                + config.account()
                + " (HTTP "
                + response.code()
                + ")",
            getStartRemediation());
      }
      reportHealthy.run();
      BufferedSource stream = response.body().source();
      // Parsed here because SSE libraries hide comment lines, which are the daemon's keep-alives.
      for (String line = stream.readUtf8Line(); line != null; line = stream.readUtf8Line()) {
        if (line.startsWith(DATA_PREFIX)) {
          JsonNode event = Json.MAPPER.readTree(line.substring(DATA_PREFIX.length()));
          requireOwnAccount(event.path("account").asText(config.account()));
          eventConsumer.accept(event);
        } else if (line.startsWith(":")) {
          reportHealthy.run();
        }
      }
      throw new ConnectionProblem("signal-cli ended the event stream", "");
    } catch (IOException e) {
      throw new ConnectionProblem(
          NetworkFailures.classify("signal-cli", e).getMessage(), getStartRemediation());
    }
  }

  /**
   * Returns the number that the daemon serves, without consuming a message, or empty if it is
   * unknown. No method returns it, but an account stores its own identity, which is the only one
   * whose safety number has two equal halves.
   */
  Optional<String> findServedAccount() throws InterruptedException {
    try {
      // Listing every identity is slow, so the expected one is tried first.
      Optional<String> account = findOwnIdentity(Map.of("number", config.account()));
      return account.isPresent() ? account : findOwnIdentity(Map.of());
    } catch (ChannelException _) {
      return Optional.empty();
    }
  }

  private Optional<String> findOwnIdentity(Map<String, String> params)
      throws ChannelException, InterruptedException {
    return callMethod("listIdentities", params)
        .valueStream()
        .filter(identity ->
            OWN_SAFETY_NUMBER.matcher(identity.path("safetyNumber").asText("")).matches())
        .flatMap(identity -> Stream.ofNullable(identity.path("number").textValue()))
        .findFirst();
  }

  /** A daemon that was started with {@code -a} ignores the {@code account} parameter. */
  private void requireOwnAccount(String account) throws ConnectionProblem {
    if (!account.equals(config.account())) {
      throw new ConnectionProblem(
          "signal-cli serves " + account + ", not " + config.account(),
          "Correct channels.signal.account or the daemon's -a option, and restart the gateway.",
          WRONG_ACCOUNT_RETRY_DELAY);
    }
  }

  /** Calls {@code method} for the configured account and returns its result. */
  JsonNode callMethod(String method, Map<String, ?> params)
      throws ChannelException, InterruptedException {
    return callMethod(method, params, MAX_RESPONSE_BYTES);
  }

  byte[] downloadAttachment(String id, long maxBytes)
      throws ChannelException, InterruptedException {
    long maxResponseBytes = Math.min(maxBytes, Integer.MAX_VALUE) / 3 * 4 + RESPONSE_OVERHEAD_BYTES;
    byte[] bytes =
        Base64.getDecoder()
            .decode(
                callMethod("getAttachment", Map.of("id", id), maxResponseBytes)
                    .path("data")
                    .asText());
    if (bytes.length > maxBytes) {
      throw Downloads.tooLarge(maxBytes);
    }
    return bytes;
  }

  private JsonNode callMethod(String method, Map<String, ?> params, long maxBytes)
      throws ChannelException, InterruptedException {
    ObjectNode rpcRequest =
        Json.MAPPER.createObjectNode().put("jsonrpc", "2.0").put("id", 1).put("method", method);
    rpcRequest.set(
        "params", Json.MAPPER.<ObjectNode>valueToTree(params).put("account", config.account()));
    Request request =
        new Request.Builder()
            .url(createEndpointUrl("rpc").build())
            .post(PlatformHttp.json(rpcRequest))
            .build();
    try (Response response = httpClient.newCall(request).execute()) {
      if (response.code() == MISDIRECTED_REQUEST) {
        throw new ChannelException(
            new Failure.Unavailable(),
            "signal-cli rejected the Host header (HTTP 421). " + HOST_REMEDIATION);
      }
      PlatformHttp.requireSuccess("signal-cli", method, response);
      return RpcResponses.extractResult(
          Json.MAPPER.readTree(Downloads.read(response.body().byteStream(), 0, maxBytes)));
    } catch (IOException e) {
      throw PlatformHttp.failed("signal-cli", e);
    }
  }

  private HttpUrl.Builder createEndpointUrl(String name) {
    return baseUrl.newBuilder().addPathSegments("api/v1/" + name);
  }

  @Override
  public void close() {
    PlatformHttp.close(httpClient);
  }
}
