package dev.laneway.app.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.config.binding.ConfigType;
import dev.laneway.config.binding.ConfigTypes;
import dev.laneway.config.binding.PropertyDescriptor;
import dev.laneway.config.binding.ValueType;
import dev.laneway.config.binding.ValueType.DurationType;
import dev.laneway.config.binding.ValueType.EnumType;
import dev.laneway.config.binding.ValueType.NumberType;
import dev.laneway.config.binding.ValueType.Simple;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.GroupConfig;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.runtime.config.AgentConfig;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.PluginsConfig;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Verifies that the key reference in docs/configuration.md matches the configuration records. */
final class ReferenceTest {
  private static final Path REFERENCE_FILE = Path.of("../docs/configuration.md");
  private static final String GENERATED_MARKER =
      "<!-- ReferenceTest writes all that follows. -->\n";

  private final StringBuilder text = new StringBuilder();

  @Test
  void reference_matchesDeclaredKeys(@TempDir Path directory) throws IOException {
    for (PropertyDescriptor section :
        new ConfigLoader(new ConfigFixture(directory).createInstallation())
            .describeConfig()
            .flattenProperties()) {
      if (section.name().equals("channels")
          && section.type() instanceof ConfigType.CustomType channels) {
        appendChannels(channels.description().get());
      } else if (section.name().equals("plugins")) {
        appendHeading("`plugins`");
        ConfigTypes.of(PluginsConfig.PluginSettings.class)
            .properties()
            .forEach(property -> appendRows(property, "plugins.entries.<id>."));
        appendRow("plugins.entries.<id>.config", "object", "", "The plugin's own keys.");
      } else {
        appendHeading("`" + section.name() + "`");
        appendRows(section, "");
      }
    }
    String page = Files.readString(REFERENCE_FILE);
    String expected = page.substring(0, page.indexOf(GENERATED_MARKER)) + GENERATED_MARKER + text;
    if (System.getenv("UPDATE_DOCS") != null) {
      Files.writeString(REFERENCE_FILE, expected);
    }

    assertThat(Files.readString(REFERENCE_FILE).lines())
        .as("the keys in %s; run this test with UPDATE_DOCS=1 to rewrite them", REFERENCE_FILE)
        .containsExactlyElementsOf(expected.lines().toList());
  }

  private void appendChannels(ConfigType.SectionType channels) {
    List<PropertyDescriptor> commonProperties = ConfigTypes.of(AccountConfig.class).properties();
    appendHeading("`channels`: every channel");
    commonProperties.forEach(property -> appendRows(property, "channels.<id>."));
    ConfigTypes.of(GroupConfig.class)
        .properties()
        .forEach(property -> appendRows(property, "<group>."));
    for (PropertyDescriptor channel : channels.properties()) {
      appendHeading("`channels." + channel.name() + "`");
      for (PropertyDescriptor property :
          ((ConfigType.SectionType) channel.type()).flattenProperties()) {
        if (property.type() instanceof ConfigType.MapType(ConfigType.SectionType inner)) {
          String path = property.name() + ".<name>";
          boolean isAccountsKey = property.name().equals("accounts");
          appendRow(path, isAccountsKey ? "account" : "group", "", property.description());
          inner.properties().stream()
              .filter(nested -> !isAccountsKey && !nested.hasFlag(PropertyDescriptor.Flag.INLINE))
              .forEach(nested ->
                  appendRow(
                      path + "." + nested.name() + ".<name>", "group", "", nested.description()));
        } else if (!commonProperties.contains(property)) {
          appendRows(property, "");
        }
      }
    }
  }

  private void appendHeading(String title) {
    text.append("\n### ")
        .append(title)
        .append("\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n");
  }

  private void appendRows(PropertyDescriptor property, String prefix) {
    appendRows(property, property.type(), prefix + property.name());
  }

  private void appendRows(PropertyDescriptor property, ConfigType configType, String path) {
    switch (configType) {
      case ConfigType.ScalarType(ValueType type) ->
          appendRow(path, describeType(type), formatDefault(property), property.description());
      case ConfigType.ListType(ConfigType.ScalarType(ValueType type), _) ->
          appendRow(
              path, "list: " + describeType(type), formatDefault(property), property.description());
      case ConfigType.ListType list -> appendRows(property, list.elementType(), path + "[]");
      case ConfigType.MapType map -> appendRows(property, map.valueType(), path + ".<name>");
      case ConfigType.SectionType section -> {
        if (section.findShorthandProperty().isPresent()) {
          appendRow(
              path,
              "its `" + section.findShorthandProperty().get().name() + "`, or an object",
              "",
              property.description());
        }
        section.flattenProperties().stream()
            .filter(inner ->
                !path.equals("agents.list[]")
                    || !Stream.of(AgentConfig.class.getRecordComponents())
                        .map(RecordComponent::getName)
                        .toList()
                        .contains(inner.name()))
            .forEach(inner -> appendRows(inner, path + "."));
      }
      case ConfigType.CustomType custom -> appendRows(property, custom.description().get(), path);
    }
  }

  private void appendRow(String path, String value, String defaultValue, String description) {
    String escaped =
        description
            .replace("|", "\\|")
            .replaceAll("(?<!`)([\\w/]*<\\w+>[\\w/]*|\"\\*\")(?![\\w/]*`)", "`$1`");
    text.append("| `%s` | %s | %s | %s |\n".formatted(path, value, defaultValue, escaped));
  }

  private static String formatDefault(PropertyDescriptor property) {
    return Stream.of(
            property.environmentVariable().isEmpty()
                ? ""
                : "`$" + property.environmentVariable() + "`",
            property.defaultValue().isEmpty() ? "" : "`" + property.defaultValue() + "`",
            property.isRequired() && property.environmentVariable().isEmpty() ? "required" : "")
        .filter(part -> !part.isEmpty())
        .collect(joining(", else "));
  }

  private static String describeType(ValueType type) {
    return switch (type) {
      case EnumType enumType -> enumType.listNames().stream().collect(joining("`, `", "`", "`"));
      case NumberType number -> number.describeExpected().replaceFirst("^an? ", "");
      case DurationType durationType -> "duration (" + durationType.unit() + ")";
      case Simple simple -> simple == Simple.BOOLEAN ? "boolean" : EnumNames.format(simple);
    };
  }
}
