package dev.laneway.runtime.config;

import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.ConfigNode.Scalar;
import dev.laneway.config.source.ConfigNode.Sequence;
import dev.laneway.config.source.SourceLocation;
import dev.laneway.pipeline.api.settings.QueueAliases;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Translates OpenClaw's legacy and alternative keys and values to the declared ones. */
final class OpenClawKeyAliases {
  private static final Map<String, String> STREAMING_ALIASES =
      Map.of(
          "true", "partial",
          "false", "off",
          "progress", "partial",
          "replace", "partial",
          "append", "partial",
          "status_final", "partial");

  private OpenClawKeyAliases() {}

  static Mapping translate(Mapping original) {
    Mapping root = original.without("$schema");
    root = rewrite(root, "env", OpenClawKeyAliases::translateEnv);
    root = rewrite(root, "channels.*", OpenClawKeyAliases::translateAccount);
    root = rewrite(root, "channels.*.accounts.*", OpenClawKeyAliases::translateAccount);
    root =
        rewrite(
            root,
            "bindings.*.match.peer",
            peer -> replaceValue(peer, "kind", Map.of("dm", "direct")));
    root = rewrite(root, "models.providers.*", OpenClawKeyAliases::translateProvider);
    return root;
  }

  private static Mapping translateEnv(Mapping env) {
    var variables = new LinkedHashMap<>(env.without("vars").without("shellEnv").fields());
    if (env.get("vars") instanceof Mapping vars) {
      variables.putAll(vars.fields());
    }
    return new Mapping(variables, env.location());
  }

  /** Maps {@code ollama} to the Chat Completions API of the same server. */
  private static Mapping translateProvider(Mapping original) {
    Mapping provider = original;
    if (provider.getText("api").equals("ollama")
        && provider.get("baseUrl") instanceof Scalar(String url, SourceLocation origin, _)) {
      provider = provider.with("baseUrl", new Scalar(url.replaceFirst("(/v1)?/*$", "/v1"), origin));
    }
    return replaceValue(provider, "api", Map.of("ollama", "openai-completions"));
  }

  private static Mapping translateAccount(Mapping original) {
    Mapping account = original;
    if (account.get("dm") instanceof Mapping dm) {
      account = putIfAbsent(account, "dmPolicy", dm.get("policy"));
      account = putIfAbsent(account, "allowFrom", dm.get("allowFrom"));
      Mapping remainingFields = dm.without("policy").without("allowFrom");
      if (dm.getText("enabled").equalsIgnoreCase("false")) {
        account = account.with("dmPolicy", new Scalar("disabled", dm.location()));
        remainingFields = remainingFields.without("enabled");
      }
      account =
          remainingFields.fields().isEmpty()
              ? account.without("dm")
              : account.with("dm", remainingFields);
    }
    if (account.get("streaming") instanceof Mapping streaming) {
      account = putIfAbsent(account.without("streaming"), "streaming", streaming.get("mode"));
    }
    account = putIfAbsent(account, "streaming", account.get("streamMode")).without("streamMode");
    account = replaceValue(account, "streaming", STREAMING_ALIASES);
    account = replaceValue(account, "replyToMode", Map.of("batched", "first"));
    if (account.get("tokenFile") instanceof Scalar path) {
      var reference =
          Map.<String, ConfigNode>of("source", new Scalar("file", path.location()), "id", path);
      account =
          account.without("tokenFile").with("botToken", new Mapping(reference, path.location()));
    }
    for (String groupsPath : List.of("channels.*", "guilds.*.channels.*")) {
      account = rewrite(account, groupsPath, OpenClawKeyAliases::translateGroup);
    }
    return account;
  }

  private static Mapping translateGroup(Mapping group) {
    return group.get("enabled") == null
        ? putIfAbsent(group, "enabled", group.get("allow")).without("allow")
        : group;
  }

  /**
   * Sets {@code key} to {@code aliasValue}, unless the key is set or {@code aliasValue} is null.
   */
  private static Mapping putIfAbsent(Mapping section, String key, @Nullable ConfigNode aliasValue) {
    return aliasValue == null || section.get(key) != null ? section : section.with(key, aliasValue);
  }

  private static Mapping replaceValue(
      Mapping section, String key, Map<String, String> replacements) {
    if (section.get(key) instanceof Scalar(String text, SourceLocation origin, _)) {
      String renamed = replacements.getOrDefault(text.toLowerCase(Locale.ROOT), text);
      return section.with(key, new Scalar(renamed, origin));
    }
    return section;
  }

  /**
   * Applies {@code transform} to every object at the dotted {@code path}; {@code *} matches any key
   * or index.
   */
  private static Mapping rewrite(Mapping root, String path, UnaryOperator<Mapping> transform) {
    return (Mapping) rewrite(root, List.of(path.split("\\.", -1)), transform);
  }

  private static ConfigNode rewrite(
      ConfigNode node, List<String> path, UnaryOperator<Mapping> transform) {
    if (path.isEmpty()) {
      return node instanceof Mapping fields ? transform.apply(fields) : node;
    }
    String segment = path.getFirst();
    List<String> remainingPath = path.subList(1, path.size());
    return switch (node) {
      case Scalar text -> text;
      case Sequence(var items, var origin) ->
          new Sequence(
              items.stream().map(item -> rewrite(item, remainingPath, transform)).toList(), origin);
      case Mapping(var fields, var origin) -> {
        var transformed = new LinkedHashMap<>(fields);
        transformed.replaceAll((key, value) ->
            segment.equals("*") || segment.equals(key)
                ? rewrite(value, remainingPath, transform)
                : value);
        yield new Mapping(transformed, origin);
      }
    };
  }

  /** Accepts the same aliases for queue settings as the {@code /queue} command. */
  static Optional<?> resolveEnumAlias(Class<?> enumType, String alias) {
    if (enumType == Mode.class) {
      return QueueAliases.parseMode(alias);
    }
    return enumType == DropPolicy.class ? QueueAliases.parseDropPolicy(alias) : Optional.empty();
  }
}
