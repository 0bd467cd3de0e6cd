package dev.laneway.runtime.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.laneway.config.binding.ConfigBinder;
import dev.laneway.config.binding.ConfigType;
import dev.laneway.config.binding.ConfigTypes;
import dev.laneway.config.binding.EffectiveValue;
import dev.laneway.config.binding.PropertyDescriptor;
import dev.laneway.config.binding.SecretResolver;
import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigException;
import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.Environment;
import dev.laneway.config.source.IncludeResolver;
import dev.laneway.config.source.SourceLocation;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.runtime.installation.Installation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads and validates the configuration. Each call rereads the files. */
public final class ConfigLoader {
  private static final Pattern SECRET_VARIABLE = Pattern.compile(".*(KEY|TOKEN|SECRET|PASSWORD)");

  private final Installation installation;
  private final Map<String, ConfigNode> overrides = new LinkedHashMap<>();
  private final Set<Path> referencedFiles = new HashSet<>();
  private @Nullable UnaryOperator<Mapping> codeConfig;
  private boolean fileHasExisted;

  public ConfigLoader(Installation installation) {
    this.installation = installation;
  }

  /**
   * Overrides the dotted {@code key} with the command-line option {@code name}, unless {@code
   * value} is null.
   */
  public ConfigLoader withOverride(String name, String key, @Nullable String value) {
    if (value != null) {
      overrides.put(key, new ConfigNode.Scalar(value, SourceLocation.of(name)));
    }
    return this;
  }

  /**
   * Applies {@code transformer} to each parsed document. Environment variables then enable no
   * channel, so that a program connects only the channels that it configures.
   */
  public ConfigLoader withCodeConfig(UnaryOperator<Mapping> transformer) {
    codeConfig = transformer;
    return this;
  }

  /** Returns every file that a load has referenced, including missing ones. */
  public Set<Path> getReferencedFiles() {
    return Set.copyOf(referencedFiles);
  }

  /** Returns the type of the root object, including the installed plugins' sections. */
  public ConfigType.SectionType describeConfig() {
    return describeConfig(new Environment(Map.of()));
  }

  private ConfigType.SectionType describeConfig(Environment environment) {
    PropertyDescriptor channels =
        new ChannelsSectionBinder(installation.getPlugins().getChannels(), environment)
            .createProperty();
    PropertyDescriptor sections = PluginSections.createProperty(installation.getPlugins());
    return ConfigTypes.of(
        Config.class,
        Map.of(channels.name(), channels, sections.name(), sections),
        Map.of(
            RuntimeConfig.class,
            new RuntimeSectionBinder(installation.getPlugins()).createType(),
            PluginsConfig.Entries.class,
            PluginsConfig.createEntriesType(installation.getPlugins())));
  }

  /**
   * Loads the installation's file, which is optional unless its path was set explicitly.
   *
   * @throws ConfigException with all errors
   */
  public LoadedConfig load() {
    // A file that disappears after a load is an error, and must not restore the defaults.
    fileHasExisted |= Files.exists(installation.getConfigFile());
    return load(
        installation.getConfigFile(), fileHasExisted || installation.hasExplicitConfigPath());
  }

  /** Loads {@code file}. If it is missing and {@code required} is false, returns the defaults. */
  public LoadedConfig load(Path file, boolean required) {
    LoadContext context = new LoadContext(file, required, Set.of());
    Object bound = context.bindDocument();
    List<ConfigDiagnostic> errors =
        Stream.concat(context.binder.getErrors().stream(), context.listUnknownKeyErrors().stream())
            .toList();
    if (!errors.isEmpty() || !(bound instanceof Config config)) {
      throw new ConfigException(normalizeDiagnostics(errors));
    }
    return createLoadedConfig(config, context);
  }

  /**
   * Reports everything about {@code file} at once. A load stops at the first stage that fails, so
   * it is repeated without the invalid keys until no stage fails.
   *
   * @param validator the last stage; it throws a {@link ConfigException}
   */
  public ConfigReport check(Path file, boolean required, Consumer<LoadedConfig> validator) {
    LoadContext context;
    try {
      context = new LoadContext(file, required, Set.of());
    } catch (ConfigException e) {
      return new ConfigReport(e.getDiagnostics(), List.of(), List.of());
    }
    context.bindDocument();
    var errors = new ArrayList<>(context.listUnknownKeyErrors());
    errors.addAll(
        ConfigErrorCollector.collectErrors(skippedPaths -> {
          var attempt = new LoadContext(file, required, skippedPaths);
          Object bound = attempt.bindDocument();
          if (!attempt.binder.getErrors().isEmpty() || !(bound instanceof Config config)) {
            throw new ConfigException(attempt.binder.getErrors());
          }
          validator.accept(createLoadedConfig(config, attempt));
        }));
    List<ConfigFinding> findings = context.listFindings();
    return new ConfigReport(
        normalizeDiagnostics(errors),
        Stream.of(ConfigFinding.Kind.values())
            .flatMap(kind ->
                normalizeDiagnostics(
                        findings.stream()
                            .filter(finding -> finding.kind() == kind)
                            .map(ConfigFinding::diagnostic)
                            .toList())
                    .stream()
                    .map(diagnostic -> new ConfigFinding(kind, diagnostic)))
            .toList(),
        OpenClawDefaults.listDifferences(file, context.root));
  }

  private LoadedConfig createLoadedConfig(Config config, LoadContext context) {
    var loaded =
        new LoadedConfig(
            config,
            context.environment,
            resolveNetwork(config, context),
            context.binder.getEffectiveValues().stream()
                .distinct()
                .map(this::redactSecrets)
                .toList(),
            normalizeDiagnostics(
                context.listFindings().stream().map(ConfigFinding::toWarning).toList()),
            OpenClawDefaults.listDifferences(context.file, context.root));
    BindingValidator.validateBindings(loaded, installation.getPlugins());
    return loaded;
  }

  /**
   * Loads only the top-level section {@code key}. This is faster than a full load, and succeeds
   * even if other sections are invalid or reference unset variables.
   */
  public <T extends Record> T loadSection(String key, Class<T> type) {
    var context =
        new LoadContext(
            installation.getConfigFile(), installation.hasExplicitConfigPath(), Set.of());
    ConfigNode node =
        requireNonNullElse(context.root.get(key), Mapping.empty(context.root.location()));
    Object bound = context.bind(ConfigTypes.of(type), node, ConfigBinder.KeyPath.ROOT.resolve(key));
    if (bound == null) {
      throw new ConfigException(normalizeDiagnostics(context.binder.getErrors()));
    }
    return type.cast(bound);
  }

  /** The parsed files, environment and binder of one load. */
  private final class LoadContext {
    final Path file;
    final Mapping untranslatedRoot;
    final Mapping root;
    final Environment environment;
    final ConfigBinder binder;

    LoadContext(Path file, boolean required, Set<String> skippedPaths) {
      this.file = file;
      referencedFiles.add(file);
      referencedFiles.addAll(installation.getDotEnvFiles());
      untranslatedRoot =
          required || !Files.notExists(file)
              ? IncludeResolver.read(file, referencedFiles::add)
              : Mapping.empty(SourceLocation.of(file.toString()));
      Mapping document = OpenClawKeyAliases.translate(untranslatedRoot);
      for (var option : overrides.entrySet()) {
        document = document.with(List.of(option.getKey().split("\\.", -1)), option.getValue());
      }
      root = codeConfig == null ? document : codeConfig.apply(document);
      environment = withEnvSection(installation.loadEnvironment(), root);
      Path directory = requireNonNull(file.getParent());
      binder =
          new ConfigBinder(
              environment,
              directory,
              new SecretResolver(environment, directory, root, referencedFiles::add),
              OpenClawKeyAliases::resolveEnumAlias,
              skippedPaths);
    }

    @Nullable Object bindDocument() {
      return bind(
          describeConfig(codeConfig == null ? environment : new Environment(Map.of())),
          root,
          ConfigBinder.KeyPath.ROOT);
    }

    List<ConfigDiagnostic> listUnknownKeyErrors() {
      var policy = new UnknownKeyPolicy(hasMcpServers(root));
      return binder.getUnknownKeys().stream()
          .flatMap(key -> policy.listErrors(key).stream())
          .toList();
    }

    /** Omits a key that is an error itself, but not a section that merely contains one. */
    List<ConfigFinding> listFindings() {
      Set<String> errorKeys =
          listUnknownKeyErrors().stream().map(ConfigDiagnostic::key).collect(Collectors.toSet());
      return Stream.concat(
              binder.getUnknownKeys().stream()
                  .filter(key -> !errorKeys.contains(key.path()))
                  .map(UnknownKeyPolicy::createFinding),
              OpenClawFeatures.listLostFeatures(file, untranslatedRoot, environment).stream())
          .toList();
    }

    @Nullable Object bind(ConfigType configType, ConfigNode node, ConfigBinder.KeyPath path) {
      Object bound = binder.bind(configType, node, path);
      var secrets = new ArrayList<>(binder.getSecrets());
      environment
          .variables()
          .forEach((name, value) -> {
            if (SECRET_VARIABLE.matcher(name).matches()) {
              secrets.add(value.strip());
            }
          });
      installation.getScrubber().add(secrets);
      return bound;
    }
  }

  private NetworkSettings resolveNetwork(Config config, LoadContext context) {
    Optional.ofNullable(config.network().caFile()).ifPresent(referencedFiles::add);
    try {
      NetworkSettings network = config.network().resolveSettings(context.environment.variables());
      installation
          .getScrubber()
          .add(
              Stream.of(network.httpProxy(), network.httpsProxy())
                  .filter(Objects::nonNull)
                  .map(proxy -> proxy.password().value())
                  .toList());
      return network;
    } catch (IllegalArgumentException e) {
      ConfigNode section = context.root.get("network");
      throw new ConfigException(
          section == null ? SourceLocation.of("the environment") : section.location(),
          "network",
          String.valueOf(e.getMessage()));
    }
  }

  private static Environment withEnvSection(Environment processEnvironment, Mapping root) {
    var variables = new HashMap<String, String>();
    if (root.get("env") instanceof Mapping section) {
      for (String name : section.fields().keySet()) {
        try {
          variables.put(name, processEnvironment.expand(section.getText(name)));
        } catch (IllegalArgumentException _) {
          // The binder reports the unset variable with its line number.
        }
      }
    }
    return processEnvironment.withFallback(variables);
  }

  private static boolean hasMcpServers(Mapping root) {
    return root.get("mcp", "servers") instanceof Mapping servers && !servers.fields().isEmpty();
  }

  private EffectiveValue redactSecrets(EffectiveValue value) {
    return new EffectiveValue(
        value.key(), installation.getScrubber().scrub(value.value()), value.origin());
  }

  /**
   * Sorts by location, redacts secrets, and deduplicates diagnostics that several accounts inherit.
   */
  private List<ConfigDiagnostic> normalizeDiagnostics(List<ConfigDiagnostic> diagnostics) {
    var seen = new HashSet<List<Object>>();
    return diagnostics.stream()
        .filter(diagnostic ->
            seen.add(
                List.of(
                    diagnostic.origin(), getLastSegment(diagnostic.key()), diagnostic.message())))
        .map(diagnostic ->
            new ConfigDiagnostic(
                diagnostic.origin(),
                diagnostic.key(),
                installation.getScrubber().scrub(diagnostic.message())))
        .sorted(
            Comparator.comparing((ConfigDiagnostic diagnostic) -> diagnostic.origin().source())
                .thenComparingInt(diagnostic -> diagnostic.origin().line()))
        .toList();
  }

  private static String getLastSegment(String key) {
    return key.substring(key.lastIndexOf('.') + 1);
  }
}
