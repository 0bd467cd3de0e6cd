package dev.laneway.plugin.agent;

import static java.util.Objects.requireNonNull;

/** A tool that is implemented by a function. {@link Tool#of} creates one. */
public record FunctionTool(Spec spec, ApprovalPolicy approvalPolicy, Handler handler)
    implements Tool {
  /** Implements {@link Tool#call}. */
  @FunctionalInterface
  public interface Handler {
    Output callTool(String arguments, AgentRun run) throws InterruptedException;
  }

  public FunctionTool {
    if (!spec.name().matches("[A-Za-z0-9_-]{1,64}")) {
      throw new IllegalArgumentException(
          "a tool name must be 1 to 64 letters, digits, _ and -, not \"" + spec.name() + "\"");
    }
    requireNonNull(approvalPolicy, "approvalPolicy must not be null");
    requireNonNull(handler, "handler must not be null");
  }

  /**
   * Returns a copy whose calls need an owner's approval, unless an owner requested the run in a
   * private chat.
   */
  public FunctionTool asDestructive() {
    return new FunctionTool(spec, ApprovalPolicy.UNLESS_OWNER_IN_PRIVATE, handler);
  }

  /** Returns a copy that only the runs of owners are offered. */
  public FunctionTool withOwnersOnly() {
    return new FunctionTool(
        new Spec(spec.name(), spec.description(), spec.parameters(), true),
        approvalPolicy,
        handler);
  }

  @Override
  public Spec getSpec() {
    return spec;
  }

  @Override
  public ApprovalPolicy getApprovalPolicy() {
    return approvalPolicy;
  }

  @Override
  public Output call(String arguments, AgentRun run) throws InterruptedException {
    return handler.callTool(arguments, run);
  }
}
