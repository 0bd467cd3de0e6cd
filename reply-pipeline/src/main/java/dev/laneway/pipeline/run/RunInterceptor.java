package dev.laneway.pipeline.run;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.pipeline.api.settings.InterceptorChain.RejectedTextException;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ApprovalPolicy;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.plugin.spi.InterceptedText.Kind;
import dev.laneway.store.model.MessageSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Passes one run's output and tool results through the interceptors. Rejected output ends the run.
 * Thread-safe.
 */
final class RunInterceptor {
  private final AsyncAgentRun run;
  private final InterceptorChain chain;
  private final MessageSource source;

  /** The tools whose results were intercepted before the runtime received them. */
  private final Set<String> interceptedTools = ConcurrentHashMap.newKeySet(0);

  /**
   * The arguments that the interceptors returned, which a tool can receive without another call.
   */
  private final Set<String> acceptedArguments = ConcurrentHashMap.newKeySet(0);

  private final AtomicLong draftLength = new AtomicLong();
  private @Nullable PreviewInterceptor preview;
  private volatile @Nullable AgentException failure;
  private volatile Entry.@Nullable Assistant rewrittenOutput;

  RunInterceptor(AsyncAgentRun run) {
    this.run = run;
    this.chain = run.context().interceptors();
    this.source = run.context().message().source();
    run.context().resumedToolCalls().forEach(call -> acceptedArguments.add(call.arguments()));
  }

  void streamDelta(String delta) {
    boolean interceptsPreviews = chain.interceptsKind(Kind.PREVIEW);
    if (!interceptsPreviews && !chain.interceptsKind(Kind.ANSWER)) {
      run.streamDelta(delta);
      return;
    }
    run.reportProgress(new RunActivity.ModelCall());
    // The stream buffer limits only what is published, which may be nothing.
    if (draftLength.addAndGet(delta.length())
        > 2L * run.buffer().getMaxChars() + chain.getPreviewHoldback()) {
      failure =
          new AgentException("the answer is longer than the limit", "Raise limits.answerChars.");
      throw new CancellationException("the answer is longer than limits.answerChars");
    }
    if (interceptsPreviews) {
      getPreview().appendDelta(delta);
    }
  }

  /** Ends the draft, and returns the answer, or the preamble and tool calls, to commit. */
  Entry.Assistant interceptOutput(String text, List<ToolCall> calls) throws InterruptedException {
    closePreview();
    if (failure != null) {
      throw new InterruptedException("the run's output was rejected");
    }
    String acceptedText =
        !chain.interceptsKind(Kind.ANSWER) || SilentReply.removeToken(text).isBlank()
            ? text
            : failRunOnRejection(() -> chain.interceptText(Kind.ANSWER, text, source));
    List<ToolCall> acceptedCalls = new ArrayList<>();
    for (ToolCall call : calls) {
      acceptedCalls.add(new ToolCall(call.id(), call.name(), interceptArguments(call.arguments())));
    }
    var output = new Entry.Assistant("", acceptedText, acceptedCalls, List.of());
    boolean isRewritten = !acceptedText.equals(text) || !acceptedCalls.equals(calls);
    if (isRewritten) {
      // Provider data, such as reasoning, can repeat the original text.
      run.attachProviderData("");
    }
    rewrittenOutput = isRewritten ? output : null;
    return output;
  }

  Optional<Entry.Assistant> findRewrittenOutput() {
    return Optional.ofNullable(rewrittenOutput);
  }

  private String interceptArguments(String arguments) throws InterruptedException {
    if (!chain.interceptsKind(Kind.TOOL_ARGUMENT) || acceptedArguments.contains(arguments)) {
      return arguments;
    }
    String accepted =
        failRunOnRejection(() -> chain.interceptText(Kind.TOOL_ARGUMENT, arguments, source));
    acceptedArguments.add(accepted);
    return accepted;
  }

  /** Returns the failure to store for a run whose runtime threw {@code thrown}, or returned. */
  @Nullable AgentException interceptFailure(@Nullable AgentException thrown) {
    if (failure != null) {
      return failure;
    }
    // An outage is identified by its exception's type.
    if (thrown == null
        || thrown instanceof ProviderUnavailableException
        || run.isAborted()
        || !chain.interceptsKind(Kind.NOTICE)) {
      return thrown;
    }
    try {
      return new AgentException(
          interceptNotice(String.valueOf(thrown.getMessage())),
          interceptNotice(thrown.getDetail()));
    } catch (InterruptedException e) {
      return requireNonNullElse(failure, new AgentException("the run was interrupted", ""));
    }
  }

  String interceptNotice(String text) throws InterruptedException {
    return failRunOnRejection(() -> chain.interceptText(Kind.NOTICE, text, source));
  }

  FileData interceptFile(FileData file) throws InterruptedException {
    return failRunOnRejection(() -> {
      String name = chain.interceptText(Kind.OUTBOUND_FILE, file.name(), source);
      return chain.interceptFile(
          Kind.OUTBOUND_FILE, new FileData(name, file.mediaType(), file.bytes()), source);
    });
  }

  /**
   * Returns a tool whose arguments are intercepted, and its output before the runtime can pass it
   * to a model.
   */
  Tool wrapTool(Tool tool) {
    if (!chain.interceptsKind(Kind.TOOL_RESULT) && !chain.interceptsKind(Kind.TOOL_ARGUMENT)) {
      return tool;
    }
    return new Tool() {
      @Override
      public Spec getSpec() {
        return tool.getSpec();
      }

      @Override
      public ApprovalPolicy getApprovalPolicy() {
        return tool.getApprovalPolicy();
      }

      @Override
      public Output call(String arguments, AgentRun agentRun) throws InterruptedException {
        Output output = interceptToolOutput(tool.call(interceptArguments(arguments), agentRun));
        interceptedTools.add(getSpec().name());
        return output;
      }
    };
  }

  /** Intercepts the result of a tool that the runtime executed itself. */
  Entry.ToolResult interceptToolResult(Entry.ToolResult result) throws InterruptedException {
    if (!chain.interceptsKind(Kind.TOOL_RESULT) || interceptedTools.remove(result.tool())) {
      return result;
    }
    Tool.Output output = interceptToolOutput(new Tool.Output(result.text(), result.error()));
    return new Entry.ToolResult(result.callId(), result.tool(), output.text(), output.error());
  }

  synchronized void closePreview() {
    draftLength.set(0);
    if (preview != null) {
      preview.close();
      preview = null;
    }
  }

  private synchronized PreviewInterceptor getPreview() {
    if (preview == null) {
      preview = new PreviewInterceptor(chain, source, run::streamDelta);
    }
    return preview;
  }

  private Tool.Output interceptToolOutput(Tool.Output output) throws InterruptedException {
    try {
      return new Tool.Output(
          chain.interceptText(Kind.TOOL_RESULT, output.text(), source),
          output.error(),
          output.images());
    } catch (RejectedTextException e) {
      return Tool.Output.failure(
          "The tool was executed, but its result was withheld: " + e.getReason());
    }
  }

  @FunctionalInterface
  private interface Interception<T> {
    T computeResult() throws RejectedTextException, InterruptedException;
  }

  /**
   * Throws {@link InterruptedException} on a rejection, which tells the runtime that its run has
   * ended.
   */
  private <T> T failRunOnRejection(Interception<T> interception) throws InterruptedException {
    try {
      return interception.computeResult();
    } catch (RejectedTextException e) {
      failure = new AgentException(e.getReason(), e.getDetail());
      throw new InterruptedException("the run's output was rejected");
    }
  }
}
