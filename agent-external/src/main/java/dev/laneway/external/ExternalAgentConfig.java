package dev.laneway.external;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The configuration of an agent that runs in an external process. */
public record ExternalAgentConfig(
    @Setting(value = "The type of external agent.", shorthand = true) Type type,
    @Setting("The executable and its arguments; defaults to codex or pi on the PATH.")
        List<String> command,
    @Setting("The model name that is passed to the agent.") @Nullable String model,
    @Setting("The model's server: the Responses API for Codex; for Pi, see api.")
        @Nullable URI baseUrl,
    @Setting("The key for the model's server.") @Nullable Secret apiKey,
    @Setting(value = "The model at baseUrl.", inline = true) ModelProperties modelProperties,
    @Setting("The id of the method with which an ACP agent authenticates when it requires that.")
        @Nullable String authMethod,
    @Setting("Added to the system prompt of Codex or Pi.") @Nullable String instructions,
    @Setting("Environment variables; only PATH, the locale and the time zone are inherited.")
        Map<String, Secret> env,
    @Setting("The working directory of all sessions; by default each has its own empty one.")
        @Nullable Path workspace,
    @Setting(value = "What the agent may do on this machine.", byDefault = "none", guard = true)
        Tools tools,
    @Setting(value = "Whose messages run with the tools.", byDefault = "owners", guard = true)
        Audience toolsFor,
    @Setting(value = "How long a turn may show no progress.", byDefault = "6m")
        Duration silenceTimeout,
    @Setting(value = "How long a process is kept after its last run.", byDefault = "10m")
        Duration idleTimeout,
    @Setting(value = "How many idle processes are kept.", byDefault = "4", min = 0) int maxIdle) {

  /** The properties of a model that the agent's own catalog does not describe. */
  public record ModelProperties(
      @Setting("The API that Pi uses at baseUrl; inferred from its host.") @Nullable Api api,
      @Setting(value = "The model's context window in tokens, for Codex and Pi.", min = 1024)
          @Nullable Integer contextWindow,
      @Setting(value = "Pi's limit on the output tokens of one model call.", min = 1)
          @Nullable Integer maxTokens,
      @Setting("The input types of Pi's model at baseUrl: text and image.") List<InputType> input) {
    public static final ModelProperties UNSPECIFIED =
        new ModelProperties(null, null, null, List.of());

    public ModelProperties {
      checkArgument(
          contextWindow == null || maxTokens == null || maxTokens < contextWindow,
          "maxTokens must be less than contextWindow");
    }
  }

  /** The wire format of a model server. */
  public enum Api {
    OPENAI_COMPLETIONS,
    OPENAI_RESPONSES,
    ANTHROPIC_MESSAGES
  }

  /** A type of content that a model accepts. */
  public enum InputType {
    TEXT,
    IMAGE
  }

  /** The agent's protocol. */
  public enum Type {
    CODEX,
    PI,
    ACP
  }

  /** The agent's access level on the host. */
  public enum Tools {
    NONE,
    READ,
    WRITE
  }

  /** The senders whose runs may use tools. */
  public enum Audience {
    OWNERS,
    EVERYONE
  }

  public ExternalAgentConfig {
    if (command.isEmpty()) {
      checkArgument(type != Type.ACP, "an acp agent needs a command, such as [\"codex-acp\"]");
      command = List.of(type == Type.CODEX ? "codex" : "pi");
    }
    checkArgument(!command.getFirst().isBlank(), "command must begin with an executable");
    checkArgument(baseUrl == null || model != null, "baseUrl needs a model");
    checkArgument(
        authMethod == null || type == Type.ACP, "authMethod is supported only for an ACP agent");
    if (type != Type.PI || baseUrl == null) {
      checkArgument(
          modelProperties.api() == null
              && modelProperties.maxTokens() == null
              && modelProperties.input().isEmpty(),
          "api, maxTokens and input are supported only for Pi with a baseUrl");
      checkArgument(
          modelProperties.contextWindow() == null || type == Type.CODEX || isCodexAcp(command),
          "contextWindow is supported only for Codex, and for Pi with a baseUrl");
    }
    checkArgument(
        type != Type.PI || apiKey == null || baseUrl != null,
        "apiKey needs a baseUrl; for one of Pi's own providers, put its variable in env");
    checkArgument(
        type != Type.ACP || instructions == null, "instructions is not supported for an ACP agent");
    checkArgument(
        type != Type.ACP
            || isCodexAcp(command)
            || (model == null && apiKey == null && tools == Tools.NONE),
        "this ACP agent chooses its own model, key and tools; set them through command or env");
    checkArgument(
        silenceTimeout.isPositive() && idleTimeout.isPositive(),
        "silenceTimeout and idleTimeout must be positive");
  }

  /**
   * Returns true if {@code command} runs the Codex ACP adapter, which the gateway can configure.
   */
  static boolean isCodexAcp(List<String> command) {
    return command.stream().anyMatch(argument -> argument.contains("codex-acp"));
  }

  private static void checkArgument(boolean condition, String errorMessage) {
    if (!condition) {
      throw new IllegalArgumentException(errorMessage);
    }
  }
}
