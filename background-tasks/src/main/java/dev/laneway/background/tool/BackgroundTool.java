package dev.laneway.background.tool;

import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.pipeline.api.PipelineRun;
import dev.laneway.plugin.agent.Tool;

/**
 * A tool that needs the calling {@link PipelineRun}, and whose rejections the model receives as
 * errors.
 */
interface BackgroundTool {
  Tool.Spec getSpec();

  Tool.Output execute(ToolInvocation invocation)
      throws RequestRejectedException, InterruptedException;
}
