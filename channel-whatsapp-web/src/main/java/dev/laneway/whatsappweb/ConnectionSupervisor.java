package dev.laneway.whatsappweb;

import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Reconnector;
import dev.laneway.whatsappweb.ConnectionEvent.Closed;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs one sidecar for each connection, and reports why the account cannot connect. */
final class ConnectionSupervisor implements Reconnector.Connection {
  private static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(10);
  private static final Duration LOGIN_POLL_INTERVAL = Duration.ofSeconds(2);
  private static final Duration CONNECT_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration SEND_WAIT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration REJECTION_RETRY_DELAY = Duration.ofMinutes(15);
  private static final Duration CONFLICT_RETRY_DELAY = Duration.ofMinutes(1);

  private final WhatsAppWebConfig config;
  private final ChannelContext context;
  private final SidecarInstaller installer;
  private final DeviceState deviceState;
  private final SidecarStorage storage;
  private volatile CompletableFuture<Sidecar> connectedSidecar = new CompletableFuture<>();

  ConnectionSupervisor(
      WhatsAppWebConfig config,
      ChannelContext context,
      SidecarInstaller installer,
      DeviceState deviceState,
      SidecarStorage storage) {
    this.config = config;
    this.context = context;
    this.installer = installer;
    this.deviceState = deviceState;
    this.storage = storage;
  }

  /** Returns the connected sidecar, and waits briefly for one that is reconnecting. */
  Sidecar awaitSidecar() throws ChannelException, InterruptedException {
    try {
      return connectedSidecar.get(SEND_WAIT_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new ChannelException(new Failure.Unavailable(), "WhatsApp Web is not connected", e);
    }
  }

  @Override
  public void run(Runnable onAlive) throws Exception {
    // The previous sidecar's last writes must be visible to the next one.
    deviceState.awaitWrites();
    awaitLogin();
    deviceState.importNewDevice(storage::storeMessage);
    Optional<Closed> closed;
    try (Sidecar sidecar = Sidecar.start(installer.installSidecar(), config, storage)) {
      try {
        closed = monitorSidecar(sidecar, onAlive);
      } finally {
        if (connectedSidecar.isDone()) {
          connectedSidecar = new CompletableFuture<>();
        }
      }
    }
    if (closed.isPresent()) {
      handleClose(closed.get());
    }
  }

  private void awaitLogin() throws InterruptedException {
    if (!deviceState.isLinked()) {
      ConnectionProblem problem = describeMissingLogin();
      context.health().failing(problem.getMessage(), problem.getRemediation());
      do {
        context.time().sleep(LOGIN_POLL_INTERVAL);
      } while (!deviceState.isLinked());
    }
  }

  /** Returns the event that ended the connection, or empty if a login has replaced the device. */
  private Optional<Closed> monitorSidecar(Sidecar sidecar, Runnable onAlive)
      throws IOException, InterruptedException {
    ConnectionEvent event = sidecar.pollEvent(CONNECT_TIMEOUT);
    if (event instanceof ConnectionEvent.Opened) {
      connectedSidecar.complete(sidecar);
      onAlive.run();
      while ((event = sidecar.pollEvent(HEARTBEAT_INTERVAL)) == null
          || event instanceof ConnectionEvent.Opened) {
        if (deviceState.hasNewDevice()) {
          return Optional.empty();
        }
        sidecar.checkLiveness();
        onAlive.run();
      }
    }
    return Optional.of(
        switch (event) {
          case Closed closed -> closed;
          case null -> new Closed(0, "no response within " + CONNECT_TIMEOUT.toSeconds() + " s");
          default -> new Closed(Closed.LOGGED_OUT, "WhatsApp requested a new link");
        });
  }

  private void handleClose(Closed closed)
      throws ConnectionProblem, InterruptedException, ExecutionException {
    switch (closed.statusCode()) {
      case Closed.RESTART_REQUIRED -> {}
      case Closed.LOGGED_OUT -> {
        deviceState.markLoggedOut();
        throw describeMissingLogin();
      }
      case Closed.TEMPORARILY_BANNED, Closed.FORBIDDEN, Closed.BANNED ->
          throw new ConnectionProblem(
              "WhatsApp has banned or locked the account (status " + closed.statusCode() + ")",
              "Open WhatsApp on the phone and follow its instructions.",
              REJECTION_RETRY_DELAY);
      case Closed.CLIENT_OUTDATED ->
          throw new ConnectionProblem(
              "WhatsApp no longer accepts Baileys " + SidecarInstaller.getBaileysVersion(),
              "Upgrade Laneway.",
              REJECTION_RETRY_DELAY);
      case Closed.REPLACED ->
          throw new ConnectionProblem(
              "another client connected with this device's credentials",
              "Stop the other gateway that uses a copy of this database.",
              CONFLICT_RETRY_DELAY);
      default ->
          throw new ConnectionProblem("the connection to WhatsApp ended: " + closed.reason(), "");
    }
  }

  private ConnectionProblem describeMissingLogin() {
    String accountOption =
        context.account().equals("default") ? "" : " --account " + context.account();
    return new ConnectionProblem(
        deviceState.isLoggedOut()
            ? "the device was logged out, from the phone or by WhatsApp"
            : "no device is linked",
        "Run `laneway channels login whatsappWeb" + accountOption + "`.");
  }
}
