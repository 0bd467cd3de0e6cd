package dev.laneway.runtime.http;

import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.Scope;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Serves the {@code send} method, which posts text to a chat without a model call. */
final class SendMethod implements GatewayComponent {
  private static final Sender OPERATOR =
      new Sender("operator", "Operator", Sender.Kind.ADMIN, Set.of());

  record SendParams(
      String channel,
      String to,
      String message,
      @Nullable String accountId,
      @Nullable String threadId,
      @Nullable String idempotencyKey) {}

  private record SendResult(String runId, ChatPostService.DeliveryState delivery, String error) {}

  private final Endpoints endpoints;
  private final ChatPostService posts;
  private final MessageSubmitter submitter;

  SendMethod(Endpoints endpoints, ChatPostService posts, MessageSubmitter submitter) {
    this.endpoints = endpoints;
    this.posts = posts;
    this.submitter = submitter;
  }

  @Override
  public void registerEndpoints() {
    endpoints.method(
        "send",
        Scope.ADMIN,
        SendParams.class,
        (_, params) ->
            CompletableFuture.supplyAsync(() -> postText(params), Thread::startVirtualThread));
  }

  private SendResult postText(SendParams params) {
    try {
      Submission post =
          posts.createPost(
              OPERATOR,
              params.message(),
              posts.resolveDestination(
                  params.channel(), params.accountId(), params.to(), params.threadId()),
              Objects.requireNonNullElse(params.idempotencyKey(), ""));
      try (MessageSubmitter.Watch watch = submitter.submitAndWatch(post)) {
        ChatPostService.Delivery delivery =
            posts.awaitDelivery(watch.awaitOutcome().status().number());
        return new SendResult(post.runId(), delivery.state(), delivery.error());
      }
    } catch (RequestException e) {
      throw new MethodException(
          e.getStatus() < 500
              ? MethodException.Code.INVALID_REQUEST
              : MethodException.Code.UNAVAILABLE,
          e.getMessage());
    } catch (InterruptedException e) {
      throw new MethodException(MethodException.Code.UNAVAILABLE, "the gateway is stopping");
    }
  }
}
