package dev.laneway.config.binding;

import dev.laneway.config.source.ConfigFileReader;
import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.Environment;
import dev.laneway.config.source.Json5Parser;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Resolves a secret reference of the form {@code {source, provider, id}}. */
public final class SecretResolver {
  private final Environment environment;
  private final Path baseDirectory;
  private final Mapping root;
  private final Consumer<Path> onRead;

  /**
   * Creates a resolver.
   *
   * @param root the root node, whose {@code secrets.providers} entries name secret files
   * @param onRead called with each file before it is read
   */
  public SecretResolver(
      Environment environment, Path baseDirectory, Mapping root, Consumer<Path> onRead) {
    this.environment = environment;
    this.baseDirectory = baseDirectory;
    this.root = root;
    this.onRead = onRead;
  }

  String resolve(Mapping reference) {
    String id = environment.expand(reference.getText("id"));
    return switch (reference.getText("source").toLowerCase(Locale.ROOT)) {
      case "env" -> environment.require(id);
      case "file" -> readFileSecret(reference.getText("provider"), id);
      default ->
          throw new IllegalArgumentException(
              "expected text, {source: \"env\", id: \"NAME\"} or {source: \"file\", id: \"path\"}");
    };
  }

  private String readFileSecret(String providerName, String id) {
    if (providerName.isEmpty()) {
      return readNonBlankText(resolveFile(id));
    }
    if (!(root.get("secrets", "providers", providerName) instanceof Mapping provider)) {
      throw new IllegalArgumentException("secrets.providers has no entry " + providerName);
    }
    Path file = resolveFile(environment.expand(provider.getText("path")));
    if (!id.startsWith("/")) {
      return readNonBlankText(file);
    }
    String[] pointer =
        Stream.of(id.substring(1).split("/", -1))
            .map(token -> token.replace("~1", "/").replace("~0", "~"))
            .toArray(String[]::new);
    if (Json5Parser.read(file) instanceof Mapping json
        && json.get(pointer) instanceof ConfigNode.Scalar scalar) {
      return scalar.text();
    }
    throw new IllegalArgumentException(file + " has no text at " + id);
  }

  private Path resolveFile(String path) {
    Path file = ConfigFileReader.resolvePath(baseDirectory, path);
    onRead.accept(file);
    return file;
  }

  private static String readNonBlankText(Path file) {
    String text = ConfigFileReader.readText(file);
    if (text.isBlank()) {
      throw new IllegalArgumentException(file + " is empty");
    }
    return text;
  }
}
