package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.laneway.embedded.model.ModelException;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a server's metadata about one model, which consumes no tokens. */
final class ModelCatalog {
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration TEMPLATE_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration MODEL_LOAD_TIMEOUT = Duration.ofMinutes(5);

  /** The fields of llama.cpp, vLLM, OpenRouter and Together, Groq, Mistral and Anthropic. */
  private static final List<String> WINDOW_POINTERS =
      List.of(
          "/meta/n_ctx",
          "/max_model_len",
          "/context_length",
          "/context_window",
          "/max_context_length",
          "/max_input_tokens");

  private final ModelEndpoint endpoint;
  private final ModelProvider provider;
  private final ProviderHttpClient httpClient;
  private final ProviderErrorClassifier errorClassifier;

  /** Matches the model's id, its dated snapshots, Ollama's default tag and Google's prefix. */
  private final Pattern idPattern;

  ModelCatalog(ModelEndpoint endpoint, ProviderHttpClient httpClient, Time time) {
    this.endpoint = endpoint;
    this.provider = endpoint.provider();
    this.httpClient = httpClient;
    this.errorClassifier = new ProviderErrorClassifier(provider, endpoint.model().id(), time);
    this.idPattern =
        Pattern.compile(
            "(models/)?"
                + Pattern.quote(endpoint.model().id())
                + "(:latest|-\\d{8}|-\\d{4}-\\d\\d-\\d\\d)?");
  }

  /** Returns the window in tokens, or empty if the server does not report it. */
  OptionalInt fetchContextWindow() throws IOException {
    if (provider.id().equals("ollama")) {
      return fetchOllamaContextWindow();
    }
    JsonNode model = findModel(fetchModels());
    return model.path("owned_by").asText().equals("library")
        ? fetchOllamaContextWindow()
        : parseContextWindow(model);
  }

  /**
   * Ollama reports the effective window only for a loaded model. A request without a prompt loads
   * it.
   */
  private OptionalInt fetchOllamaContextWindow() throws IOException {
    String apiUrl = getRootUrl() + "/api";
    JsonNode model = findModel(fetchJson(apiUrl + "/ps", null, REQUEST_TIMEOUT).path("models"));
    if (model.isMissingNode()) {
      fetchJson(
          apiUrl + "/generate",
          ModelJson.MAPPER
              .createObjectNode()
              .put("model", endpoint.model().id())
              .put("stream", false)
              .toString(),
          MODEL_LOAD_TIMEOUT);
      model = findModel(fetchJson(apiUrl + "/ps", null, REQUEST_TIMEOUT).path("models"));
    }
    return parseContextWindow(model);
  }

  /** Returns true if Ollama or llama.cpp reports a chat template that has no reasoning markup. */
  boolean hasTemplateWithoutReasoning() throws IOException {
    String modelId = endpoint.model().id();
    JsonNode response =
        provider.id().equals("ollama") || getRootUrl().endsWith(":11434")
            ? fetchJson(
                getRootUrl() + "/api/show",
                ModelJson.MAPPER.createObjectNode().put("model", modelId).toString(),
                TEMPLATE_TIMEOUT)
            : fetchJson(
                getRootUrl() + "/props?model=" + URLEncoder.encode(modelId, StandardCharsets.UTF_8),
                null,
                TEMPLATE_TIMEOUT);
    String template = response.path("chat_template").asText(response.path("template").asText(""));
    String evidence =
        template + response.path("chat_template_tool_use") + response.path("capabilities");
    return !template.isBlank()
        && Stream.of("think", "thought", "reasoning")
            .noneMatch(evidence.toLowerCase(Locale.ROOT)::contains);
  }

  private String getRootUrl() {
    return provider.baseUrl().replaceFirst("/v1$", "");
  }

  private static OptionalInt parseContextWindow(JsonNode model) {
    return WINDOW_POINTERS.stream()
        .mapToInt(pointer -> model.at(pointer).asInt())
        .filter(tokenCount -> tokenCount > 0)
        .findFirst();
  }

  Finding runDiagnostics() {
    String reference = endpoint.getReference();
    String remediation = "Check " + provider.formatConfigKey("baseUrl") + ".";
    try {
      JsonNode models = fetchModels();
      if (!models.isArray()) {
        return Finding.warning(
            reference + ": GET /models did not return a list of models", remediation);
      }
      return findModel(models).isMissingNode()
          ? Finding.warning(
              reference + ": the server is reachable, but does not list the model",
              "Check the model's name.")
          : Finding.ok(reference + ": its server answers and lists it");
    } catch (IOException e) {
      ModelException failure = errorClassifier.classifyError(e);
      return e instanceof ProviderHttpException httpError && httpError.status == 404
          ? Finding.warning(reference + ": GET /models returned HTTP 404", remediation)
          : Finding.error(reference + ": " + failure.getMessage(), failure.getDetail());
    }
  }

  private JsonNode fetchModels() throws IOException {
    // Anthropic's default page has only 20 models.
    JsonNode response =
        fetchJson(
            provider.resolveUrl(
                provider.id().equals("anthropic") ? "/models?limit=1000" : "/models"),
            null,
            REQUEST_TIMEOUT);
    return response.isArray() ? response : response.path("data");
  }

  /** A llama.cpp server with one model serves it under any name. */
  private JsonNode findModel(JsonNode models) {
    if (models.size() == 1 && models.at("/0/owned_by").asText().equals("llamacpp")) {
      return models.path(0);
    }
    return models
        .valueStream()
        .filter(model ->
            idPattern.matcher(model.path("id").asText(model.path("name").asText())).matches())
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  private JsonNode fetchJson(String url, @Nullable String body, Duration timeout)
      throws IOException {
    return ModelJson.parseValue(
        httpClient.fetchText(url, body, provider.createApiHeaders(), timeout));
  }
}
