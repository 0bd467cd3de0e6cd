package dev.laneway.config.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.Environment;
import dev.laneway.config.source.IncludeResolver;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ConfigBinderTest {
  enum Strategy {
    ROUND_ROBIN,
    RANDOM
  }

  record Server(
      @Setting(value = "The host.", shorthand = true) String host,
      @Setting(value = "The port.", byDefault = "80", env = "PORT", min = 1, max = 65535)
          int port) {
    Server {
      if (host.isBlank()) {
        throw new IllegalArgumentException("host is blank");
      }
    }
  }

  record Pool(
      @Setting("The servers.") List<Server> servers,
      @Setting(value = "The strategy.", byDefault = "random") Strategy strategy,
      @Setting(value = "The timeout.", byDefault = "30") Duration timeoutSeconds,
      @Setting("The token.") @Nullable Secret token) {}

  @TempDir Path directory;
  private final Map<String, String> variables = new HashMap<>();
  private ConfigBinder binder;

  @Test
  void bind_emptyObject_appliesDefaults() throws IOException {
    assertThat(bind("{}"))
        .isEqualTo(new Pool(List.of(), Strategy.RANDOM, Duration.ofSeconds(30), null));
  }

  @Test
  void bind_shorthandAndLenientSpellings_bindsCanonicalValues() throws IOException {
    var servers = List.of(new Server("a", 80));

    assertThat(bind("{servers: 'a', strategy: 'Round_Robin', timeoutSeconds: '2m'}"))
        .isEqualTo(new Pool(servers, Strategy.ROUND_ROBIN, Duration.ofMinutes(2), null));
  }

  @Test
  void bind_environmentVariable_overridesDefaultButNotFile() throws IOException {
    variables.put("PORT", "81");

    assertThat(bind("{servers: ['a', {host: 'b', port: 82}]}").servers())
        .containsExactly(new Server("a", 81), new Server("b", 82));
  }

  @Test
  void bind_multipleErrors_reportsEachWithPathAndLine() throws IOException {
    assertThat(bind("{servers: [\n{host: 'a', port: 0},\n{},\n' ']}")).isNull();

    assertThat(binder.getErrors())
        .extracting(
            error -> error.origin().line(), ConfigDiagnostic::key, ConfigDiagnostic::message)
        .containsExactly(
            tuple(2, "servers[0].port", "expected an integer from 1 up to 65535, not \"0\""),
            tuple(3, "servers[1].host", "is missing; set it. The host."),
            tuple(4, "servers[2]", "host is blank"));
  }

  @Test
  void bind_unknownKeys_suggestsOnlyCloseNames() throws IOException {
    bind("{stratgy: 'random', colour: 1}");

    assertThat(binder.getUnknownKeys())
        .extracting(
            UnknownKey::path, key -> key.findClosestProperty().map(PropertyDescriptor::name))
        .containsExactly(
            tuple("stratgy", Optional.of("strategy")), tuple("colour", Optional.empty()));
  }

  @Test
  void bind_secretFileReference_masksEffectiveValue() throws IOException {
    Files.writeString(directory.resolve("token"), "secret-value\r\n");

    assertThat(bind("{token: {source: 'file', id: 'token'}}").token().value())
        .isEqualTo("secret-value");
    assertThat(binder.getSecrets()).containsExactly("secret-value");
    assertThat(binder.getEffectiveValues())
        .extracting(EffectiveValue::key, EffectiveValue::value)
        .contains(tuple("token", "***"));
  }

  @Test
  void jsonSchema_describesBoundsAndEnumNames() {
    var schema = new ObjectMapper().valueToTree(JsonSchema.of(ConfigTypes.of(Pool.class)));

    assertThat(schema.at("/properties/strategy/anyOf/0/enum"))
        .hasToString("[\"round-robin\",\"random\"]");
    assertThat(
            schema.at("/properties/servers/items/anyOf/0/properties/port/anyOf/0/maximum").asInt())
        .isEqualTo(65535);
  }

  private Pool bind(String text) throws IOException {
    Mapping root =
        IncludeResolver.read(Files.writeString(directory.resolve("config.json5"), text), _ -> {});
    var environment = new Environment(variables);
    var secretResolver = new SecretResolver(environment, directory, root, _ -> {});
    binder =
        new ConfigBinder(
            environment, directory, secretResolver, (_, _) -> Optional.empty(), Set.of());
    return (Pool) binder.bind(ConfigTypes.of(Pool.class), root, ConfigBinder.KeyPath.ROOT);
  }
}
