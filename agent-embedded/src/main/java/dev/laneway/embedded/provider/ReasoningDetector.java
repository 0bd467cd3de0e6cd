package dev.laneway.embedded.provider;

import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.LanguageModel.FinishReason;
import dev.laneway.embedded.model.ModelException;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.ReasoningEffort;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Determines whether one model's chat template opens the reasoning block in the prompt, so that its
 * replies begin with unmarked reasoning. The model's id is not evidence. Thread-safe.
 */
final class ReasoningDetector {
  private static final Logger log = LoggerFactory.getLogger(ReasoningDetector.class);

  /** The hosted APIs that never return reasoning as content. */
  private static final Set<String> SEPARATING_PROVIDERS = Set.of("anthropic", "openai", "google");

  /** Matches the commands with which a user disables reasoning in some chat templates. */
  private static final Pattern DISABLING_COMMAND = Pattern.compile("/no_?think");

  private static final String PROBE_PROMPT = "Reply with the word OK.";
  private static final Duration PROBE_DELAY = Duration.ofMillis(250);
  private static final Duration PROBE_RETRY_INTERVAL = Duration.ofMinutes(1);
  private static final int MAX_VARIANTS = 1024;

  /** Whether replies begin inside a reasoning block. */
  enum Mode {
    UNKNOWN,
    EXPLICIT,
    IMPLICIT
  }

  /** Sends a probe request, and passes the reply's text through {@code gate}. */
  @FunctionalInterface
  interface ProbeSender {
    LanguageModel.Reply sendProbe(LanguageModel.Request request, ReasoningGate gate)
        throws ModelException, InterruptedException;
  }

  /**
   * What evidence applies to: a model, and the inputs by which its chat template enables reasoning.
   */
  private record Variant(
      ServedModel servedModel, String systemPrompt, @Nullable ReasoningEffort effort) {}

  private final ModelEndpoint endpoint;
  private final ModelCatalog catalog;
  private final Time time;
  private final boolean separatesReasoning;
  private final Map<Variant, Mode> modeByVariant = new ConcurrentHashMap<>();
  private final Map<ServedModel, Mode> templateModeByModel = new ConcurrentHashMap<>();
  private final ReentrantLock templateLock = new ReentrantLock();
  private final ReentrantLock probeLock = new ReentrantLock();
  private Instant nextProbeTime = Instant.MIN;

  /** Some servers report a random fingerprint, or that of the replica that served the request. */
  private volatile boolean hasUnstableFingerprint;

  ReasoningDetector(ModelEndpoint endpoint, ModelCatalog catalog, Time time) {
    this.endpoint = endpoint;
    this.catalog = catalog;
    this.time = time;
    ModelProvider provider = endpoint.provider();
    this.separatesReasoning = provider.hosted() && SEPARATING_PROVIDERS.contains(provider.id());
  }

  /**
   * Returns the mode of {@code request}. The first call for each {@code servedModel} asks the
   * server for its chat template.
   */
  Mode getMode(LanguageModel.Request request, ServedModel servedModel) throws InterruptedException {
    if (separatesReasoning) {
      return Mode.EXPLICIT;
    }
    Variant variant = createVariant(servedModel, request);
    if (!templateModeByModel.containsKey(variant.servedModel)) {
      templateLock.lockInterruptibly();
      try {
        if (!templateModeByModel.containsKey(variant.servedModel)) {
          templateModeByModel.put(variant.servedModel, inspectTemplate());
        }
      } finally {
        templateLock.unlock();
      }
    }
    return getRecordedMode(variant);
  }

  private Variant createVariant(ServedModel servedModel, LanguageModel.Request request) {
    return new Variant(
        hasUnstableFingerprint ? servedModel.withoutFingerprint() : servedModel,
        request.system(),
        request.effort());
  }

  private Mode getRecordedMode(Variant variant) {
    return modeByVariant.getOrDefault(
        variant, templateModeByModel.getOrDefault(variant.servedModel, Mode.UNKNOWN));
  }

  private Mode inspectTemplate() throws InterruptedException {
    ModelProvider provider = endpoint.provider();
    try {
      return !provider.hosted() && !provider.isAzure() && catalog.hasTemplateWithoutReasoning()
          ? Mode.EXPLICIT
          : Mode.UNKNOWN;
    } catch (IOException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      log.debug("Cannot read the chat template of {}", endpoint.getReference(), e);
      return Mode.UNKNOWN;
    }
  }

  /** Delays a probe, because a reply that ends meanwhile makes it unnecessary. */
  void awaitProbeDelay() throws InterruptedException {
    time.sleep(PROBE_DELAY);
  }

  /**
   * Returns the mode of {@code request}, after a probe if it is unknown. Concurrent callers wait
   * for the same probe.
   */
  Mode probeMode(LanguageModel.Request request, ServedModel servedModel, ProbeSender sender)
      throws InterruptedException {
    probeLock.lockInterruptibly();
    try {
      if (getMode(request, servedModel) == Mode.UNKNOWN
          && !time.steady().instant().isBefore(nextProbeTime)) {
        sendProbe(request, servedModel, sender);
        if (getMode(request, servedModel) == Mode.UNKNOWN) {
          nextProbeTime = time.steady().instant().plus(PROBE_RETRY_INTERVAL);
        }
      }
      return getMode(request, servedModel);
    } finally {
      probeLock.unlock();
    }
  }

  private void sendProbe(LanguageModel.Request request, ServedModel servedModel, ProbeSender sender)
      throws InterruptedException {
    var probe =
        new LanguageModel.Request(
            request.system(),
            List.of(new ModelMessage.User(PROBE_PROMPT, List.of())),
            List.of(),
            "",
            request.effort());
    try (var gate = ReasoningGate.forProbe()) {
      LanguageModel.Reply reply = sender.sendProbe(probe, gate);
      ServedModel probedModel = gate.getServedModel();
      if (probedModel.name().equals(servedModel.name()) && !probedModel.equals(servedModel)) {
        hasUnstableFingerprint = true;
      }
      recordReply(probe, reply, gate);
    } catch (ModelException e) {
      log.debug("The reasoning probe of {} failed", endpoint.getReference(), e);
    }
  }

  /**
   * Records what {@code reply} shows. An ordinary model can emit a stray end marker, so an answer
   * without one resets {@link Mode#IMPLICIT} to {@link Mode#UNKNOWN}.
   */
  void recordReply(LanguageModel.Request request, LanguageModel.Reply reply, ReasoningGate gate) {
    if (separatesReasoning) {
      return;
    }
    var variant = createVariant(gate.getServedModel(), request);
    Mode mode = getRecordedMode(variant);
    if (gate.hasImplicitReasoning()) {
      if (mode != Mode.IMPLICIT) {
        // The server may have loaded another model under the same name, so other evidence is stale.
        templateModeByModel.put(variant.servedModel, Mode.UNKNOWN);
        modeByVariant.values().removeIf(Mode.EXPLICIT::equals);
        modeByVariant.put(variant, Mode.IMPLICIT);
      }
    } else if (mode != Mode.EXPLICIT && isOrdinaryAnswer(request, reply)) {
      if (mode == Mode.IMPLICIT) {
        modeByVariant.remove(variant);
      } else {
        modeByVariant.putIfAbsent(variant, Mode.EXPLICIT);
      }
    }
    if (modeByVariant.size() + templateModeByModel.size() > MAX_VARIANTS) {
      modeByVariant.clear();
      templateModeByModel.clear();
    }
  }

  private static boolean isOrdinaryAnswer(
      LanguageModel.Request request, LanguageModel.Reply reply) {
    return reply.finishReason() == FinishReason.FINISHED
        && reply.calls().isEmpty()
        && !reply.text().isBlank()
        && !TemplateMarkers.containsImplicitEnd(reply.text())
        && request.messages().stream()
            .noneMatch(message -> DISABLING_COMMAND.matcher(message.text()).find());
  }
}
