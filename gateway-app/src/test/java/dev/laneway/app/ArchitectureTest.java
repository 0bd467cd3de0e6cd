package dev.laneway.app;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Enforces the module and package boundaries that docs/architecture.md describes. */
final class ArchitectureTest {
  private static final Pattern TEST_CODE =
      Pattern.compile(".*(/test-classes/|/dev/laneway/(fakes|testkit)/).*");
  private static final String[] PLUGIN_MODULES = {"plugin", "support"};

  /** The root package of each module below {@code dev.laneway}, and those that it may use. */
  private static final Map<String, List<String>> ALLOWED_DEPENDENCIES =
      Map.ofEntries(
          Map.entry("queue", List.of()),
          Map.entry("plugin", List.of()),
          Map.entry("support", List.of("plugin")),
          Map.entry("store", List.of("plugin", "support", "queue")),
          Map.entry("pipeline", List.of("plugin", "support", "queue", "store.api", "store.model")),
          Map.entry(
              "background",
              List.of("plugin", "support", "queue", "store.api", "store.model", "pipeline.api")),
          Map.entry("media", List.of("plugin", "support", "pipeline.api")),
          Map.entry("mediaworker", List.of("plugin", "support", "media")),
          Map.entry("embedded", List.of(PLUGIN_MODULES)),
          Map.entry("external", List.of(PLUGIN_MODULES)),
          Map.entry("remote", List.of(PLUGIN_MODULES)),
          Map.entry("webchat", List.of(PLUGIN_MODULES)),
          Map.entry("telegram", List.of(PLUGIN_MODULES)),
          Map.entry("discord", List.of(PLUGIN_MODULES)),
          Map.entry("slack", List.of(PLUGIN_MODULES)),
          Map.entry("signal", List.of(PLUGIN_MODULES)),
          Map.entry("imessage", List.of(PLUGIN_MODULES)),
          Map.entry("whatsapp", List.of(PLUGIN_MODULES)),
          Map.entry("whatsappweb", List.of(PLUGIN_MODULES)),
          Map.entry("bot", List.of("plugin", "support", "config", "server", "runtime")),
          Map.entry("config", List.of("plugin")),
          Map.entry("server", List.of("plugin")),
          Map.entry(
              "runtime",
              List.of(
                  "media",
                  "plugin",
                  "support",
                  "queue",
                  "store",
                  "pipeline.api",
                  "background",
                  "config",
                  "server")),
          Map.entry(
              "app",
              List.of(
                  "plugin",
                  "support",
                  "queue",
                  "store",
                  "pipeline.api",
                  "background",
                  "config",
                  "server",
                  "embedded",
                  "external",
                  "runtime")));

  private static JavaClasses classes;

  @BeforeAll
  static void importClasses() {
    // Library classes are matched by name only, and resolving them is slow.
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    String testClasses =
        ArchitectureTest.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    classes =
        new ClassFileImporter()
            .withImportOption(
                location -> !location.matches(TEST_CODE) && !location.contains(testClasses))
            .importPackages("dev.laneway");
  }

  @Test
  void modules_allHaveDependencyRule() {
    assertThat(classes.stream().map(type -> type.getPackageName().split("\\.", 4)[2]).distinct())
        .containsExactlyInAnyOrderElementsOf(ALLOWED_DEPENDENCIES.keySet());
  }

  /** No module may use a channel, so even the application loads them only as plugins. */
  @TestFactory
  Stream<DynamicTest> module_usesOnlyAllowedModules() {
    return ALLOWED_DEPENDENCIES.entrySet().stream()
        .map(module ->
            dynamicTest(
                module.getKey(),
                () -> {
                  String[] allowedPackages =
                      Stream.concat(Stream.of(module.getKey()), module.getValue().stream())
                          .map(ArchitectureTest::toPackagePattern)
                          .toArray(String[]::new);
                  noClasses()
                      .that()
                      .resideInAPackage(toPackagePattern(module.getKey()))
                      .should()
                      .dependOnClassesThat(
                          resideInAPackage("dev.laneway..")
                              .and(resideOutsideOfPackages(allowedPackages)))
                      .check(classes);
                }));
  }

  @Test
  void packages_haveNoCycles() {
    slices().matching("dev.laneway.(**)").should().beFreeOfCycles().check(classes);
  }

  @Test
  void queueAndPluginApi_useOnlyJdk() {
    classes()
        .that()
        .resideInAnyPackage("dev.laneway.queue..", "dev.laneway.plugin..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("dev.laneway..", "java..", "org.jspecify..", "")
        .check(classes);
  }

  @Test
  void pipelineApi_usesNoInternalClass() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.laneway.pipeline.api", "dev.laneway.pipeline.api.settings")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.laneway.pipeline..")
                .and(resideOutsideOfPackages("dev.laneway.pipeline.api..")))
        .check(classes);
  }

  @Test
  void clustering_isConfinedToItsPackage() {
    noClasses()
        .that()
        .resideInAPackage("dev.laneway.pipeline..")
        .and()
        .resideOutsideOfPackage("dev.laneway.pipeline.cluster")
        .and()
        .doNotHaveSimpleName("ClusterModule")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.laneway.pipeline.cluster")
                .or(nameMatching("dev\\.laneway\\.store\\.api\\.Cluster.*")))
        .check(classes);
  }

  @Test
  void guice_isUsedOnlyByModulesAndRuntime() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.laneway.runtime..")
        .and()
        .haveNameNotMatching(".*Module(\\$\\d+)?")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.google.inject..", "jakarta.inject..")
        .check(classes);
  }

  @Test
  void httpClient_isOnlyOkHttp() {
    // The MCP SDK brings its own transport, and NetworkFailures classifies a plugin's JDK client
    // errors.
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.laneway.embedded.mcp")
        .and()
        .doNotHaveSimpleName("NetworkFailures")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.net.http..", "org.apache.hc..")
        .check(classes);
  }

  private static String toPackagePattern(String module) {
    return "dev.laneway." + module + "..";
  }
}
