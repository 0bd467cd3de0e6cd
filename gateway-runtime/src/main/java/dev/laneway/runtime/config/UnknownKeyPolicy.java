package dev.laneway.runtime.config;

import dev.laneway.config.binding.ConfigType;
import dev.laneway.config.binding.PropertyDescriptor;
import dev.laneway.config.binding.UnknownKey;
import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.ConfigNode.Scalar;
import dev.laneway.config.source.ConfigNode.Sequence;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Classifies an unknown key as an error if it could be an access restriction, and otherwise as a
 * warning.
 */
final class UnknownKeyPolicy {
  private static final String ACCESS_KEY_NAMES =
      "allow|allowFrom|groupAllowFrom|deny|denyFrom|blockFrom|users|roles|enabled|disabled"
          + "|policy|dmPolicy|groupPolicy|requireMention|groups|guilds|channels|topics|accounts";

  /** Matches access restrictions that use an OpenClaw-only key or an unsupported nesting level. */
  private static final Pattern ACCESS_KEY_PATH =
      Pattern.compile(
          "channels\\.[^.]+(\\.(dm|(accounts|groups|guilds|channels|topics)\\.[^.]+))*\\.(%s)"
                  .formatted(ACCESS_KEY_NAMES)
              + "|channels\\.(allowFrom|dmPolicy|groupPolicy)"
              + "|commands\\.allowFrom|session\\.sendPolicy|bindings\\[\\d+]\\.match\\..*");

  /** Matches OpenClaw's tool restrictions at nesting levels that Laneway does not support. */
  private static final Pattern TOOL_POLICY_PATH =
      Pattern.compile("(.*\\.)?(tools\\.(allow|deny|profile|byProvider)|toolsBySender)");

  private static final Set<String> UNRESTRICTED_VALUES = Set.of("*", "open");

  private final boolean hasMcpServers;

  UnknownKeyPolicy(boolean hasMcpServers) {
    this.hasMcpServers = hasMcpServers;
  }

  /**
   * Returns the errors for {@code key}, of which there are none unless ignoring it could widen
   * access.
   */
  List<ConfigDiagnostic> listErrors(UnknownKey key) {
    Optional<PropertyDescriptor> closestMatch =
        OpenClawKeyCatalog.classifyKey(key).isPresent()
            ? Optional.empty()
            : key.findClosestProperty();
    if (closestMatch.isPresent() && affectsAccess(key, closestMatch.get())) {
      return List.of(
          new ConfigDiagnostic(
              key.value().location(),
              key.path(),
              "unknown key, and ignoring it could widen access; did you mean %s?"
                  .formatted(closestMatch.get().name())));
    }
    return listIgnoredRestrictions(key.path(), key.value(), key.path().matches("channels\\.[^.]+"));
  }

  /**
   * Classifies an ignored key. One that is not OpenClaw's gets a spelling suggestion if there is
   * one.
   */
  static ConfigFinding createFinding(UnknownKey key) {
    String hint =
        key.findClosestProperty()
            .map(candidate -> "; did you mean " + candidate.name() + "?")
            .orElse("");
    return OpenClawKeyCatalog.classifyKey(key)
        .orElseGet(() ->
            ConfigFinding.of(
                ConfigFinding.Kind.UNKNOWN_KEY,
                key.value(),
                key.path(),
                "unknown key, ignored" + hint));
  }

  private static boolean affectsAccess(UnknownKey key, PropertyDescriptor intendedProperty) {
    String parent = key.path().substring(0, key.path().length() - key.name().length());
    return intendedProperty.hasFlag(PropertyDescriptor.Flag.GUARD)
        || ACCESS_KEY_PATH.matcher(parent + intendedProperty.name()).matches()
        || containsGuard(intendedProperty.type(), key.value());
  }

  /** Returns true if the misspelled section {@code value} contains a key that restricts access. */
  private static boolean containsGuard(ConfigType intendedType, ConfigNode value) {
    if (intendedType instanceof ConfigType.SectionType section && value instanceof Mapping fields) {
      return section.flattenProperties().stream()
          .anyMatch(key -> {
            ConfigNode child = fields.get(key.name());
            return child != null
                && (key.hasFlag(PropertyDescriptor.Flag.GUARD) || containsGuard(key.type(), child));
          });
    }
    // A channel can start from an environment variable, without the rules of a misspelled section.
    return intendedType instanceof ConfigType.CustomType;
  }

  private List<ConfigDiagnostic> listIgnoredRestrictions(
      String path, ConfigNode value, boolean isChannelSection) {
    if (isRestriction(path, value)) {
      return List.of(
          new ConfigDiagnostic(
              value.location(),
              path,
              "Laneway does not apply this restriction here, and ignoring it could widen access;"
                  + " remove it, or see docs/configuration.md for the key that replaces it"));
    }
    if (value instanceof Mapping(Map<String, ConfigNode> fields, _) && !isChannelSection) {
      return fields.entrySet().stream()
          .flatMap(field ->
              listIgnoredRestrictions(path + "." + field.getKey(), field.getValue(), false)
                  .stream())
          .toList();
    }
    return List.of();
  }

  private boolean isRestriction(String path, ConfigNode value) {
    String text =
        value instanceof Scalar(String scalarText, _, _) ? scalarText.toLowerCase(Locale.ROOT) : "";
    if (path.equals("channels.defaults")) {
      return value instanceof Mapping defaults
          && defaults.getText("groupPolicy").equals("disabled");
    }
    if (path.endsWith("sandbox.mode")) {
      return hasMcpServers && !text.equals("off");
    }
    if (TOOL_POLICY_PATH.matcher(path).matches()) {
      // In a deny list, "*" is a restriction.
      return path.endsWith("deny")
          ? !(value instanceof Sequence(List<ConfigNode> denied, _) && denied.isEmpty())
          : !text.equals("full") && !isUnrestricted(value);
    }
    boolean isEnabled = text.equals("true") && path.matches(".*\\.(enabled|allow)");
    return ACCESS_KEY_PATH.matcher(path).matches() && !isEnabled && !isUnrestricted(value);
  }

  private static boolean isUnrestricted(ConfigNode value) {
    return switch (value) {
      case Scalar(String text, _, _) -> UNRESTRICTED_VALUES.contains(text);
      case Sequence(List<ConfigNode> items, _) ->
          items.stream().allMatch(UnknownKeyPolicy::isUnrestricted);
      case Mapping(Map<String, ConfigNode> fields, _) -> fields.isEmpty();
    };
  }
}
