package dev.laneway.pipeline.run;

import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.Tool;

/** A tool that is executed only after an owner has approved the call's arguments. */
record ApprovalGatedTool(Tool delegate, Approver approver) implements Tool {
  /** Blocks until an owner decides a call, and returns true if it is approved. */
  @FunctionalInterface
  interface Approver {
    boolean requestApproval(String tool, String arguments) throws InterruptedException;
  }

  @Override
  public Spec getSpec() {
    return delegate.getSpec();
  }

  @Override
  public Output call(String arguments, AgentRun run) throws InterruptedException {
    return approver.requestApproval(getSpec().name(), arguments)
        ? delegate.call(arguments, run)
        : Output.failure(
            "The tool did not run: it needs an owner's approval, which was denied or not given in"
                + " time. Do not repeat the call unless you are asked to.");
  }
}
