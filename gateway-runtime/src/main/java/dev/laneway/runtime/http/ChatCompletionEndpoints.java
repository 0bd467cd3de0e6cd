package dev.laneway.runtime.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Serves the OpenAI-compatible routes, in which a model is an agent and {@code user} selects a
 * session.
 */
final class ChatCompletionEndpoints implements GatewayComponent {
  private static final AccountId ACCOUNT = new AccountId(AccountId.GATEWAY_CHANNEL, "openai");
  private static final Sender SENDER =
      new Sender("operator", "Operator", Sender.Kind.ADMIN, Set.of());
  private static final String MODELS_PATH = "/v1/models";
  private static final Pattern MODEL_PREFIX = Pattern.compile("^(laneway|openclaw|agent)[/:]");
  private static final Set<String> DEFAULT_AGENT_ALIASES =
      Set.of("", "default", "laneway", "openclaw");
  private static final int MAX_NAME_LENGTH = 256;

  private final Endpoints endpoints;
  private final LiveConfig config;
  private final MessageSubmitter submitter;
  private final Store store;
  private final Time time;

  ChatCompletionEndpoints(
      Endpoints endpoints, LiveConfig config, MessageSubmitter submitter, Store store, Time time) {
    this.endpoints = endpoints;
    this.config = config;
    this.submitter = submitter;
    this.store = store;
    this.time = time;
  }

  @Override
  public void registerEndpoints() {
    if (config.get().gateway().http().endpoints().chatCompletions().enabled()) {
      registerRoute("POST", "/v1/chat/completions", this::createCompletion);
      registerRoute("GET", MODELS_PATH, _ -> listModels());
      registerRoute(
          "GET",
          MODELS_PATH + "/*",
          request ->
              JsonRoute.createResponse(
                  200,
                  describeModel(
                      resolveAgentId(request.path().substring(MODELS_PATH.length() + 1)))));
    }
  }

  private void registerRoute(String method, String path, JsonRoute.Handler handler) {
    endpoints.route(
        method,
        path,
        Endpoints.Access.ADMIN,
        new JsonRoute(
            handler,
            error ->
                JsonRoute.createResponse(error.getStatus(), CompletionEncoder.encodeError(error))));
  }

  private WebResponse listModels() {
    List<Map<String, Object>> models =
        config.getSnapshot().pipelineSettings().agents().keySet().stream()
            .sorted()
            .map(ChatCompletionEndpoints::describeModel)
            .toList();
    return JsonRoute.createResponse(200, Map.of("object", "list", "data", models));
  }

  private static Map<String, Object> describeModel(String agentId) {
    return Map.of("id", agentId, "object", "model", "created", 0, "owned_by", "laneway");
  }

  private String resolveAgentId(String model) throws RequestException {
    PipelineSettings settings = config.getSnapshot().pipelineSettings();
    String name = MODEL_PREFIX.matcher(model.strip().toLowerCase(Locale.ROOT)).replaceFirst("");
    if (settings.agents().containsKey(name)) {
      return name;
    }
    if (DEFAULT_AGENT_ALIASES.contains(name)) {
      return settings.defaultAgent();
    }
    throw new RequestException(
        404,
        "the model %s is not an agent; the agents are %s"
            .formatted(
                Excerpts.truncateToLine(model, MAX_NAME_LENGTH),
                new TreeSet<>(settings.agents().keySet())));
  }

  private WebResponse createCompletion(WebRequest request)
      throws RequestException, InterruptedException {
    JsonBody body = JsonBody.parse(request);
    rejectUnsupportedOptions(body.root());
    String model = body.getText("model");
    String agentId = resolveAgentId(request.headers().getOrDefault("x-openclaw-agent-id", model));
    boolean isStreamed = body.getBoolean("stream", false);
    String idempotencyKey = RunIds.findIdempotencyKey(request, body);
    Submission submission = createSubmission(agentId, body, idempotencyKey);
    var encoder =
        new CompletionEncoder(
            submission.runId(), model.isEmpty() ? agentId : model, time.instant().getEpochSecond());

    MessageSubmitter.Watch watch = submitter.submitAndWatch(submission);
    if (isStreamed) {
      return new WebResponse(
          200,
          Map.of("content-type", "text/event-stream; charset=utf-8", "x-accel-buffering", "no"),
          new byte[0],
          new CompletionStream(
              watch,
              encoder,
              idempotencyKey.isEmpty(),
              body.root().at("/stream_options/include_usage").asBoolean()));
    }
    try (watch) {
      SessionEvent.MessageEnded ended = watch.awaitOutcome();
      return JsonRoute.createResponse(
          200,
          encoder.encodeCompletion(
              CompletionEncoder.extractContent(ended), watch.readUsage(ended.status())));
    } catch (RequestException e) {
      // OpenAI's clients would otherwise repeat a message that is already stored.
      return JsonRoute.addHeader(
          JsonRoute.createResponse(e.getStatus(), CompletionEncoder.encodeError(e)),
          "x-should-retry",
          "false");
    }
  }

  private Submission createSubmission(String agentId, JsonBody body, String idempotencyKey)
      throws RequestException {
    String user = body.getText("user").strip();
    if (user.length() > MAX_NAME_LENGTH || user.chars().anyMatch(Character::isISOControl)) {
      throw new RequestException(
          400,
          "user must have at most " + MAX_NAME_LENGTH + " characters, and no control character");
    }
    JsonNode messages = body.root().path("messages");
    CompletionPrompt prompt = CompletionPrompt.parse(messages);
    String runId = RunIds.createRunId(idempotencyKey, agentId, user, messages);
    String sessionKey =
        new SessionKey(agentId, user.isEmpty() ? "openai:" + runId : "openai-user:" + user)
            .toString();
    // A session with a history already has the turns that its client repeats.
    boolean includesTranscript =
        user.isEmpty()
            || prompt.transcript().isEmpty()
            || store
                .read(tables -> tables.history().listBefore(sessionKey, Long.MAX_VALUE, 1))
                .isEmpty();
    return new Submission(
        ACCOUNT,
        runId,
        sessionKey,
        SENDER,
        prompt.formatText(includesTranscript),
        prompt.attachments(),
        null);
  }

  private static void rejectUnsupportedOptions(JsonNode body) throws RequestException {
    if (body.path("n").asInt(1) != 1) {
      throw new RequestException(400, "n must be 1");
    }
    if (body.path("tool_choice").isObject()
        || body.path("tool_choice").asText().equals("required")) {
      throw new RequestException(
          400, "tool_choice cannot require a call: the agent runs only its own tools");
    }
    if (body.at("/response_format/type").asText().startsWith("json")) {
      throw new RequestException(
          400, "response_format must be text; ask for JSON in the message instead");
    }
  }
}
