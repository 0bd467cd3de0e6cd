package dev.laneway.embedded.loop;

import static java.util.stream.Collectors.joining;

import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.LanguageModel.FinishReason;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.embedded.model.ModelTexts;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.support.TruncationNotices;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls the model and executes its tool calls, repeating until the model returns an answer. */
public final class AgentLoop {
  static final int MAX_ITERATIONS = 100;

  private static final Logger log = LoggerFactory.getLogger(AgentLoop.class);

  private final AgentRun run;
  private final Map<String, Tool> tools = new LinkedHashMap<>();
  private final RunTranscript transcript;
  private final FallbackModelInvoker models;

  /**
   * Creates the loop of one run.
   *
   * @param models the primary model, followed by its fallbacks
   * @param effort null for each model's default
   */
  public AgentLoop(
      AgentRun run,
      List<LanguageModel> models,
      String systemPrompt,
      @Nullable ReasoningEffort effort,
      AttachmentMemoryLimiter attachmentMemory) {
    this.run = run;
    for (Tool tool : run.getTools()) {
      tools.putIfAbsent(tool.getSpec().name(), tool);
    }
    models.forEach(
        model -> model.getBuiltInTools().forEach(tool -> tools.put(tool.getSpec().name(), tool)));
    this.transcript = new RunTranscript(run, attachmentMemory, models.getFirst().usesPromptCache());
    List<Tool.Spec> permittedTools = tools.values().stream().map(Tool::getSpec).toList();
    this.models =
        new FallbackModelInvoker(
            run,
            transcript,
            models,
            new LanguageModel.Request(
                systemPrompt, List.of(), permittedTools, run.getSessionKey(), effort));
  }

  public void generateAnswer() throws AgentException, InterruptedException {
    executeStoredCalls(run.getResumedToolCalls());
    boolean answered = false;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      if (!transcript.takeSteers() && answered) {
        // The pending steering messages were cancelled after the answer was committed.
        return;
      }
      LanguageModel.Reply reply = models.generateReply();
      // The tool calls of a truncated reply may be incomplete, so none is executed.
      answered = reply.calls().isEmpty() || reply.finishReason() != FinishReason.FINISHED;
      if (!answered) {
        executeToolCalls(reply);
      } else if (!commitAnswer(reply)) {
        return;
      }
    }
    if (!answered) {
      throw new AgentException(
          "the agent reached its limit of " + MAX_ITERATIONS + " model calls",
          "Every reply contained tool calls. Their results are in the history; a new message"
              + " continues the work.");
    }
  }

  public void compactHistory() throws AgentException, InterruptedException {
    String instructions = run.getPrompt().stream().map(Entry.User::text).collect(joining("\n"));
    run.commitAnswer(
        models.compactHistory(instructions)
            ? "The conversation so far is now a summary. The stored history is unchanged."
            : "There is nothing to compact.",
        TokenUsage.NONE);
  }

  private boolean commitAnswer(LanguageModel.Reply reply) throws InterruptedException {
    String text = reply.text();
    if (reply.finishReason() != FinishReason.FINISHED) {
      String truncationNotice =
          (text.isEmpty() ? "" : "\n\n")
              + (reply.finishReason() == FinishReason.TOKEN_LIMIT
                  ? TruncationNotices.TOKEN_LIMIT
                  : TruncationNotices.STOPPED);
      run.streamDelta(truncationNotice);
      text += truncationNotice;
    }
    run.attachProviderData(reply.providerData());
    boolean continues = run.commitAnswer(text, reply.usage());
    addCommittedOutput(text, List.of(), reply.providerData());
    return continues;
  }

  /** Adds the committed output to the transcript as it was stored, and returns that entry. */
  private Entry.Assistant addCommittedOutput(
      String text, List<ToolCall> calls, String providerData) {
    Entry.Assistant entry =
        run.findRewrittenOutput()
            .orElseGet(() -> new Entry.Assistant("", text, calls, List.of(), providerData));
    transcript.addEntry(entry);
    return entry;
  }

  private void executeToolCalls(LanguageModel.Reply reply) throws InterruptedException {
    var idAllocator = new ToolCallIdAllocator();
    List<ToolCall> calls =
        reply.calls().stream()
            .map(call ->
                new ToolCall(
                    idAllocator.allocateId(call.id()),
                    call.name(),
                    call.arguments().isBlank() ? "{}" : call.arguments()))
            .toList();
    run.attachProviderData(reply.providerData());
    run.commitToolCalls(reply.text(), calls, reply.usage());
    executeStoredCalls(addCommittedOutput(reply.text(), calls, reply.providerData()).calls());
  }

  private void executeStoredCalls(List<ToolCall> calls) throws InterruptedException {
    for (ToolCall call : calls) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      Tool.Output output = executeToolCall(call);
      var result = new Entry.ToolResult(call.id(), call.name(), output.text(), output.error());
      run.commitToolResult(result);
      transcript.addToolResult(result, output.images());
    }
  }

  private Tool.Output executeToolCall(ToolCall call) throws InterruptedException {
    Tool tool = tools.get(call.name());
    if (tool == null) {
      return Tool.Output.failure(
          "There is no tool named \"" + ModelTexts.sanitizeToolName(call.name()) + "\".");
    }
    if (ModelJson.parseObject(call.arguments()).isEmpty()) {
      return Tool.Output.failure("The tool did not run: its arguments must be one JSON object.");
    }
    run.reportProgress(new RunActivity.ToolUse(call.name()));
    try {
      return tool.call(call.arguments(), run);
    } catch (RuntimeException e) {
      log.warn("Tool {} failed in session {}", call.name(), run.getSessionKey(), e);
      return Tool.Output.failure("The tool failed, and may have done part of its work.");
    }
  }
}
