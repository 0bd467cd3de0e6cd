package dev.laneway.runtime.agent;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.support.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Attaches a file to the model's answer. Only files inside the agent's workspace are allowed. */
final class SendFileTool implements Tool {
  static final int MAX_FILE_MB = 20;

  private static final int MAX_FILE_BYTES = MAX_FILE_MB << 20;

  private final Path workspace;
  private final Spec spec;

  SendFileTool(Path workspace, boolean ownersOnly) {
    this.workspace = workspace;
    this.spec =
        new Spec(
            "send_file",
            "Sends a file from your workspace to the chat, with your next answer.",
            """
            {"type":"object","required":["path"],"properties":{
              "path":{"type":"string","description":"The file's path within the workspace."}}}\
            """,
            ownersOnly);
  }

  @Override
  public Spec getSpec() {
    return spec;
  }

  @Override
  public Output call(String arguments, AgentRun run) throws InterruptedException {
    String path =
        Json.parseOrMissing(arguments.getBytes(StandardCharsets.UTF_8)).path("path").asText();
    // Missing files and paths outside the workspace return the same error, to avoid disclosing
    // which files exist.
    Output notFound = Output.failure("The workspace has no such file.");
    try {
      Path root = workspace.toRealPath();
      Path file = root.resolve(path).toRealPath();
      if (!file.startsWith(root) || !Files.isRegularFile(file)) {
        return notFound;
      }
      byte[] bytes;
      try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
        bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      }
      if (bytes.length == 0 || bytes.length > MAX_FILE_BYTES) {
        return Output.failure("The file is empty or larger than " + MAX_FILE_MB + " MB.");
      }
      String name = String.valueOf(file.getFileName());
      run.attachFile(
          new FileData(
              name,
              requireNonNullElse(
                  URLConnection.guessContentTypeFromName(name), "application/octet-stream"),
              bytes));
      return Output.of(name + " will go out with your answer.");
    } catch (IOException | InvalidPathException e) {
      return notFound;
    }
  }
}
