package dev.laneway.runtime.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.laneway.plugin.Registration;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

final class PluginClassLoaderTest {
  @Test
  void loadClass_shadedCopies_prefersThemExceptForApiTypes(@TempDir Path directory)
      throws Exception {
    Path jar = directory.resolve("plugin.jar");
    writeJar(jar, List.of(Ascii.class, Registration.class, Logger.class));

    try (var loader = new PluginClassLoader(jar.toUri().toURL(), getClass().getClassLoader())) {
      assertThat(loader.loadClass(Ascii.class.getName()).getClassLoader()).isSameAs(loader);
      assertThat(loader.loadClass(Registration.class.getName())).isSameAs(Registration.class);
      assertThat(loader.loadClass(Logger.class.getName())).isSameAs(Logger.class);
      for (Class<?> hidden : List.of(Strings.class, PluginRegistry.class)) {
        assertThatThrownBy(() -> loader.loadClass(hidden.getName()))
            .isInstanceOf(ClassNotFoundException.class);
      }
      assertThat(loader.getResource("META-INF/services/dev.laneway.plugin.spi.Plugin")).isNull();
    }
  }

  private static void writeJar(Path jar, List<Class<?>> classes) throws IOException {
    try (var output = new JarOutputStream(Files.newOutputStream(jar))) {
      for (Class<?> type : classes) {
        String entryName = type.getName().replace('.', '/') + ".class";
        output.putNextEntry(new JarEntry(entryName));
        try (InputStream bytes = type.getResourceAsStream("/" + entryName)) {
          bytes.transferTo(output);
        }
      }
    }
  }
}
