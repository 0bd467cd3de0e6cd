package dev.laneway.external;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.support.Json;
import dev.laneway.support.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Launches Pi in RPC mode. */
record PiLauncher(ExternalAgentConfig config, AgentDirectories directories)
    implements AgentLauncher {
  private static final String PROVIDER_ID = "laneway";
  private static final String INSTRUCTIONS_FILE = ".pi/instructions.md";
  private static final String SETTINGS_FILE = ".pi/agent/settings.json";
  private static final List<String> RESTRICTION_FLAGS =
      List.of(
          "--no-extensions",
          "--no-mcp",
          "--no-skills",
          "--no-prompt-templates",
          "--no-context-files",
          "--no-approve");

  @Override
  public boolean supportsSteering() {
    return true;
  }

  /**
   * Pi omits an empty message from a request in the other two APIs, but sends it in the Responses
   * API. The API of one of Pi's own providers is unknown.
   */
  @Override
  public boolean acceptsEmptyInput() {
    return config.baseUrl() != null
        && PiModel.of(config.baseUrl(), config.modelProperties()).api()
            != ExternalAgentConfig.Api.OPENAI_RESPONSES;
  }

  @Override
  public void writeConfigFiles() throws IOException {
    if (config.instructions() != null) {
      directories.writeHomeFile(INSTRUCTIONS_FILE, config.instructions());
    }
    if (config.baseUrl() != null) {
      ObjectNode models = JsonNodeFactory.instance.objectNode();
      ObjectNode provider = models.putObject("providers").putObject(PROVIDER_ID);
      PiModel model = PiModel.of(config.baseUrl(), config.modelProperties());
      model.describeProvider(provider, config.baseUrl(), requireNonNull(config.model()));
      // Pi ignores a provider without an API key.
      provider.put(
          "apiKey", config.apiKey() == null ? "none" : "$" + AgentDirectories.API_KEY_VARIABLE);

      directories.writeHomeFile(".pi/agent/models.json", models.toPrettyString());
      ObjectNode settings = readSettings();
      model.configureCompaction(settings);
      directories.writeHomeFile(SETTINGS_FILE, settings.toPrettyString());
    }
  }

  /** Pi and the operator also write this file, so its other keys are preserved. */
  private ObjectNode readSettings() throws IOException {
    Path file = directories.getHomeDirectory().resolve(SETTINGS_FILE);
    return Files.exists(file)
        ? Json.MAPPER.readValue(file.toFile(), ObjectNode.class)
        : JsonNodeFactory.instance.objectNode();
  }

  @Override
  public AgentProtocolClient startProcess(LaunchOptions options) throws IOException {
    String sessionId = requireNonNullElse(options.threadId(), UUID.randomUUID().toString());
    List<String> arguments = new ArrayList<>(List.of("--mode", "rpc", "--session-id", sessionId));
    arguments.addAll(
        List.of("--session-dir", directories.getHomeDirectory().resolve("sessions").toString()));
    arguments.addAll(RESTRICTION_FLAGS);
    arguments.addAll(
        switch (options.tools()) {
          case NONE -> List.of("--no-tools");
          case READ -> List.of("--tools", "read,grep,find,ls");
          case WRITE -> List.of("--tools", "read,grep,find,ls,edit,write,bash");
        });
    if (config.baseUrl() != null) {
      arguments.addAll(List.of("--provider", PROVIDER_ID));
    }
    if (config.model() != null) {
      arguments.addAll(List.of("--model", config.model()));
    }
    if (config.instructions() != null) {
      arguments.addAll(
          List.of(
              "--append-system-prompt",
              directories.getHomeDirectory().resolve(INSTRUCTIONS_FILE).toString()));
    }
    Command command =
        directories.createCommand(options.workspace(), arguments, Map.of("PI_OFFLINE", "1"));
    return new PiClient(new AgentProcessConnection(command), sessionId);
  }
}
