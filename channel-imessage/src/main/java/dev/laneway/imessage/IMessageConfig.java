package dev.laneway.imessage;

import dev.laneway.plugin.config.Setting;
import dev.laneway.support.process.Command;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The iMessage-specific keys of {@code channels.imessage}. */
public record IMessageConfig(
    @Setting(value = "The path or name of the imsg executable.", byDefault = "imsg") String cliPath,
    @Setting("The path of the Messages database; by default, the current user's.")
        @Nullable Path dbPath,
    @Setting(
            "The directories that attachments may be read from; by default,"
                + " ~/Library/Messages/Attachments.")
        List<Path> attachmentRoots) {
  public IMessageConfig {
    if (cliPath.isBlank()) {
      throw new IllegalArgumentException("cliPath must not be blank");
    }
  }

  Command createCommand() {
    String executable =
        cliPath.startsWith("~/")
            ? getHomeDirectory().resolve(cliPath.substring(2)).toString()
            : cliPath;
    return new Command(
        dbPath == null
            ? List.of(executable, "rpc")
            : List.of(executable, "rpc", "--db", dbPath.toAbsolutePath().toString()),
        Path.of("").toAbsolutePath(),
        Map.of("HOME", getHomeDirectory().toString()));
  }

  List<Path> resolveAttachmentRoots() {
    return attachmentRoots.isEmpty()
        ? List.of(getHomeDirectory().resolve("Library/Messages/Attachments"))
        : attachmentRoots;
  }

  private static Path getHomeDirectory() {
    return Path.of(System.getProperty("user.home"));
  }
}
