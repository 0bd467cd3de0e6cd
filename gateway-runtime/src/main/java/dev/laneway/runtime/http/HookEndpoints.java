package dev.laneway.runtime.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.plugin.session.Conversations.Destination;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.runtime.config.HooksConfig;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.ConfigSnapshot;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.server.auth.AuthenticationException;
import dev.laneway.server.auth.SecretVerifier;
import dev.laneway.store.model.AccountId;
import dev.laneway.support.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Serves the hook routes while {@code hooks.enabled} is true. */
final class HookEndpoints implements GatewayComponent {
  private static final AccountId ACCOUNT = new AccountId(AccountId.GATEWAY_CHANNEL, "hooks");
  private static final int MAX_NAME_LENGTH = 64;

  private final Endpoints endpoints;
  private final LiveConfig config;
  private final MessageSubmitter submitter;
  private final ChatPostService posts;
  private final SecretVerifier verifier;
  private final List<Registration> routes = new ArrayList<>();
  private String registeredPath = "";

  HookEndpoints(
      Endpoints endpoints,
      LiveConfig config,
      MessageSubmitter submitter,
      ChatPostService posts,
      Time time) {
    this.endpoints = endpoints;
    this.config = config;
    this.submitter = submitter;
    this.posts = posts;
    this.verifier = new SecretVerifier(time);
  }

  @Override
  public synchronized void registerEndpoints() {
    HooksConfig hooks = config.get().hooks();
    String path = hooks.enabled() ? hooks.path() : "";
    if (path.equals(registeredPath)) {
      return;
    }
    routes.forEach(Registration::close);
    routes.clear();
    registeredPath = path;
    if (hooks.enabled()) {
      registerRoute(path + "/agent", this::runAgent);
      registerRoute(path + "/send", this::postText);
    }
  }

  @Override
  public void onConfigReloaded() {
    registerEndpoints();
  }

  private void registerRoute(String path, JsonRoute.Handler handler) {
    routes.add(
        endpoints.route(
            "POST",
            path,
            Endpoints.Access.WEBHOOK,
            new JsonRoute(
                request -> {
                  verifyToken(request);
                  return handler.handleRequest(request);
                },
                HookEndpoints::formatError)));
    routes.add(
        endpoints.route(
            "GET",
            path,
            Endpoints.Access.WEBHOOK,
            _ ->
                CompletableFuture.completedFuture(
                    JsonRoute.addHeader(
                        formatError(new RequestException(405, "this route accepts only POST")),
                        "allow",
                        "POST"))));
  }

  private void verifyToken(WebRequest request) throws RequestException, InterruptedException {
    if (request.query().containsKey("token")) {
      throw new RequestException(400, "send the token in the Authorization header, not in the URL");
    }
    HooksConfig hooks = config.get().hooks();
    Secret expected = hooks.token();
    String presented =
        request.findBearerToken().orElse(request.headers().getOrDefault("x-openclaw-token", ""));
    try {
      if (!hooks.enabled()
          || expected == null
          || !verifier.verifySecret(presented, expected, request.remoteAddress())) {
        throw new RequestException(401, "the bearer token is missing or is not hooks.token");
      }
    } catch (AuthenticationException e) {
      throw new RequestException(429, String.valueOf(e.getMessage()), e);
    }
  }

  private WebResponse runAgent(WebRequest request) throws RequestException, InterruptedException {
    JsonBody body = JsonBody.parse(request);
    String message = body.getText("message");
    if (message.isBlank()) {
      throw new RequestException(400, "message is required");
    }
    if (!body.getText("sessionKey").isEmpty()) {
      throw new RequestException(
          400, "sessionKey is not supported: each hook runs in a new session");
    }
    String agentId = resolveAgentId(body);
    boolean namesChat =
        !(body.getText("channel")
                + body.getText("to")
                + body.getText("accountId")
                + body.getText("threadId"))
            .isBlank();
    boolean isLast = body.getText("channel").strip().equalsIgnoreCase("last");
    Destination destination = null;
    if (body.getBoolean("deliver", true) && namesChat) {
      destination =
          isLast
              ? posts.resolveLastDestination(body.getText("to"), body.getText("threadId"))
              : resolveDestination(body);
    }
    // A retry keeps its id even if an owner has written in another chat meanwhile.
    String runId =
        RunIds.createRunId(
            RunIds.findIdempotencyKey(request, body),
            body.getText("agentId"),
            message,
            isLast ? List.of(body.getText("to"), body.getText("threadId")) : destination);
    String sessionKey = new SessionKey(agentId, "hook:" + runId).toString();
    return submitAndRespond(
        new Submission(
            ACCOUNT, runId, sessionKey, createSender(body), message, List.of(), destination),
        body);
  }

  private WebResponse postText(WebRequest request) throws RequestException, InterruptedException {
    JsonBody body = JsonBody.parse(request);
    String text = body.getText(body.root().hasNonNull("text") ? "text" : "message");
    return submitAndRespond(
        posts.createPost(
            createSender(body),
            text,
            resolveDestination(body),
            RunIds.findIdempotencyKey(request, body)),
        body);
  }

  private String resolveAgentId(JsonBody body) throws RequestException {
    ConfigSnapshot snapshot = config.getSnapshot();
    String requested = body.getText("agentId").strip().toLowerCase(Locale.ROOT);
    String agentId = requested.isEmpty() ? snapshot.pipelineSettings().defaultAgent() : requested;
    if (!snapshot.pipelineSettings().agents().containsKey(agentId)
        || !snapshot.config().hooks().allowsAgent(agentId)) {
      throw new RequestException(
          400,
          "the agent "
              + Excerpts.truncateToLine(agentId, MAX_NAME_LENGTH)
              + " is not configured, or not in hooks.allowedAgentIds");
    }
    return agentId;
  }

  private Destination resolveDestination(JsonBody body) throws RequestException {
    return posts.resolveDestination(
        body.getText("channel"),
        body.getText("accountId"),
        body.getText("to"),
        body.getText("threadId"));
  }

  private static Sender createSender(JsonBody body) throws RequestException {
    String name = body.getText("name");
    return Sender.person(
        "hook", name.isBlank() ? "Hook" : Excerpts.truncateToLine(name, MAX_NAME_LENGTH));
  }

  private WebResponse submitAndRespond(Submission submission, JsonBody body)
      throws RequestException, InterruptedException {
    ObjectNode response =
        Json.MAPPER.createObjectNode().put("ok", true).put("runId", submission.runId());
    if (body.getBoolean("waitForCompletion", false)) {
      try (MessageSubmitter.Watch watch = submitter.submitAndWatch(submission)) {
        response.set("completion", describeCompletion(submission, watch.awaitOutcome()));
      }
    } else {
      submitter.submitMessage(submission);
    }
    return JsonRoute.createResponse(200, response);
  }

  /** Omits the answer and all error details, which the token's holder may not read. */
  private ObjectNode describeCompletion(Submission submission, SessionEvent.MessageEnded ended)
      throws InterruptedException {
    MessageStatus status = ended.status();
    ChatPostService.DeliveryState delivery =
        submission.deliverTo() == null
            ? ChatPostService.DeliveryState.NONE
            : posts.awaitDelivery(status.number()).state();
    ObjectNode completion =
        Json.MAPPER
            .createObjectNode()
            .put(
                "status",
                status.outcome() == Outcome.ANSWERED || status.outcome() == Outcome.HANDLED
                    ? "ok"
                    : "error")
            .put("delivered", delivery == ChatPostService.DeliveryState.SENT)
            .put("deliveryAttempted", delivery != ChatPostService.DeliveryState.NONE);
    Entry.Assistant answer = ended.answer();
    if (answer != null) {
      boolean isVisible =
          !answer.text().isBlank()
              || !answer.files().isEmpty()
              || delivery != ChatPostService.DeliveryState.NONE;
      completion.put(
          "replyDisposition",
          isVisible ? "visible" : status.notice().isEmpty() ? "silent" : "empty");
    }
    return delivery == ChatPostService.DeliveryState.UNDELIVERABLE
        ? completion.put("deliveryError", "delivery-failed")
        : completion;
  }

  private static WebResponse formatError(RequestException error) {
    WebResponse response =
        JsonRoute.createResponse(
            error.getStatus(), Map.of("ok", false, "error", error.getMessage()));
    return switch (error.getStatus()) {
      case 401 -> JsonRoute.addHeader(response, "www-authenticate", "Bearer");
      case 429, 503 -> JsonRoute.addHeader(response, "retry-after", "5");
      default -> response;
    };
  }
}
