package dev.laneway.background.tool;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.schedule.JobScheduler;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.task.TaskManager;
import dev.laneway.background.task.TaskResultRouter;
import dev.laneway.pipeline.api.PipelineRun;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.RunToolSource;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.support.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Selects the background tools of a run. Only a user's message can schedule a job, and a run that
 * handles a report gets no tools, so background work cannot sustain itself indefinitely.
 */
public final class BackgroundTools implements RunToolSource {
  private final TransactionLoop loop;
  private final QueueInspector queues;
  private final Supplier<BackgroundSettings> settings;
  private final BackgroundTool cronTool;
  private final BackgroundTool subagentTool;
  private final BackgroundTool askSessionTool;

  BackgroundTools(
      TransactionLoop loop,
      QueueInspector queues,
      JobScheduler jobs,
      TaskManager tasks,
      TaskResultRouter resultRouter,
      Supplier<BackgroundSettings> settings,
      Supplier<PipelineSettings> pipelineSettings) {
    this.loop = loop;
    this.queues = queues;
    this.settings = settings;
    var delegator = new TaskDelegator(tasks, resultRouter);
    this.cronTool = new CronTool(jobs, settings);
    this.subagentTool = new SubagentTool(tasks, delegator, settings);
    this.askSessionTool = new AskSessionTool(delegator, pipelineSettings);
  }

  @Override
  public List<Tool> getTools(PipelineRun run) {
    ExecutionOptions.Kind kind = run.message().options().kind();
    if (kind != ExecutionOptions.Kind.PROMPT && kind != ExecutionOptions.Kind.BACKGROUND) {
      return List.of();
    }
    BackgroundSettings current = settings.get();
    boolean isOwner = run.getRequester().owner();
    List<Tool> tools = new ArrayList<>();
    if (kind == ExecutionOptions.Kind.PROMPT
        && current.cron().enabled()
        && current.cron().tool().allows(isOwner)) {
      tools.add(new BoundTool(cronTool, run, loop, queues));
    }
    if (current.subagents().tool().allows(isOwner)) {
      tools.add(new BoundTool(subagentTool, run, loop, queues));
    }
    if (current.sessionCalls() && isOwner) {
      tools.add(new BoundTool(askSessionTool, run, loop, queues));
    }
    return List.copyOf(tools);
  }

  /** Adapts {@code tool} to the agent API for one run. */
  private record BoundTool(
      BackgroundTool tool, PipelineRun run, TransactionLoop loop, QueueInspector queues)
      implements Tool {
    @Override
    public Spec getSpec() {
      return tool.getSpec();
    }

    @Override
    public Output call(String arguments, AgentRun caller) throws InterruptedException {
      try {
        return tool.execute(new ToolInvocation(Json.MAPPER.readTree(arguments), run, loop, queues));
      } catch (JsonProcessingException _) {
        return Output.failure("Nothing was done: the arguments are not JSON.");
      } catch (RequestRejectedException e) {
        return Output.failure("Nothing was done: " + e.getReason() + ".");
      }
    }
  }
}
