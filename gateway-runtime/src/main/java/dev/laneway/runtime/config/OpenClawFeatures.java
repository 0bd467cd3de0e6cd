package dev.laneway.runtime.config;

import static java.util.Objects.requireNonNull;

import dev.laneway.config.source.ConfigFileReader;
import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.ConfigNode.Scalar;
import dev.laneway.config.source.ConfigNode.Sequence;
import dev.laneway.config.source.Environment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Finds the lost features that no unknown key reveals: values with another meaning, and workspace
 * files.
 */
final class OpenClawFeatures {
  private static final String ADD_TO_PROMPT =
      "is not read; add it to workspaceFiles to put it in the system prompt";

  private static final Map<String, String> WORKSPACE_FILE_MESSAGES =
      Map.of(
          "USER.md", ADD_TO_PROMPT,
          "TOOLS.md", ADD_TO_PROMPT,
          "MEMORY.md",
              "is neither read nor updated; add it to workspaceFiles only if everyone who can write"
                  + " to the agent may see it",
          "HEARTBEAT.md", "is not read; put its text in agents.defaults.heartbeat.prompt",
          "BOOT.md", "is not run at start-up",
          "memory", "is neither searched nor updated",
          "skills", "is not loaded; put the instructions in AGENTS.md");

  private final Mapping root;
  private final Path directory;
  private final Environment environment;
  private final List<ConfigFinding> findings = new ArrayList<>();

  private OpenClawFeatures(Mapping root, Path directory, Environment environment) {
    this.root = root;
    this.directory = directory;
    this.environment = environment;
  }

  /**
   * Lists the lost features of a configuration, which need not be valid.
   *
   * @param root the document before {@link OpenClawKeyAliases} translates it
   */
  static List<ConfigFinding> listLostFeatures(Path file, Mapping root, Environment environment) {
    var features = new OpenClawFeatures(root, requireNonNull(file.getParent()), environment);
    features.checkMcpServers();
    features.checkShellEnvironment();
    boolean isOpenClawFile = OpenClawDefaults.isOpenClawFile(file, root);
    features.checkWhatsApp(isOpenClawFile);
    features.checkWorkspaces(isOpenClawFile);
    return features.findings;
  }

  private void checkMcpServers() {
    if (root.get("mcp", "servers") instanceof Mapping servers) {
      for (String name : servers.fields().keySet()) {
        if (servers.get(name, "url") instanceof Scalar url
            && url.text().matches("[^?#]*/sse/?([?#].*)?")
            && !servers.getText(name, "enabled").equals("false")) {
          addFinding(
              url,
              "mcp.servers." + name + ".url",
              "the SSE transport, which this URL appears to serve; use the server's streamable HTTP"
                  + " URL, which usually ends in /mcp");
        }
      }
    }
  }

  private void checkShellEnvironment() {
    if (root.get("env", "shellEnv", "enabled") instanceof Scalar enabled
        && enabled.text().equals("true")) {
      addFinding(
          enabled,
          "env.shellEnv",
          "variables from the login shell; export them, or put them in a .env file");
    }
  }

  /** OpenClaw's section configures a linked device, whereas Laneway's configures the Cloud API. */
  private void checkWhatsApp(boolean isOpenClawFile) {
    if (isOpenClawFile
        && root.get("channels", "whatsapp") instanceof Mapping section
        && !section.getText("enabled").equals("false")
        && section.get("phoneNumberId") == null) {
      addFinding(
          section,
          "channels.whatsapp",
          "the linked device, because this section configures Meta's Cloud API; rename it to"
              + " whatsappWeb, and link the device again");
    }
  }

  private void checkWorkspaces(boolean isOpenClawFile) {
    Mapping defaults =
        root.get("agents", "defaults") instanceof Mapping section
            ? section
            : Mapping.empty(root.location());
    checkWorkspace("agents.defaults", defaults, defaults);
    if (root.get("agents", "list") instanceof Sequence list) {
      for (int i = 0; i < list.items().size(); i++) {
        if (list.items().get(i) instanceof Mapping agent) {
          checkWorkspace("agents.list[" + i + "]", agent, defaults);
        }
      }
    }
    Path defaultWorkspace = directory.resolve("workspace");
    if (isOpenClawFile && defaults.get("workspace") == null) {
      String message = "is not read until this key is set to its directory";
      for (String name : AgentConfig.DEFAULT_WORKSPACE_FILES) {
        checkFile(defaults, "agents.defaults.workspace", defaultWorkspace.resolve(name), message);
      }
      checkUnreadFiles(defaults, "agents.defaults.workspace", defaultWorkspace, List.of());
    }
  }

  private void checkWorkspace(String path, Mapping agent, Mapping defaults) {
    if (!(agent.get("workspace") instanceof Scalar workspace)) {
      return;
    }
    ConfigNode names =
        agent.get("workspaceFiles") != null
            ? agent.get("workspaceFiles")
            : defaults.get("workspaceFiles");
    List<String> readNames =
        (names instanceof Sequence list ? list.items().stream() : Stream.ofNullable(names))
            .map(name -> name instanceof Scalar scalar ? scalar.text() : "")
            .toList();
    try {
      checkUnreadFiles(
          workspace,
          path + ".workspace",
          ConfigFileReader.resolvePath(directory, environment.expand(workspace.text())),
          readNames);
    } catch (IllegalArgumentException _) {
      // The binder reports an invalid path or an unset variable.
    }
  }

  private void checkUnreadFiles(
      ConfigNode node, String key, Path workspace, List<String> readNames) {
    new TreeMap<>(WORKSPACE_FILE_MESSAGES)
        .forEach((name, message) -> {
          if (!readNames.contains(name)) {
            checkFile(node, key, workspace.resolve(name), message);
          }
        });
  }

  private void checkFile(ConfigNode node, String key, Path file, String message) {
    if (Files.exists(file)) {
      addFinding(node, key, file + " " + message);
    }
  }

  private void addFinding(ConfigNode node, String key, String message) {
    findings.add(ConfigFinding.of(ConfigFinding.Kind.LOST_FEATURE, node, key, message));
  }
}
