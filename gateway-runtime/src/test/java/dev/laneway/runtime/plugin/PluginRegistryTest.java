package dev.laneway.runtime.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import dev.laneway.plugin.spi.ChatCommand;
import dev.laneway.plugin.spi.Plugin;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class PluginRegistryTest {
  @TempDir Path directory;

  public static final class DiceRollPlugin implements Plugin {
    @Override
    public List<ChatCommand> getCommands() {
      return List.of(ChatCommand.of("dice", "", "Roll", _ -> "4"));
    }
  }

  public static final class HangingPlugin implements Plugin {
    public HangingPlugin() throws InterruptedException {
      new CountDownLatch(1).await();
    }
  }

  public static final class MissingLibraryPlugin implements Plugin {
    @Override
    public String getId() {
      return Ascii.toLowerCase("A");
    }
  }

  public static final class BuiltInCommandPlugin implements Plugin {
    @Override
    public List<ChatCommand> getCommands() {
      return List.of(ChatCommand.of("stop", "", "Stop", _ -> ""));
    }
  }

  public static final class ValidPlugin implements Plugin {}

  @Test
  void load_invalidJars_rejectsEachWithItsReasonAndLoadsOthers() throws IOException {
    writeJar("1.jar", DiceRollPlugin.class);
    writeJar("2.jar", DiceRollPlugin.class, ValidPlugin.class);
    writeJar("3.jar", MissingLibraryPlugin.class);
    writeJar("4.jar", BuiltInCommandPlugin.class);
    writeJar("5.jar");
    Files.writeString(directory.resolve("6.jar"), "text");

    PluginRegistry registry = PluginRegistry.load(directory, directory, List.of());

    assertThat(registry.getPlugins())
        .filteredOn(plugin -> !plugin.isBundled())
        .singleElement()
        .satisfies(plugin -> {
          assertThat(plugin.id()).isEqualTo("dice-roll");
          assertThat(plugin.plugin().getClass().getClassLoader())
              .isInstanceOf(PluginClassLoader.class);
        });
    assertThat(registry.getRejectedJars())
        .extracting(PluginRegistry.RejectedJar::reason)
        .satisfiesExactly(
            reason -> assertThat(reason).contains("plugin id dice-roll is already used", "1.jar"),
            reason -> assertThat(reason).contains("needs the class com.google.common.base.Ascii"),
            reason -> assertThat(reason).isEqualTo("the command /stop is built in"),
            reason -> assertThat(reason).contains("no provider in META-INF/services"),
            reason -> assertThat(reason).contains("not a readable jar"));
    assertThat(registry.getRejectedJars())
        .allMatch(PluginRegistry.RejectedJar::mayProvideInterceptors);
  }

  @Test
  void load_hangingConstructor_rejectsJar() throws IOException {
    writeJar("1.jar", HangingPlugin.class);

    assertThat(
            PluginRegistry.load(directory, directory, List.of(), Duration.ofMillis(100))
                .getLoadErrors())
        .singleElement()
        .asString()
        .contains("1.jar", "timed out after 100ms");
  }

  private void writeJar(String name, Class<?>... providers) throws IOException {
    try (var output = new JarOutputStream(Files.newOutputStream(directory.resolve(name)))) {
      output.putNextEntry(new JarEntry("META-INF/services/" + Plugin.class.getName()));
      output.write(Stream.of(providers).map(Class::getName).collect(joining("\n")).getBytes(UTF_8));
      for (Class<?> type : providers) {
        String entryName = type.getName().replace('.', '/') + ".class";
        output.putNextEntry(new JarEntry(entryName));
        try (InputStream bytes = type.getResourceAsStream("/" + entryName)) {
          bytes.transferTo(output);
        }
      }
    }
  }
}
