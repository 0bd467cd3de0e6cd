package dev.laneway.embedded.model;

import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.ToolCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A model that streams one reply per call. Implementations are thread-safe. */
public interface LanguageModel {
  Profile getProfile();

  /** Makes one attempt on the calling virtual thread. An interrupt closes the connection. */
  Reply generateReply(Request request, Listener listener)
      throws ModelException, InterruptedException;

  /**
   * Asks the server for the model's context window, unless it is configured or was requested
   * recently. Updates {@link #getProfile}.
   */
  default void discoverContextWindow() throws InterruptedException {}

  /** Returns the calibration of this model's token estimates. The default retains nothing. */
  default TokenCalibration getTokenCalibration() {
    return new TokenCalibration();
  }

  /** Returns true if requests opt in to a prompt cache, so that changing their prefix is costly. */
  default boolean usesPromptCache() {
    return false;
  }

  /** Returns the tools that the model provides, regardless of the sender's role. */
  default List<Tool> getBuiltInTools() {
    return List.of();
  }

  /**
   * The capabilities of a model.
   *
   * @param name the {@code provider/name} reference
   * @param maxInputTokens the context window minus the tokens reserved for output
   */
  record Profile(String name, int maxInputTokens, boolean supportsImages, boolean supportsPdf) {
    public Profile(String name, int maxInputTokens, boolean supportsImages) {
      this(name, maxInputTokens, supportsImages, false);
    }
  }

  /**
   * The input of a call. The first message is a user message, and the last is not an assistant
   * message.
   *
   * @param cacheKey identifies the conversation for prompt caching; empty disables caching
   * @param effort null for the model's default
   */
  record Request(
      String system,
      List<ModelMessage> messages,
      List<Tool.Spec> tools,
      String cacheKey,
      @Nullable ReasoningEffort effort) {
    public Request(String system, List<ModelMessage> messages, List<Tool.Spec> tools) {
      this(system, messages, tools, "", null);
    }

    public Request withMessages(List<ModelMessage> messages) {
      return new Request(system, messages, tools, cacheKey, effort);
    }

    public Request withTools(List<Tool.Spec> tools) {
      return new Request(system, messages, tools, cacheKey, effort);
    }
  }

  /**
   * A complete reply.
   *
   * @param usage zero if the server did not report it
   * @param providerData opaque data to replay in {@link ModelMessage.Assistant}; may be empty
   */
  record Reply(
      String text,
      List<ToolCall> calls,
      FinishReason finishReason,
      TokenUsage usage,
      String providerData) {
    public Reply(String text, List<ToolCall> calls, FinishReason finishReason, TokenUsage usage) {
      this(text, calls, finishReason, usage, "");
    }

    public Reply withUsage(TokenUsage usage) {
      return new Reply(text, calls, finishReason, usage, providerData);
    }
  }

  /** The reason that generation stopped. */
  enum FinishReason {
    FINISHED,
    TOKEN_LIMIT,
    STOPPED_BY_PROVIDER,
    /** The provider declined the request, and any partial output must be discarded. */
    REFUSED
  }

  /**
   * Receives streaming events until the call returns. After the first output, one text event may
   * come from another thread; text events never overlap.
   */
  interface Listener {
    void onText(String delta) throws InterruptedException;

    /** Called for output other than text: reasoning or a tool call fragment. */
    void onProgress();

    /** Called for a keep-alive event, which shows progress but is not output. */
    default void onPing() {
      onProgress();
    }

    /** Called when the server reports the call's cumulative token usage. */
    default void onUsage(TokenUsage cumulativeUsage) {}

    /**
     * Called with the usage of a probe request that the call caused, which the reply's usage
     * excludes. It may come from another thread, and after the call has returned.
     */
    default void onProbeUsage(TokenUsage usage) {}
  }
}
