package dev.laneway.embedded.provider;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.ModelException;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.plugin.Time;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls one model, and adapts requests to the constraints that its server reports in errors.
 * Thread-safe.
 */
final class ModelApiClient {
  private static final Logger log = LoggerFactory.getLogger(ModelApiClient.class);

  /** Limits the rejected requests of one call. Each reveals one constraint. */
  private static final int MAX_ADAPTATIONS = 16;

  private static final Pattern PROVIDER_DATA_ERROR =
      Pattern.compile(
          "(?i)signature|thinking.{0,30}block|encrypted.content|reasoning_(content|details)|extra_content|'reasoning'|'rs_");

  /** The output limit of a probe, which includes its reasoning. */
  private static final int MAX_PROBE_TOKENS = 2048;

  /** A truncated reply waits for its probe, so this is well below the watchdog's timeout. */
  private static final Duration PROBE_TIMEOUT = Duration.ofMinutes(2);

  private static final List<String> OUTPUT_LIMIT_FIELDS =
      List.of("max_tokens", "max_completion_tokens", "max_output_tokens");

  private final ModelEndpoint endpoint;
  private final ProviderHttpClient httpClient;
  private final ContextWindow contextWindow;
  private final Map<String, String> apiHeaders;
  private final ProviderErrorClassifier errorClassifier;
  private final ToolDefinitions toolDefinitions;
  private final ObjectNode params;
  private final ReasoningDetector reasoningDetector;
  private volatile ServerConstraints confirmedConstraints;

  ModelApiClient(
      ModelEndpoint endpoint,
      ProviderHttpClient httpClient,
      ContextWindow contextWindow,
      ReasoningDetector reasoningDetector,
      Time time) {
    this.endpoint = endpoint;
    this.httpClient = httpClient;
    this.contextWindow = contextWindow;
    this.apiHeaders = endpoint.provider().createApiHeaders();
    this.errorClassifier =
        new ProviderErrorClassifier(endpoint.provider(), endpoint.model().id(), time);
    this.toolDefinitions = new ToolDefinitions(endpoint);
    this.params = ModelJson.MAPPER.valueToTree(endpoint.model().params());
    params.remove(ModelConfig.CACHE_RETENTION_PARAM);
    this.confirmedConstraints = ServerConstraints.of(endpoint.provider());
    this.reasoningDetector = reasoningDetector;
  }

  LanguageModel.Reply generateReply(LanguageModel.Request request, LanguageModel.Listener listener)
      throws ModelException, InterruptedException {
    ServerConstraints initialConstraints = confirmedConstraints;
    ServerConstraints constraints = initialConstraints;
    boolean discardsProviderData = false;
    for (int adaptationCount = 0; ; adaptationCount++) {
      List<ToolDefinitions.Definition> tools =
          toolDefinitions.listDefinitions(request.tools(), constraints);
      var replay =
          new ProviderDataReplay(
              endpoint.getReference() + " " + constraints.api(),
              request.withTools(tools.stream().map(ToolDefinitions.Definition::spec).toList()),
              discardsProviderData);
      var apiRequest =
          new ApiRequest(
              endpoint,
              constraints,
              request.system(),
              replay.getMessages(),
              tools,
              endpoint.usesPromptCache() && !constraints.requires(Workaround.OMIT_CACHE_FIELDS)
                  ? request.cacheKey()
                  : "",
              constraints.resolveEffort(request.effort()),
              contextWindow.getMaxOutputTokens());
      var gate = new ReasoningGate(listener, createModeSource(request, constraints, listener));
      try (gate) {
        LanguageModel.Reply reply =
            sendRequest(apiRequest, replay, gate, Duration.ZERO, UnaryOperator.identity());
        reasoningDetector.recordReply(request, reply, gate);
        // Only a success confirms a constraint, because an error may merely echo a user's text.
        if (adaptationCount > 0 && !constraints.equals(initialConstraints)) {
          log.warn(
              "Adapting the requests of model {} until the next restart: {}",
              endpoint.getReference(),
              constraints);
          confirmedConstraints = constraints;
        }
        return reply;
      } catch (ProviderHttpException e) {
        ModelException failure = errorClassifier.classifyError(e);
        if (failure.getKind() == ModelException.Kind.CONTEXT_OVERFLOW) {
          contextWindow.applyOverflowError(e.body);
          throw failure;
        }
        if (gate.hasVisibleText() || adaptationCount == MAX_ADAPTATIONS) {
          throw failure;
        }
        Optional<ServerConstraints> derivedConstraints = constraints.deriveFromError(e, apiRequest);
        if (derivedConstraints.isPresent()) {
          constraints = derivedConstraints.get();
        } else if (replay.replaysData()
            && e.isInvalidRequest()
            && PROVIDER_DATA_ERROR.matcher(e.body).find()) {
          discardsProviderData = true;
        } else {
          throw failure;
        }
      }
    }
  }

  private ReasoningGate.ModeSource createModeSource(
      LanguageModel.Request request,
      ServerConstraints constraints,
      LanguageModel.Listener listener) {
    return new ReasoningGate.ModeSource() {
      @Override
      public ReasoningDetector.Mode getMode(ServedModel servedModel) throws InterruptedException {
        return reasoningDetector.getMode(request, servedModel);
      }

      @Override
      public ReasoningDetector.Mode probeMode(ServedModel servedModel, boolean isDelayed)
          throws InterruptedException {
        if (isDelayed) {
          reasoningDetector.awaitProbeDelay();
        }
        return reasoningDetector.probeMode(
            request,
            servedModel,
            (probe, gate) -> {
              LanguageModel.Reply reply = sendProbe(probe, gate, constraints);
              listener.onProbeUsage(reply.usage());
              return reply;
            });
      }
    };
  }

  private LanguageModel.Reply sendProbe(
      LanguageModel.Request probe, ReasoningGate gate, ServerConstraints constraints)
      throws ModelException, InterruptedException {
    var request =
        new ApiRequest(
            endpoint,
            constraints,
            probe.system(),
            probe.messages(),
            List.of(),
            "",
            constraints.resolveEffort(probe.effort()),
            MAX_PROBE_TOKENS);
    try {
      return sendRequest(
          request,
          new ProviderDataReplay("", probe, false),
          gate,
          PROBE_TIMEOUT,
          ModelApiClient::limitProbeOutput);
    } catch (ProviderHttpException e) {
      throw errorClassifier.classifyError(e);
    }
  }

  /** Replaces a configured output limit, which may end the probe inside its reasoning. */
  private static ObjectNode limitProbeOutput(ObjectNode body) {
    String defaultField = body.has("input") ? "max_output_tokens" : "max_tokens";
    return body.put(
        OUTPUT_LIMIT_FIELDS.stream().filter(body::has).findFirst().orElse(defaultField),
        MAX_PROBE_TOKENS);
  }

  private LanguageModel.Reply sendRequest(
      ApiRequest request,
      ProviderDataReplay replay,
      ReasoningGate gate,
      Duration timeout,
      UnaryOperator<ObjectNode> bodyMapper)
      throws ProviderHttpException, ModelException, InterruptedException {
    var accumulator = new ReplyAccumulator(gate);
    ModelApiCodec codec = ModelApiCodec.create(request, accumulator);
    IOException error = null;
    try {
      httpClient.streamEvents(
          codec.getPath(),
          apiHeaders,
          serializeBody(
              bodyMapper.apply(applyParams(codec.encodeRequest(), request.effort() != null))),
          timeout,
          (type, data) -> handleEvent(type, data, codec, accumulator));
    } catch (IOException e) {
      error = e;
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (error instanceof ProviderHttpException httpError) {
      throw httpError;
    }
    // A network error after the terminal event does not invalidate the reply.
    Optional<LanguageModel.Reply> reply =
        accumulator.finishReply(() -> replay.bindData(codec.getProviderData()));
    if (reply.isEmpty()) {
      throw error == null
          ? errorClassifier.createTruncatedStreamError()
          : errorClassifier.classifyError(error);
    }
    return reply.get();
  }

  /**
   * Merges the model's {@code params} over {@code body}, except that a selected reasoning effort
   * takes precedence.
   */
  private ObjectNode applyParams(ObjectNode body, boolean hasEffort) {
    if (params.isEmpty()) {
      return body;
    }
    ObjectNode effortFields = body.objectNode();
    for (String field :
        hasEffort ? List.of("reasoning_effort", "reasoning", "output_config") : List.<String>of()) {
      if (body.has(field)) {
        effortFields.set(field, body.get(field).deepCopy());
      }
    }
    mergeFields(params.deepCopy(), body);
    mergeFields(effortFields, body);
    return body;
  }

  private static void mergeFields(ObjectNode source, ObjectNode target) {
    source.forEachEntry((name, value) -> {
      if (value instanceof ObjectNode sourceChild
          && target.get(name) instanceof ObjectNode targetChild) {
        mergeFields(sourceChild, targetChild);
      } else {
        target.set(name, value);
      }
    });
  }

  /**
   * Encodes through a {@code Writer}, which replaces an unpaired surrogate. Jackson's UTF-8 encoder
   * would emit an escape sequence that providers reject.
   */
  private static byte[] serializeBody(JsonNode body) throws IOException {
    var bytes = new ByteArrayBuilder();
    ModelJson.MAPPER.writeValue(new OutputStreamWriter(bytes, StandardCharsets.UTF_8), body);
    return bytes.toByteArray();
  }

  private static void handleEvent(
      String type, String data, ModelApiCodec codec, ReplyAccumulator accumulator)
      throws IOException, InterruptedException {
    // Data other than a JSON object is [DONE] or a proxy's keep-alive.
    JsonNode event =
        data.stripLeading().startsWith("{")
            ? ModelJson.MAPPER.readTree(data)
            : MissingNode.getInstance();
    accumulator.recordServedModel(event);
    codec.decodeUsage(event).ifPresent(accumulator::recordUsage);
    String eventType = event.path("type").asText(type);
    if (event.hasNonNull("error")
        || type.equals("error")
        || eventType.equals("error")
        || eventType.equals("response.failed")) {
      throw ProviderHttpException.fromErrorBody(data);
    }
    if (type.equals(ProviderHttpClient.NON_STREAMED_EVENT)) {
      if (!codec.decodeResponse(event)) {
        throw new ProviderHttpException(200, null, data);
      }
    } else if (eventType.equals("ping") || eventType.equals("keepalive")) {
      accumulator.reportPing();
    } else if (data.strip().equals("[DONE]")) {
      codec.decodeDoneMarker();
    } else {
      codec.decodeEvent(event);
    }
    accumulator.checkSize();
  }
}
