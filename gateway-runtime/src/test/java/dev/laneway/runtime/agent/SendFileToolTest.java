package dev.laneway.runtime.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.support.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.ArgumentCaptor;

final class SendFileToolTest {
  private final AgentRun run = mock(AgentRun.class);
  @TempDir Path tempDirectory;
  private Path workspace;

  @BeforeEach
  void createFiles() throws IOException {
    workspace = Files.createDirectory(tempDirectory.resolve("work"));
    Files.writeString(
        Files.createDirectory(workspace.resolve("out")).resolve("chart.png"), "inside");
    Path outsideFile =
        Files.writeString(
            Files.createDirectory(tempDirectory.resolve("work-private")).resolve("notes"),
            "outside");
    Files.createSymbolicLink(workspace.resolve("link"), outsideFile);
    Files.createSymbolicLink(workspace.resolve("directory-link"), outsideFile.getParent());
  }

  private Tool.Output sendFile(String path) throws InterruptedException {
    return new SendFileTool(workspace, true)
        .call(Json.MAPPER.createObjectNode().put("path", path).toString(), run);
  }

  @Test
  void call_workspaceFile_attachesFile() throws Exception {
    assertThat(sendFile("out/../out/chart.png").error()).isFalse();
    var file = ArgumentCaptor.forClass(FileData.class);
    verify(run).attachFile(file.capture());
    assertThat(file.getValue().mediaType()).isEqualTo("image/png");
    assertThat(file.getValue().bytes()).asString().isEqualTo("inside");
  }

  @Test
  void call_invalidOrOutsidePath_returnsNotFound() throws Exception {
    for (String path :
        List.of(
            "../work-private/notes",
            tempDirectory.resolve("work-private/notes").toString(),
            "link",
            "directory-link/notes",
            "out",
            "",
            "missing",
            "a\0b")) {
      assertThat(sendFile(path))
          .as(path)
          .isEqualTo(Tool.Output.failure("The workspace has no such file."));
    }
    verifyNoInteractions(run);
  }

  @Test
  void call_oversizedFile_returnsError() throws Exception {
    try (var file = new RandomAccessFile(workspace.resolve("big").toFile(), "rw")) {
      file.setLength((SendFileTool.MAX_FILE_MB << 20) + 1);
    }
    assertThat(sendFile("big").text()).contains("larger than 20 MB");
    verifyNoInteractions(run);
  }
}
