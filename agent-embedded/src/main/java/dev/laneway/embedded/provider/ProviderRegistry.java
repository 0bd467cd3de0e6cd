package dev.laneway.embedded.provider;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.network.NetworkSettings;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Resolves {@code provider/name} references to models. A provider's models share one connection
 * pool.
 */
public final class ProviderRegistry implements AutoCloseable {
  private static final Duration HOSTED_HEADER_TIMEOUT = Duration.ofMinutes(2);
  private static final ProviderConfig EMPTY_CONFIG =
      new ProviderConfig(null, null, null, Map.of(), null, List.of());

  private final Map<String, ProviderConfig> providerConfigs;
  private final Map<String, BuiltInProvider> builtInProviders;
  private final Map<String, String> environment;
  private final NetworkSettings network;
  private final Time time;
  private final Map<String, ModelProvider> providers = new ConcurrentHashMap<>();
  private final Map<String, RemoteModel> models = new ConcurrentHashMap<>();
  private final Map<String, LazyValue<ProviderHttpClient>> httpClients = new ConcurrentHashMap<>();

  public ProviderRegistry(
      ModelsConfig config, Map<String, String> environment, NetworkSettings network, Time time) {
    this.network = network;
    this.providerConfigs = config.providers();
    this.builtInProviders =
        config.mode() == ModelsConfig.Mode.MERGE ? BuiltInProvider.BY_ID : Map.of();
    this.environment = environment;
    this.time = time;
  }

  /**
   * Returns the model for {@code reference} without contacting its server.
   *
   * @throws IllegalArgumentException with a message for the operator, if {@code reference} is
   *     malformed, or its provider is unknown or has no API key
   */
  public RemoteModel getModel(String reference) {
    return models.computeIfAbsent(reference, this::resolveModel);
  }

  /**
   * Returns the API key's environment variable by built-in provider id; empty if no key is
   * required.
   */
  public static Map<String, String> getBuiltInKeyVariables() {
    var variables = new TreeMap<String, String>();
    BuiltInProvider.BY_ID.forEach((id, provider) -> variables.put(id, provider.keyVariable()));
    return variables;
  }

  /** Returns the references of the models listed in the configuration. */
  public List<String> listConfiguredModels() {
    return new TreeMap<>(providerConfigs)
        .entrySet().stream()
            .flatMap(provider ->
                provider.getValue().models().stream()
                    .map(model -> provider.getKey() + "/" + model.id()))
            .toList();
  }

  private RemoteModel resolveModel(String reference) {
    List<String> parts = Stream.of(reference.split("/", 2)).map(String::strip).toList();
    if (parts.size() < 2 || parts.contains("")) {
      throw new IllegalArgumentException(
          "the model \"%s\" must be written as provider/name; the providers are %s"
              .formatted(reference, formatProviderIds()));
    }
    String id =
        providerConfigs.containsKey(parts.getFirst())
            ? parts.getFirst()
            : parts.getFirst().toLowerCase(Locale.ROOT);
    ModelProvider provider = providers.computeIfAbsent(id, this::createProvider);
    LazyValue<ProviderHttpClient> httpClient =
        httpClients.computeIfAbsent(
            id, _ -> new LazyValue<>(() -> new ProviderHttpClient(provider, network)));
    return new RemoteModel(provider, parts.getLast(), httpClient, time);
  }

  private ModelProvider createProvider(String id) {
    ProviderConfig config = providerConfigs.getOrDefault(id, EMPTY_CONFIG);
    BuiltInProvider defaults = builtInProviders.get(id);
    URI baseUrl = config.baseUrl();
    if (defaults == null) {
      if (baseUrl == null) {
        throw new IllegalArgumentException(
            "the model provider \"%s\" is unknown: set models.providers.%s.baseUrl, or use one of %s"
                .formatted(id, id, formatProviderIds()));
      }
      defaults =
          new BuiltInProvider(
              "", Api.OPENAI_COMPLETIONS, "", BuiltInProvider.DEFAULT_CONTEXT_WINDOW);
    }
    Secret configuredKey = config.apiKey();
    String key =
        (configuredKey != null
                ? configuredKey.value()
                : environment.getOrDefault(defaults.keyVariable(), ""))
            .strip();
    boolean isHosted = baseUrl == null && !defaults.keyVariable().isEmpty();
    if (key.isEmpty() && isHosted) {
      throw new IllegalArgumentException(
          "the model provider \"%s\" needs a key: set the environment variable %s, or models.providers.%s.apiKey"
              .formatted(id, defaults.keyVariable(), id));
    }
    Api api = requireNonNullElse(config.api(), defaults.api());
    return new ModelProvider(
        id,
        baseUrl == null ? defaults.baseUrl() : normalizeBaseUrl(baseUrl, api, id),
        baseUrl == null || baseUrl.getRawQuery() == null ? "" : "?" + baseUrl.getRawQuery(),
        api,
        config.api() != null,
        isHosted,
        key.isEmpty() ? null : new Secret(key),
        config.headers(),
        Duration.ofSeconds(requireNonNullElse(config.timeoutSeconds(), 0)),
        isHosted && config.timeoutSeconds() == null ? HOSTED_HEADER_TIMEOUT : Duration.ZERO,
        defaults.contextWindow(),
        config.models());
  }

  /**
   * The Anthropic and Ollama clients accept a base URL without {@code /v1}, so it is optional here
   * too.
   */
  private static String normalizeBaseUrl(URI baseUrl, Api api, String id) {
    String normalizedUrl = baseUrl.toString().replaceFirst("/*([?#].*)?$", "");
    if (api != Api.ANTHROPIC_MESSAGES
        && ModelProvider.isAzureUrl(normalizedUrl)
        && baseUrl.getRawPath().length() <= 1) {
      return normalizedUrl + "/openai/v1";
    }
    boolean needsVersionSuffix =
        api == Api.ANTHROPIC_MESSAGES || id.equals("ollama") || id.equals("llamacpp");
    return needsVersionSuffix && !normalizedUrl.endsWith("/v1")
        ? normalizedUrl + "/v1"
        : normalizedUrl;
  }

  private String formatProviderIds() {
    return Stream.concat(builtInProviders.keySet().stream(), providerConfigs.keySet().stream())
        .distinct()
        .sorted()
        .collect(joining(", "));
  }

  @Override
  public void close() {
    httpClients
        .values()
        .forEach(client -> client.getIfInitialized().ifPresent(ProviderHttpClient::close));
  }
}
