package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import okhttp3.HttpUrl;

/**
 * The parts of an A2A agent card that select the endpoint.
 *
 * @param tenant the value that every request repeats; empty if none
 */
record AgentCard(String name, HttpUrl endpoint, String tenant, boolean supportsStreaming) {
  private static final String WELL_KNOWN_PATH = ".well-known/agent-card.json";
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Set<String> LOOPBACK_HOSTS = Set.of("localhost", "127.0.0.1", "::1");

  /**
   * Fetches the card below the configured URL, at that URL, or at its root, whichever exists first.
   */
  static AgentCard fetch(RemoteClient client) throws RemoteFailure, InterruptedException {
    HttpUrl url = client.getUrl();
    List<HttpUrl> candidates =
        url.encodedPath().endsWith(".json")
            ? List.of(url)
            : Stream.of(
                    url.newBuilder().addPathSegments(WELL_KNOWN_PATH).build(),
                    url,
                    url.newBuilder().encodedPath("/" + WELL_KNOWN_PATH).build())
                .distinct()
                .toList();
    for (HttpUrl candidate : candidates) {
      try (var call =
          new RemoteCall(client.createCall(A2aProtocol.createRequest(candidate), TIMEOUT))) {
        return parse(call.readRequired(), client);
      } catch (RemoteFailure e) {
        if (e.getCode() != 404 && e.getCode() != 405) {
          throw e;
        }
      }
    }
    throw RemoteFailure.ofConfiguration(
        "There is no agent card at "
            + candidates.stream().map(HttpUrl::encodedPath).toList()
            + "; check runtime.url.");
  }

  private static AgentCard parse(JsonNode card, RemoteClient client) throws RemoteFailure {
    for (JsonNode candidate : card.path("supportedInterfaces")) {
      HttpUrl endpoint = client.getUrl().resolve(candidate.path("url").asText());
      if (endpoint != null
          && candidate.path("protocolBinding").asText().equalsIgnoreCase("JSONRPC")
          && candidate.path("protocolVersion").asText().matches("1(\\..*)?")) {
        return new AgentCard(
            RemoteFailure.quoteText(card.path("name").asText()),
            resolveTrustedEndpoint(endpoint, client),
            candidate.path("tenant").asText(),
            card.at("/capabilities/streaming").asBoolean());
      }
    }
    throw RemoteFailure.ofConfiguration(
        "The agent card's supportedInterfaces has no JSONRPC entry with protocolVersion 1.0.");
  }

  /**
   * Keeps a card from directing the configured headers to another origin, or messages to plain
   * HTTP.
   */
  private static HttpUrl resolveTrustedEndpoint(HttpUrl endpoint, RemoteClient client)
      throws RemoteFailure {
    HttpUrl configured = client.getUrl();
    boolean isSameHost =
        endpoint.host().equals(configured.host())
            || LOOPBACK_HOSTS.containsAll(List.of(endpoint.host(), configured.host()));
    if (isSameHost
        && endpoint.port() == configured.port()
        && endpoint.scheme().equals(configured.scheme())) {
      return endpoint.newBuilder().host(configured.host()).build();
    }
    if (client.hasHeaders() || (configured.isHttps() && !endpoint.isHttps())) {
      throw RemoteFailure.ofConfiguration(
          "The agent card names another origin, %s, which may not receive runtime.headers or replace HTTPS. Set runtime.url to that origin, or correct the card."
              .formatted(endpoint.resolve("/")));
    }
    return endpoint;
  }
}
