package org.example.relay;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.support.Json;
import dev.laneway.support.Signatures;
import dev.laneway.support.Webhooks;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Accepts {@code {"id", "user", "text"}}, and responds with 200 once the message is stored. */
final class RelayChannel implements Channel {
  private final RelayPlugin.Config config;
  private final ChannelContext context;
  private final RelayOutlet outlet;
  private Registration route = () -> {};

  RelayChannel(RelayPlugin.Config config, ChannelContext context) {
    this.config = config;
    this.context = context;
    this.outlet = new RelayOutlet(config);
  }

  @Override
  public void start() {
    route =
        context
            .endpoints()
            .route("POST", config.path(), Endpoints.Access.WEBHOOK, this::handleRequest);
    context.health().alive();
  }

  private CompletableFuture<WebResponse> handleRequest(WebRequest request) {
    String signature = Signatures.hmacSha256(config.secret(), request.body());
    if (!Signatures.matches(signature, request.headers().get("x-signature"))) {
      return completedFuture(WebResponse.text(401, "wrong X-Signature"));
    }
    JsonNode body = Json.parseOrMissing(request.body());
    String id = body.path("id").asText("");
    String user = body.path("user").asText("");
    String text = body.path("text").asText("");
    if (id.isEmpty() || user.isEmpty() || text.isEmpty()) {
      return completedFuture(WebResponse.text(400, "the body must be JSON with id, user and text"));
    }
    var direct = new Conversation.Direct(null);
    var message =
        InboundMessage.text(id, Address.of(user), direct, Sender.person(user, user), text, true);
    return Webhooks.acknowledge(context.inbox().receive(message));
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.of(outlet);
  }

  @Override
  public void close() {
    route.close();
    outlet.close();
  }
}
