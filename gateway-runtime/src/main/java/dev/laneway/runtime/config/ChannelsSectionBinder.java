package dev.laneway.runtime.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.laneway.config.binding.ConfigBinder;
import dev.laneway.config.binding.ConfigBinder.KeyPath;
import dev.laneway.config.binding.ConfigType;
import dev.laneway.config.binding.ConfigTypes;
import dev.laneway.config.binding.PropertyDescriptor;
import dev.laneway.config.binding.PropertyDescriptor.Flag;
import dev.laneway.config.binding.ValueType;
import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.Environment;
import dev.laneway.config.source.SourceLocation;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.GroupConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.RoomLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Binds the {@code channels} section. Each plugin's subsection contains the common keys, the group
 * chats, the plugin-specific keys, and {@code accounts.<name>}, which overrides any of them.
 */
final class ChannelsSectionBinder {
  private static final String ACCOUNTS_KEY = "accounts";
  private static final Pattern ACCOUNT_NAME = Pattern.compile("[A-Za-z0-9][\\w-]{0,63}");
  private static final ConfigType BOOLEAN_TYPE =
      new ConfigType.ScalarType(ValueType.Simple.BOOLEAN);

  private final Map<String, ChannelPlugin<?>> plugins;
  private final Environment environment;

  ChannelsSectionBinder(Map<String, ChannelPlugin<?>> plugins, Environment environment) {
    this.plugins = plugins;
    this.environment = environment;
  }

  PropertyDescriptor createProperty() {
    return PropertyDescriptor.of(
        "channels",
        new ConfigType.CustomType(this::describeSection, this::bindChannels),
        "The chat platforms.");
  }

  private ConfigType.SectionType describeSection() {
    var properties = new ArrayList<PropertyDescriptor>();
    plugins.forEach((_, plugin) -> {
      ConfigType.SectionType account = createAccountType(plugin, ChannelAccount.DEFAULT_ACCOUNT);
      var accountProperties = new ArrayList<>(account.properties());
      accountProperties.add(createAccountsProperty(account));
      properties.add(
          PropertyDescriptor.of(
              plugin.getConfigKey(),
              new ConfigType.SectionType(accountProperties, account.factory()),
              "The " + plugin.getConfigKey() + " channel."));
    });
    return new ConfigType.SectionType(properties, _ -> properties);
  }

  private static PropertyDescriptor createAccountsProperty(ConfigType account) {
    return PropertyDescriptor.of(
        ACCOUNTS_KEY,
        new ConfigType.MapType(account),
        "Additional accounts by name, each overriding the keys above.");
  }

  private List<ChannelAccount<?>> bindChannels(
      ConfigBinder binder, Mapping channels, KeyPath path) {
    var accounts = new ArrayList<ChannelAccount<?>>();
    var properties = new ArrayList<PropertyDescriptor>();
    var effectiveChannels = channels;
    for (ChannelPlugin<?> plugin : plugins.values()) {
      ConfigType.CustomType.SectionReader reader =
          (_, section, accountPath) ->
              accounts.addAll(bindAccounts(plugin, binder, section, accountPath));
      properties.add(
          PropertyDescriptor.of(
              plugin.getConfigKey(),
              new ConfigType.CustomType(this::describeSection, reader),
              "",
              Flag.NULLABLE));
      if (channels.get(plugin.getConfigKey()) == null
          && plugin.onWithoutConfig(environment.variables())) {
        effectiveChannels =
            effectiveChannels.with(
                plugin.getConfigKey(), Mapping.empty(SourceLocation.of("the environment")));
      }
    }
    binder.bind(new ConfigType.SectionType(properties, _ -> properties), effectiveChannels, path);
    return List.copyOf(accounts);
  }

  private static List<ChannelAccount<?>> bindAccounts(
      ChannelPlugin<?> plugin, ConfigBinder binder, Mapping section, KeyPath path) {
    if (isDisabled(binder, section, path)) {
      return List.of();
    }
    var sections = new LinkedHashMap<String, Mapping>();
    Mapping base = section.without(ACCOUNTS_KEY);
    Mapping inherited = base;
    for (PropertyDescriptor property : ConfigTypes.of(plugin.configType()).flattenProperties()) {
      // A credential identifies one bot, so named accounts do not inherit it.
      if (property.type().equals(new ConfigType.ScalarType(ValueType.Simple.SECRET))
          && !property.environmentVariable().isEmpty()) {
        inherited = inherited.without(property.name());
      }
    }
    ConfigNode accountsNode =
        requireNonNullElse(section.get(ACCOUNTS_KEY), Mapping.empty(section.location()));
    if (!(accountsNode instanceof Mapping(Map<String, ConfigNode> namedAccounts, _))) {
      binder.reject(
          accountsNode, path.resolve(ACCOUNTS_KEY), "expected an object of names and accounts");
      return List.of();
    }
    if (namedAccounts.isEmpty() || !inherited.equals(base)) {
      sections.put(ChannelAccount.DEFAULT_ACCOUNT, base);
    }
    for (var account : namedAccounts.entrySet()) {
      String name = account.getKey();
      if (account.getValue() instanceof Mapping overrides && ACCOUNT_NAME.matcher(name).matches()) {
        var merged =
            new LinkedHashMap<>(
                (name.equals(ChannelAccount.DEFAULT_ACCOUNT) ? base : inherited).fields());
        merged.putAll(overrides.fields());
        sections.put(name, new Mapping(merged, overrides.location()));
      } else {
        binder.reject(
            account.getValue(),
            path.resolve(ACCOUNTS_KEY).resolve(name),
            "expected an object whose key consists of letters, digits, - and _");
      }
    }
    var accounts = new ArrayList<ChannelAccount<?>>();
    sections.forEach((name, fields) -> {
      boolean isDefault = name.equals(ChannelAccount.DEFAULT_ACCOUNT);
      var accountPath =
          isDefault ? path : new KeyPath(path.resolve(ACCOUNTS_KEY).resolve(name).path(), false);
      if (!isDisabled(binder, fields, accountPath)
          && binder.bind(createAccountType(plugin, name), fields, accountPath)
              instanceof ChannelAccount<?> account) {
        accounts.add(account);
      }
    });
    return List.copyOf(accounts);
  }

  /**
   * Returns true if {@code section} is disabled. Its other keys are then not bound, so it needs no
   * token.
   */
  private static boolean isDisabled(ConfigBinder binder, Mapping section, KeyPath path) {
    ConfigNode enabled = section.get("enabled");
    return enabled != null
        && !Objects.equals(binder.bind(BOOLEAN_TYPE, enabled, path.resolve("enabled")), true);
  }

  private static <C extends Record> ConfigType.SectionType createAccountType(
      ChannelPlugin<C> plugin, String name) {
    RoomLayout layout = plugin.roomLayout();
    var properties =
        new ArrayList<>(
            List.of(
                PropertyDescriptor.of(
                    "shared", ConfigTypes.of(AccountConfig.class), "", Flag.INLINE),
                PropertyDescriptor.of(
                    layout.key(),
                    new ConfigType.MapType(createGroupType(layout)),
                    "The allowed group chats, by id; \"*\" matches any.",
                    Flag.GUARD),
                PropertyDescriptor.of(
                    "own", ConfigTypes.of(plugin.configType()), "", Flag.INLINE)));
    // A plugin that declares its own proxy key defines that key's meaning.
    boolean hasOwnProxyKey =
        ConfigTypes.of(plugin.configType()).flattenProperties().stream()
            .anyMatch(property -> property.name().equals("proxy"));
    if (!hasOwnProxyKey) {
      properties.add(
          PropertyDescriptor.of(
              "network", ConfigTypes.of(NetworkConfig.AccountOverride.class), "", Flag.INLINE));
    }
    return new ConfigType.SectionType(
        properties,
        values ->
            new ChannelAccount<>(
                plugin,
                name,
                getComponent(values, 0),
                getComponent(values, 1),
                ChannelsSectionBinder.<C>getComponent(values, 2),
                hasOwnProxyKey ? NetworkConfig.AccountOverride.EMPTY : getComponent(values, 3)));
  }

  private static ConfigType.SectionType createGroupType(RoomLayout layout) {
    ConfigType.SectionType groupType = ConfigTypes.of(GroupConfig.class);
    PropertyDescriptor groupProperty = PropertyDescriptor.of("group", groupType, "", Flag.INLINE);
    if (layout.innerKey() == null) {
      return new ConfigType.SectionType(
          List.of(groupProperty), values -> new GroupConfigNode(getComponent(values, 0), Map.of()));
    }
    PropertyDescriptor nestedGroupsProperty =
        PropertyDescriptor.of(
            layout.innerKey(),
            new ConfigType.MapType(groupType),
            "The nested group chats, by id.",
            Flag.GUARD);
    return new ConfigType.SectionType(
        List.of(groupProperty, nestedGroupsProperty),
        values -> new GroupConfigNode(getComponent(values, 0), getComponent(values, 1)));
  }

  // The cast is safe: the binder creates each value from the property at the same index.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T getComponent(@Nullable Object[] values, int index) {
    return (T) requireNonNull(values[index]);
  }
}
