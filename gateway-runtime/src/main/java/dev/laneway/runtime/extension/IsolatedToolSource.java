package dev.laneway.runtime.extension;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ApprovalPolicy;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.agent.ToolSource;
import dev.laneway.runtime.plugin.PluginInvoker;
import dev.laneway.support.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A third-party plugin's tools. An exception or a timeout becomes the call's error result, which
 * the model can report or work around.
 */
public final class IsolatedToolSource implements ToolSource, AutoCloseable {
  private static final Pattern TOOL_NAME = Pattern.compile("[A-Za-z0-9_-]{1,64}");
  private static final int MAX_OUTPUT_CHARS = 1_000_000;

  private final ActivePlugin plugin;
  private final ToolSource delegate;

  public IsolatedToolSource(ActivePlugin plugin, ToolSource delegate) {
    this.plugin = plugin;
    this.delegate = delegate;
  }

  /** Returns no tool if the plugin fails, so that the run is still answered. */
  @Override
  public List<Tool> getTools(AgentRun run) {
    return invokeOrDefault(
        "getTools",
        () ->
            delegate.getTools(run).stream()
                .<Tool>map(tool ->
                    new IsolatedTool(
                        plugin,
                        tool,
                        validateSpec(tool.getSpec()),
                        requireNonNull(
                            tool.getApprovalPolicy(), "getApprovalPolicy returned null")))
                .toList(),
        List.of());
  }

  @Override
  public void start() {
    invokeOrDefault(
        "ToolSource.start",
        () -> {
          delegate.start();
          return true;
        },
        false);
  }

  @Override
  public List<Finding> diagnose() {
    return delegate.diagnose();
  }

  @Override
  public void close() {
    plugin.closeResource(delegate);
  }

  private <T> T invokeOrDefault(String subject, Callable<@Nullable T> call, T defaultValue) {
    try {
      return plugin.invokeWithTimeout(subject, call);
    } catch (PluginInvoker.PluginCallException _) {
      return defaultValue;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return defaultValue;
    }
  }

  /** A provider rejects the whole request if one tool definition is invalid. */
  private static Tool.Spec validateSpec(Tool.Spec spec) {
    if (!TOOL_NAME.matcher(spec.name()).matches()) {
      throw new IllegalArgumentException(
          "the tool name \"%s\" does not match %s".formatted(spec.name(), TOOL_NAME));
    }
    if (!Json.parseOrMissing(spec.parameters().getBytes(StandardCharsets.UTF_8)).isObject()) {
      throw new IllegalArgumentException(
          "the parameters of the tool " + spec.name() + " are not a JSON object");
    }
    return spec;
  }

  private record IsolatedTool(
      ActivePlugin plugin, Tool delegate, Spec spec, ApprovalPolicy approvalPolicy)
      implements Tool {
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
      try {
        Output output =
            plugin
                .invoker()
                .invokeWithTimeout(
                    "the tool " + spec.name(),
                    plugin.entry().settings().toolTimeout(),
                    () -> delegate.call(arguments, run));
        return output.text().length() <= MAX_OUTPUT_CHARS
            ? output
            : Output.failure("The tool returned more than " + MAX_OUTPUT_CHARS + " characters.");
      } catch (PluginInvoker.PluginCallException e) {
        return Output.failure("The call failed, and may have had effects: " + e.getReason() + ".");
      }
    }
  }
}
