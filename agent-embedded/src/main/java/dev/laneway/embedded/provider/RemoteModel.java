package dev.laneway.embedded.provider;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.ModelException;
import dev.laneway.embedded.model.TokenCalibration;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.server.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/** A model on a provider's server. The HTTP client is initialized on the first call. */
public final class RemoteModel implements LanguageModel {
  private static final Set<String> PDF_PROVIDERS = Set.of("anthropic", "openai");

  private final ModelEndpoint endpoint;
  private final LazyValue<ProviderHttpClient> httpClient;
  private final ContextWindow contextWindow;
  private final LazyValue<ModelCatalog> catalog;
  private final LazyValue<ModelApiClient> client;
  private final TokenCalibration tokenCalibration = new TokenCalibration();

  RemoteModel(
      ModelProvider provider, String name, LazyValue<ProviderHttpClient> httpClient, Time time) {
    ModelConfig config =
        provider.models().stream()
            .filter(model -> model.id().equals(name))
            .findFirst()
            .orElse(new ModelConfig(name, null, List.of(), null, null));
    var endpoint = new ModelEndpoint(provider, config);
    var contextWindow = new ContextWindow(endpoint, time);
    this.endpoint = endpoint;
    this.contextWindow = contextWindow;
    this.httpClient = httpClient;
    var catalog = new LazyValue<>(() -> new ModelCatalog(endpoint, httpClient.get(), time));
    this.catalog = catalog;
    this.client =
        new LazyValue<>(() ->
            new ModelApiClient(
                endpoint,
                httpClient.get(),
                contextWindow,
                new ReasoningDetector(endpoint, catalog.get(), time),
                time));
  }

  @Override
  public Profile getProfile() {
    List<ModelConfig.Input> input = endpoint.model().input();
    return new Profile(
        endpoint.getReference(),
        contextWindow.getMaxInputTokens(),
        input.isEmpty() || input.contains(ModelConfig.Input.IMAGE),
        input.contains(ModelConfig.Input.PDF)
            || (input.isEmpty()
                && endpoint.provider().hosted()
                && PDF_PROVIDERS.contains(endpoint.provider().id())));
  }

  /** Returns the speech in {@code audio}, if this is a transcription model. */
  public String transcribeAudio(FileData audio, @Nullable String language, Duration timeout)
      throws IOException {
    return AudioTranscription.transcribeAudio(endpoint, httpClient.get(), audio, language, timeout);
  }

  @Override
  public Reply generateReply(Request request, Listener listener)
      throws ModelException, InterruptedException {
    return client.get().generateReply(request, listener);
  }

  @Override
  public void discoverContextWindow() throws InterruptedException {
    contextWindow.refreshFrom(catalog.get());
  }

  @Override
  public TokenCalibration getTokenCalibration() {
    return tokenCalibration;
  }

  @Override
  public boolean usesPromptCache() {
    return endpoint.usesPromptCache();
  }

  /** Checks the model by listing the server's models, which consumes no tokens. */
  public Finding runDiagnostics() {
    return catalog.get().runDiagnostics();
  }
}
