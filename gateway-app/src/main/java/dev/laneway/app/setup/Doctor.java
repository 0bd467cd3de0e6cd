package dev.laneway.app.setup;

import static java.util.Objects.requireNonNull;

import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigException;
import dev.laneway.plugin.Finding;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.config.StoreFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.server.GatewayConfig;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;

/** Runs read-only diagnostics on an installation. */
public final class Doctor {
  private static final long LOW_DISK_MB = 500;
  private static final long FULL_DISK_MB = 10;

  private final Installation installation;
  private final List<CheckResult> checks = new ArrayList<>();

  private Doctor(Installation installation) {
    this.installation = installation;
  }

  /**
   * Runs the checks. If {@code callsModels} is true, they include a tool round trip with each
   * model.
   */
  public static List<CheckResult> runChecks(Installation installation, boolean callsModels) {
    var doctor = new Doctor(installation);
    Optional<LoadedConfig> config = doctor.checkConfig();
    doctor.checkStateDirectory();
    config.ifPresent(loaded -> {
      doctor.checkDatabase();
      OptionalInt runningPort = installation.getStateDirectory().findRunningPort();
      doctor.addResult("port", checkPort(loaded.config().gateway(), runningPort));
      doctor.checks.addAll(
          ConnectivityChecks.run(installation, loaded, runningPort.isPresent(), callsModels));
      doctor.checks.addAll(AccessRuleLinter.lint(loaded.config()));
    });
    return List.copyOf(doctor.checks);
  }

  private Optional<LoadedConfig> checkConfig() {
    for (String problem : installation.getPlugins().getLoadErrors()) {
      addResult("plugins", Finding.error(problem, "Replace the jar, or remove it."));
    }
    try {
      LoadedConfig loaded = new ConfigLoader(installation).load();
      Path file = installation.getConfigFile();
      addResult(
          "config",
          Finding.ok(
              Files.exists(file)
                  ? file + " is valid"
                  : "there is no " + file + ", so the defaults apply"));
      for (ConfigDiagnostic warning : loaded.warnings()) {
        addResult(
            "config",
            Finding.warning(
                warning.key() + ": " + warning.message(),
                "Correct or remove it at " + warning.origin() + "."));
      }
      return Optional.of(loaded);
    } catch (ConfigException e) {
      e.getDiagnostics()
          .forEach(problem -> addResult("config", ConnectivityChecks.toFinding(problem)));
      return Optional.empty();
    }
  }

  private void checkStateDirectory() {
    Path state = installation.getStateDirectory().root();
    Path existingAncestor = state;
    while (!Files.exists(existingAncestor)) {
      existingAncestor = requireNonNull(existingAncestor.getParent());
    }
    if (!Files.isDirectory(existingAncestor) || !Files.isWritable(existingAncestor)) {
      addResult(
          "disk",
          Finding.error(
              existingAncestor + " is not a directory that this user can write to",
              "Change its owner, or set LANEWAY_STATE_DIR."));
      return;
    }
    try {
      addResult(
          "disk",
          checkFreeSpace(
              existingAncestor, Files.getFileStore(existingAncestor).getUsableSpace() >> 20));
      if (Files.exists(state)
          && Files.getPosixFilePermissions(state).contains(PosixFilePermission.OTHERS_EXECUTE)) {
        addResult("disk", Finding.warning("other users can access " + state, "chmod 700 " + state));
      }
    } catch (IOException e) {
      addResult(
          "disk",
          Finding.error("cannot inspect " + existingAncestor + ": " + e, "Check the volume."));
    }
  }

  static Finding checkFreeSpace(Path directory, long freeMb) {
    String message = String.format(Locale.ROOT, "%,d MB are free in %s", freeMb, directory);
    String remediation = "Free disk space: the gateway accepts no messages on a full disk.";
    if (freeMb < FULL_DISK_MB) {
      return Finding.error(message, remediation);
    }
    return freeMb < LOW_DISK_MB ? Finding.warning(message, remediation) : Finding.ok(message);
  }

  private void checkDatabase() {
    try {
      Optional<Store> store = new StoreFactory(installation).openReadOnlyStore();
      store.ifPresent(Store::close);
      addResult(
          "database",
          Finding.ok(
              store.isPresent()
                  ? "the database is readable"
                  : "the database is created at the first start"));
    } catch (StoreException e) {
      addResult(
          "database",
          Finding.error(
              String.valueOf(e.getMessage()), "If the database is corrupt, restore a backup."));
    }
  }

  private static Finding checkPort(GatewayConfig config, OptionalInt runningPort) {
    if (runningPort.isPresent()) {
      return Finding.ok("the gateway is running on port " + runningPort.getAsInt());
    }
    try (var _ = new ServerSocket(config.port(), 1, InetAddress.getByName(config.getLocalHost()))) {
      return Finding.ok(config.port() + " is free; the gateway is not running");
    } catch (IOException e) {
      return Finding.error(
          "cannot listen on %s port %d: %s"
              .formatted(config.getLocalHost(), config.port(), e.getMessage()),
          "Stop the process that uses the port, or change gateway.port or gateway.bind.");
    }
  }

  private void addResult(String subject, Finding finding) {
    checks.add(new CheckResult(subject, finding));
  }
}
