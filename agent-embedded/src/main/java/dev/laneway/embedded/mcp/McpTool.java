package dev.laneway.embedded.mcp;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.laneway.embedded.config.McpServerConfig;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.embedded.model.ModelTexts;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ApprovalPolicy;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.text.Globs;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adapts one tool of an MCP server to the {@link Tool} interface.
 *
 * @param name the server's name for the tool
 * @param destructive true if the server lists it with an explicit {@code destructiveHint: true}
 */
record McpTool(McpServerSupervisor server, String name, Spec spec, boolean destructive)
    implements Tool {
  private static final Logger log = LoggerFactory.getLogger(McpTool.class);
  private static final int MAX_DESCRIPTION_LENGTH = 4000;

  /**
   * Returns the tools of {@code listing} that pass the server's {@code toolFilter}. The first one's
   * description includes the server's instructions.
   */
  static List<McpTool> createTools(McpServerSupervisor server, McpConnection.ToolListing listing) {
    McpServerConfig.ToolFilter filter = server.getConfig().toolFilter();
    List<McpTool> tools = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (McpSchema.Tool listed : listing.tools()) {
      var tool =
          new McpTool(
              server,
              listed.name(),
              createSpec(server, listed, tools.isEmpty() ? listing.instructions() : ""),
              listed.annotations() != null
                  && Boolean.TRUE.equals(listed.annotations().destructiveHint()));
      if ((filter.include().isEmpty() || tool.matchesAnyGlob(filter.include()))
          && !tool.matchesAnyGlob(filter.exclude())
          && names.add(tool.name)) {
        tools.add(tool);
      }
    }
    return List.copyOf(tools);
  }

  private static Spec createSpec(
      McpServerSupervisor server, McpSchema.Tool tool, String instructions) {
    String description =
        ModelTexts.truncateMiddle(
            requireNonNullElse(tool.description(), tool.name()), MAX_DESCRIPTION_LENGTH);
    if (!instructions.isBlank()) {
      description +=
          "\n\nInstructions for all tools of the server %s:\n%s"
              .formatted(
                  server.getName(),
                  ModelTexts.truncateMiddle(instructions, MAX_DESCRIPTION_LENGTH));
    }
    return new Spec(
        ModelTexts.sanitizeToolName(server.getName() + "__" + tool.name()),
        description,
        ModelJson.MAPPER.valueToTree(tool.inputSchema()).toString(),
        server.getConfig().ownersOnly());
  }

  /**
   * Appends a number to names that sanitization made equal, such as those of {@code a.b} and {@code
   * a_b}. A tool whose name needed no sanitization keeps it.
   */
  static List<Tool> assignUniqueNames(List<McpTool> tools) {
    Map<String, McpTool> toolsByName = new HashMap<>();
    tools.forEach(tool ->
        toolsByName.merge(
            tool.spec.name(),
            tool,
            (first, second) -> !first.hasExactName() && second.hasExactName() ? second : first));
    List<Tool> uniqueTools = new ArrayList<>();
    for (McpTool tool : tools) {
      String uniqueName = tool.spec.name();
      for (int number = 2;
          !toolsByName.computeIfAbsent(uniqueName, _ -> tool).equals(tool);
          number++) {
        uniqueName = ModelTexts.sanitizeToolName(tool.spec.name() + "_" + number);
      }
      uniqueTools.add(uniqueName.equals(tool.spec.name()) ? tool : tool.withSpecName(uniqueName));
    }
    return uniqueTools;
  }

  private boolean hasExactName() {
    return spec.name().equals(server.getName() + "__" + name);
  }

  private McpTool withSpecName(String specName) {
    return new McpTool(
        server,
        name,
        new Spec(specName, spec.description(), spec.parameters(), spec.ownersOnly()),
        destructive);
  }

  /** A pattern may match either the server's name for the tool or the prefixed name. */
  private boolean matchesAnyGlob(List<String> globs) {
    return globs.stream()
        .anyMatch(glob -> Globs.matchesGlob(glob, name) || Globs.matchesGlob(glob, spec.name()));
  }

  @Override
  public Spec getSpec() {
    return spec;
  }

  @Override
  public ApprovalPolicy getApprovalPolicy() {
    return switch (server.getConfig().approval()) {
      case DESTRUCTIVE ->
          destructive ? ApprovalPolicy.UNLESS_OWNER_IN_PRIVATE : ApprovalPolicy.NEVER;
      case ALWAYS -> ApprovalPolicy.ALWAYS;
      case NEVER -> ApprovalPolicy.NEVER;
    };
  }

  @Override
  public Output call(String arguments, AgentRun run) throws InterruptedException {
    Map<String, Object> parsedArguments =
        ModelJson.MAPPER.convertValue(
            ModelJson.parseObject(arguments).orElseThrow(),
            new TypeReference<Map<String, Object>>() {});
    try {
      try {
        return callServer(parsedArguments, run);
      } catch (RequestNotExecutedException e) {
        if (!e.isSessionExpired()) {
          throw e;
        }
        return callServer(parsedArguments, run);
      }
    } catch (TimeoutException e) {
      return Output.failure("The tool " + e.getMessage() + ", and may have done part of its work.");
    } catch (McpConnection.McpErrorException e) {
      return Output.failure(String.valueOf(e.getMessage()));
    } catch (IOException e) {
      // The exception may contain the server's standard error, so it is only logged.
      log.warn("Tool {} failed: {}", spec.name(), e.getMessage());
      return Output.failure(
          e instanceof RequestNotExecutedException
              ? "The tool did not run: its server is unreachable or rejected the request."
              : "The tool's server failed, so the outcome of this call is unknown.");
    }
  }

  private Output callServer(Map<String, Object> arguments, AgentRun run)
      throws IOException, TimeoutException, InterruptedException {
    Optional<McpConnection> connection = server.awaitConnection();
    if (connection.isEmpty()) {
      return Output.failure("The tool did not run: its server is down.");
    }
    Requester requester = run.getRequester();
    Map<String, Object> metadata = new HashMap<>();
    metadata.put("dev.laneway/requester", Map.of("id", requester.id(), "owner", requester.owner()));
    metadata.put("dev.laneway/sessionKey", run.getSessionKey());
    run.getTraceParent()
        .ifPresent(traceParent -> metadata.put(HttpTransport.TRACE_PARENT_KEY, traceParent));
    return McpResults.toOutput(
        connection
            .get()
            .callTool(
                name, arguments, metadata, () -> run.reportProgress(new RunActivity.Status())),
        server.getConfig().maxOutputChars());
  }
}
