package org.example.relay;

import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import dev.laneway.fakes.WebhookTarget;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Routes;
import dev.laneway.testkit.Trait;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

class RelayContractTest extends ChannelContract {
  @Override
  protected Set<Trait> traits() {
    return Set.of(Trait.ACKNOWLEDGEMENTS, Trait.SEND_CALLS);
  }

  @Override
  protected PlatformDriver<?> newDriver() {
    return new FakeRelay();
  }

  /** A fake of the remote HTTP service. */
  private static final class FakeRelay extends LoopbackServer
      implements PlatformDriver<RelayPlugin.Config> {
    private static final String SECRET = "shared-secret";

    private final Routes routes = new Routes();
    private final List<FakeRequest> answers = new CopyOnWriteArrayList<>();
    private final Queue<FakeResponse> refusals = new ConcurrentLinkedQueue<>();

    @Override
    protected FakeResponse handle(FakeRequest request) {
      if (!request.header("x-signature").equals(WebhookTarget.sign(SECRET, request.text()))) {
        violation("a wrong signature");
      }
      if (request.json().path("text").asText().length() > 2000) {
        violation("a text over the limit");
      }
      FakeResponse refusal = refusals.poll();
      if (refusal != null) {
        return refusal;
      }
      answers.add(request);
      return FakeResponse.empty(204);
    }

    @Override
    public ChannelPlugin<RelayPlugin.Config> plugin() {
      return new RelayPlugin();
    }

    @Override
    public RelayPlugin.Config config() {
      return new RelayPlugin.Config(new Secret(SECRET), url(), "/relay");
    }

    @Override
    public Routes endpoints() {
      return routes;
    }

    @Override
    public Posted say(Place place, String text) {
      String body =
          Json.tree(Map.of("id", UUID.randomUUID(), "user", place, "text", text)).toString();
      Map<String, String> headers = Map.of("x-signature", WebhookTarget.sign(SECRET, body));
      AtomicBoolean acknowledged = new AtomicBoolean();
      Runnable deliver =
          () ->
              routes
                  .post("/relay", headers, body.getBytes(StandardCharsets.UTF_8))
                  .thenAccept(status -> acknowledged.set(status == 200));
      deliver.run();
      return new Posted(acknowledged::get, deliver);
    }

    @Override
    public List<String> shown(Place place) {
      return answers.stream()
          .map(FakeRequest::json)
          .filter(answer -> answer.path("user").asText().equals(place.name()))
          .map(answer -> answer.path("text").asText())
          .toList();
    }

    @Override
    public void rateLimitNextSend(Duration retryAfter) {
      refusals.add(FakeResponse.empty(429).withHeader("Retry-After", "" + retryAfter.toSeconds()));
    }

    @Override
    public void hangUpOnNextSend() {
      refusals.add(FakeResponse.HANG_UP);
    }
  }
}
