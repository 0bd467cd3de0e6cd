package dev.laneway.embedded.loop;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.ModelException;
import dev.laneway.embedded.model.ModelException.Kind;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.RunActivity;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls a model with error recovery, which applies until the first text is streamed. Rejected
 * content is excluded, and a model that still fails is replaced by its fallback for the rest of the
 * run.
 *
 * <p>Only the context window of the session's own model causes a stored compaction. For any other
 * limit, the request is shortened in memory.
 */
final class FallbackModelInvoker implements LanguageModel.Listener {
  private static final Logger log = LoggerFactory.getLogger(FallbackModelInvoker.class);

  /** Below this limit, a context overflow is not caused by the history's length. */
  private static final long MIN_TOKEN_LIMIT = 250;

  /** A smaller request fits any context window, so it does not wait for discovery. */
  private static final long DISCOVERY_THRESHOLD_TOKENS = 750;

  private final AgentRun run;
  private final RunTranscript transcript;
  private final Deque<GuardedModelClient> models = new ArrayDeque<>();
  private final LanguageModel.Request requestTemplate;
  private final long templateTokens;

  /** The limit on history tokens that the current model's errors have imposed in this run. */
  private long reducedTokenLimit = Long.MAX_VALUE;

  private boolean mayCompact = true;
  private boolean isUsingFallback;
  private ExcludedContent exclusions;
  private ExcludedContent candidateExclusions;
  private boolean textStreamed;
  private boolean truncationNoticeSent;

  /** The first transient failure. If there is one, the run is suspended when no model is left. */
  private @Nullable ModelException transientFailure;

  FallbackModelInvoker(
      AgentRun run,
      RunTranscript transcript,
      List<LanguageModel> models,
      LanguageModel.Request requestTemplate) {
    this.run = run;
    this.transcript = transcript;
    for (LanguageModel model : models) {
      this.models.add(new GuardedModelClient(run, model));
    }
    this.requestTemplate = requestTemplate;
    this.templateTokens = TokenEstimator.estimateTokens(requestTemplate);
    this.exclusions = run.loadState().map(ExcludedContent::parseState).orElse(ExcludedContent.NONE);
    this.candidateExclusions = exclusions;
  }

  LanguageModel.Reply generateReply() throws AgentException, InterruptedException {
    textStreamed = false;
    while (true) {
      try (var _ = transcript.reserveAttachmentMemory()) {
        return callWithRecovery();
      } catch (ModelException e) {
        switchToFallback(e);
      }
    }
  }

  /**
   * Summarizes the entire history with the session's own model. Returns false if there was nothing
   * to summarize.
   */
  boolean compactHistory(String instructions) throws AgentException, InterruptedException {
    getCurrentModel().discoverContextWindow();
    try (var _ = transcript.reserveAttachmentMemory()) {
      return createCompactor().compactAllEntries(instructions);
    } catch (ModelException e) {
      throw e.toAgentException();
    }
  }

  private void switchToFallback(ModelException failure) throws AgentException {
    if (textStreamed) {
      throw failure.toAgentException();
    }
    if (transientFailure == null && failure.isTransient()) {
      transientFailure = failure;
    }
    if (models.size() == 1) {
      throw requireNonNullElse(transientFailure, failure).toAgentException();
    }
    models.remove();
    isUsingFallback = true;
    mayCompact = false;
    reducedTokenLimit = Long.MAX_VALUE;
    log.warn(
        "Falling back to model {} in session {}: {}",
        getCurrentModel().getProfile().name(),
        run.getSessionKey(),
        failure.getDetail());
  }

  private LanguageModel.Reply callWithRecovery() throws ModelException, InterruptedException {
    candidateExclusions = exclusions;
    Set<ExcludedContent> attemptedExclusions = new HashSet<>();
    while (true) {
      List<ModelMessage> messages = buildFittingMessages();
      try {
        return callModel(messages);
      } catch (ModelException e) {
        if (textStreamed) {
          throw e;
        }
        attemptedExclusions.add(candidateExclusions);
        switch (e.getKind()) {
          case CONTEXT_OVERFLOW -> {
            if (!reduceTokenLimit(messages)) {
              candidateExclusions = findNextExclusions(attemptedExclusions).orElseThrow(() -> e);
            }
          }
          case REQUEST_TOO_LARGE -> {
            mayCompact = false;
            if (hasImages(messages) || !reduceTokenLimit(messages)) {
              candidateExclusions = findNextExclusions(attemptedExclusions).orElseThrow(() -> e);
            }
          }
          case CONTENT_REJECTED ->
              candidateExclusions = findNextExclusions(attemptedExclusions).orElseThrow(() -> e);
          case TRANSIENT, INTERNAL_ERROR, INVALID_REPLY, PERMANENT -> throw e;
        }
        log.info(
            "Retrying with a reduced request in session {}: {}",
            run.getSessionKey(),
            e.getDetail());
      }
    }
  }

  /**
   * Lowers the token limit below the size of {@code rejectedMessages}. Returns false if their text
   * cannot be the cause.
   */
  private boolean reduceTokenLimit(List<ModelMessage> rejectedMessages) {
    long rejectedTokens = TokenEstimator.estimateTokens(rejectedMessages);
    long tokenLimit = getTokenLimit();
    // The error may have revealed a smaller window.
    long newLimit =
        tokenLimit < rejectedTokens && tokenLimit < reducedTokenLimit
            ? tokenLimit
            : Math.min(tokenLimit, rejectedTokens) / 2;
    if (newLimit < MIN_TOKEN_LIMIT || (hasImages(rejectedMessages) && newLimit < tokenLimit / 8)) {
      return false;
    }
    reducedTokenLimit = newLimit;
    return true;
  }

  private static boolean hasImages(List<ModelMessage> messages) {
    return messages.stream().anyMatch(message -> !message.images().isEmpty());
  }

  /** Returns the smallest exclusions whose request differs from every rejected request. */
  private Optional<ExcludedContent> findNextExclusions(Set<ExcludedContent> attemptedExclusions) {
    List<ExcludedContent> candidates = transcript.listExclusionCandidates(exclusions);
    List<List<ModelMessage>> rejectedRequests =
        attemptedExclusions.stream().map(this::buildMessages).toList();
    return candidates.stream()
        .filter(candidate -> !rejectedRequests.contains(buildMessages(candidate)))
        .findFirst();
  }

  private List<ModelMessage> buildFittingMessages() throws ModelException, InterruptedException {
    List<ModelMessage> messages = buildMessages(candidateExclusions);
    long historyTokens = TokenEstimator.estimateTokens(messages);
    if (templateTokens + historyTokens > DISCOVERY_THRESHOLD_TOKENS) {
      getCurrentModel().discoverContextWindow();
    }
    if (historyTokens <= getTokenLimit()) {
      return messages;
    }
    if (mayCompact) {
      mayCompact = createCompactor().compactOlderEntries();
      messages = buildMessages(candidateExclusions);
    }
    List<ModelMessage> retained =
        mayCompact
            ? messages
            : TokenEstimator.omitOldestMessages(
                messages, transcript.findPromptIndex(), getTokenLimit());
    List<ModelMessage> truncated = TokenEstimator.truncateToLimit(retained, getTokenLimit());
    if (!truncationNoticeSent
        && IntStream.range(0, retained.size())
            .anyMatch(i ->
                retained.get(i) instanceof ModelMessage.User user
                    && !user.equals(truncated.get(i)))) {
      truncationNoticeSent = true;
      run.sendNotice(
          "A message is too long for the model, which is shown only its beginning and its end.");
    }
    return truncated;
  }

  private LanguageModel.Reply callModel(List<ModelMessage> messages)
      throws ModelException, InterruptedException {
    LanguageModel.Reply reply =
        getCurrentModel()
            .callModel(createRequest(messages), this, () -> createRequestWithoutImages(messages));
    calibrateEstimate(messages, reply.usage().inputTokens());
    String modelName = getCurrentModel().getProfile().name();
    if (reply.finishReason() == LanguageModel.FinishReason.REFUSED) {
      run.recordUsage(reply.usage());
      throw new ModelException(
          models.size() > 1 ? Kind.INVALID_REPLY : Kind.CONTENT_REJECTED,
          "the model declined the request",
          modelName + " ended its reply with a refusal.");
    }
    boolean isEmpty =
        reply.text().isBlank()
            && reply.calls().isEmpty()
            && reply.finishReason() == LanguageModel.FinishReason.FINISHED;
    // An empty reply is valid after a tool result, for example after {@code send_file}.
    if (isEmpty && !(messages.getLast() instanceof ModelMessage.ToolResult)) {
      run.recordUsage(reply.usage());
      throw new ModelException(
          Kind.INVALID_REPLY,
          "the model gave an empty answer",
          modelName + " ended its reply with no text and no tool call.");
    }
    handleRequestAccepted();
    return reply;
  }

  /**
   * Some servers report an unsupported image as HTTP 500, so a resumed run that gets that status
   * retries without images.
   */
  private Optional<LanguageModel.Request> createRequestWithoutImages(
      List<ModelMessage> failedMessages) {
    if (!run.isResumed() || textStreamed || !hasImages(failedMessages)) {
      return Optional.empty();
    }
    candidateExclusions = new ExcludedContent(Long.MAX_VALUE, candidateExclusions.entryIndexes());
    return Optional.of(
        createRequest(
            TokenEstimator.truncateToLimit(buildMessages(candidateExclusions), getTokenLimit())));
  }

  /** Ignores requests in which attachments or the chat template would distort the ratio. */
  private void calibrateEstimate(List<ModelMessage> messages, long reportedTokens) {
    long estimatedTokens = templateTokens + TokenEstimator.estimateTokens(messages);
    if (estimatedTokens > DISCOVERY_THRESHOLD_TOKENS && !hasImages(messages)) {
      getCurrentModel()
          .getTokenCalibration()
          .recordRequest(run.getSessionKey(), estimatedTokens, reportedTokens);
    }
  }

  private LanguageModel.Request createRequest(List<ModelMessage> messages) {
    return requestTemplate.withMessages(MessageSequenceNormalizer.normalizeMessages(messages));
  }

  /**
   * Consumes the steering messages and saves the exclusions, once output confirms that the request
   * was accepted.
   */
  private void handleRequestAccepted() throws InterruptedException {
    transcript.consumeSteers();
    if (!candidateExclusions.equals(exclusions)) {
      run.sendNotice(
          exclusions.entryIndexes().containsAll(candidateExclusions.entryIndexes())
              ? describeRefusedFiles()
              : "The model's server refused an earlier message, so the model goes on without it.");
      // A fallback's limits must not remove content from the requests of the session's own model.
      exclusions =
          isUsingFallback ? candidateExclusions : transcript.saveExclusions(candidateExclusions);
      candidateExclusions = exclusions;
    }
  }

  @Override
  public void onText(String delta) throws InterruptedException {
    if (!textStreamed) {
      textStreamed = true;
      handleRequestAccepted();
    }
    run.streamDelta(delta);
  }

  @Override
  public void onProgress() {
    run.reportProgress(new RunActivity.ModelCall());
  }

  private String describeRefusedFiles() {
    List<FileData> files =
        buildMessages(exclusions).stream().flatMap(message -> message.images().stream()).toList();
    return !files.isEmpty() && files.stream().allMatch(FileData::isPdf)
        ? "The model's server refused a PDF, so the model gets only its text."
        : "The model's server refused an image, so the model goes on without the images.";
  }

  private List<ModelMessage> buildMessages(ExcludedContent excludedContent) {
    return transcript.buildMessages(getCurrentModel().getProfile(), excludedContent);
  }

  private HistoryCompactor createCompactor() {
    return new HistoryCompactor(run, transcript, exclusions, getCurrentModel(), getTokenLimit());
  }

  /** Returns the maximum number of history tokens for the current model. */
  private long getTokenLimit() {
    double tokenRatio = getCurrentModel().getTokenCalibration().getRatio(run.getSessionKey());
    long window = (long) (getCurrentModel().getProfile().maxInputTokens() / tokenRatio);
    return Math.min(reducedTokenLimit, Math.max(window / 4, window - templateTokens));
  }

  private GuardedModelClient getCurrentModel() {
    return models.element();
  }
}
