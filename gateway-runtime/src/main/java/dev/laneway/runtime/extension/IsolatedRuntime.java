package dev.laneway.runtime.extension;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import java.lang.management.ManagementFactory;
import java.util.List;
import jdk.management.VirtualThreadSchedulerMXBean;

/** A third-party runtime whose properties are read once, because transactions query them. */
public final class IsolatedRuntime implements AgentRuntime {
  private final VirtualThreadSchedulerMXBean scheduler =
      ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
  private final AgentRuntime delegate;
  private final boolean ownsDelegate;
  private final List<String> models;
  private final boolean supportsSteering;
  private final boolean needsDebouncedSteering;
  private final boolean supportsCompaction;
  private final boolean resumesToolCalls;
  private final boolean supportsReasoningEffort;

  /**
   * Wraps {@code delegate}.
   *
   * @param ownsDelegate false for a builder's instance, which outlives a reload
   */
  public IsolatedRuntime(AgentRuntime delegate, boolean ownsDelegate) {
    this.ownsDelegate = ownsDelegate;
    this.delegate = delegate;
    this.models = List.copyOf(delegate.getModels());
    this.supportsSteering = delegate.supportsSteering();
    this.needsDebouncedSteering = delegate.needsDebouncedSteering();
    this.resumesToolCalls = delegate.resumesToolCalls();
    this.supportsCompaction = delegate.supportsCompaction();
    this.supportsReasoningEffort = delegate.supportsReasoningEffort();
  }

  /**
   * Adds a carrier to the virtual thread scheduler for the duration of the run, so that a run that
   * never yields blocks no other thread. A platform thread is no substitute, because an interrupt
   * does not end its socket read.
   */
  @Override
  public void run(AgentRun run) throws AgentException, InterruptedException {
    // Libraries find their own service providers through the context class loader.
    Thread.currentThread().setContextClassLoader(delegate.getClass().getClassLoader());
    adjustParallelism(1);
    try {
      delegate.run(run);
    } finally {
      adjustParallelism(-1);
    }
  }

  private void adjustParallelism(int delta) {
    // The scheduler is shared by every gateway in the JVM, and has no atomic update.
    synchronized (IsolatedRuntime.class) {
      scheduler.setParallelism(Math.max(1, scheduler.getParallelism() + delta));
    }
  }

  @Override
  public List<String> getModels() {
    return models;
  }

  @Override
  public boolean supportsSteering() {
    return supportsSteering;
  }

  @Override
  public boolean needsDebouncedSteering() {
    return needsDebouncedSteering;
  }

  @Override
  public boolean resumesToolCalls() {
    return resumesToolCalls;
  }

  @Override
  public boolean supportsCompaction() {
    return supportsCompaction;
  }

  @Override
  public boolean supportsReasoningEffort() {
    return supportsReasoningEffort;
  }

  @Override
  public List<Finding> diagnoseToolCalls() {
    return delegate.diagnoseToolCalls();
  }

  @Override
  public List<Finding> diagnose() {
    return delegate.diagnose();
  }

  @Override
  public void close() {
    if (ownsDelegate) {
      delegate.close();
    }
  }
}
