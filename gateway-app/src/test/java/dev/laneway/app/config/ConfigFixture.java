package dev.laneway.app.config;

import dev.laneway.config.source.ConfigException;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.config.Config;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.StateDirectory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An installation in a temporary directory. */
final class ConfigFixture {
  private final Path directory;
  private final Map<String, String> variables = new HashMap<>();

  ConfigFixture(Path directory) {
    this.directory = directory;
    variables.put("LANEWAY_STATE_DIR", directory.toString());
  }

  ConfigFixture setVariable(String name, String value) {
    variables.put(name, value);
    return this;
  }

  ConfigFixture writeFile(String name, String text) {
    StateDirectory.writePrivateFile(directory.resolve(name), text);
    return this;
  }

  Installation createInstallation() {
    return new Installation(variables, directory);
  }

  LoadedConfig load(String text) {
    return new ConfigLoader(writeFile("config.json5", text).createInstallation()).load();
  }

  Config loadConfig(String text) {
    return load(text).config();
  }

  /** Returns the error message for {@code text}, with file paths relative to the directory. */
  String loadErrorMessage(String text) {
    try {
      load(text);
    } catch (ConfigException e) {
      return e.getMessage().replace(directory + "/", "");
    }
    throw new AssertionError("no error in " + text);
  }

  List<ChannelAccount<?>> loadAccounts(String channel, String text) {
    return loadConfig(text).channels().stream()
        .filter(account -> account.plugin().id().equals(channel))
        .toList();
  }
}
