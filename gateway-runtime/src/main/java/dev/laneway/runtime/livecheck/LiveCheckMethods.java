package dev.laneway.runtime.livecheck;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.AccountProbes;
import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.Scope;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.model.AccountId;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code channels.check.start} and {@code channels.check.status}. One check runs at a time,
 * and a new one ends its predecessor, whose client may have been interrupted.
 */
final class LiveCheckMethods implements GatewayComponent {
  private static final int DEFAULT_TIMEOUT_SECONDS = 60;
  private static final int MAX_TIMEOUT_SECONDS = 600;

  record StartParams(
      String channel,
      @Nullable String account,
      String chat,
      @Nullable String thread,
      @Nullable Integer timeoutSeconds) {}

  /** Identifies a check. */
  record CheckId(String id) {}

  private record RunningCheck(String id, LiveCheckReport report, Thread thread) {}

  private final Endpoints endpoints;
  private final LiveConfig config;
  private final AccountManager accounts;
  private final AccountProbes probes;
  private final Installation installation;
  private final RandomGenerator random;
  private final Time time;
  private @Nullable RunningCheck latestCheck;

  LiveCheckMethods(
      Endpoints endpoints,
      LiveConfig config,
      AccountManager accounts,
      AccountProbes probes,
      Installation installation,
      RandomGenerator random,
      Time time) {
    this.endpoints = endpoints;
    this.config = config;
    this.accounts = accounts;
    this.probes = probes;
    this.installation = installation;
    this.random = random;
    this.time = time;
  }

  @Override
  public void registerEndpoints() {
    endpoints.method(
        "channels.check.start",
        Scope.ADMIN,
        StartParams.class,
        (_, params) -> completedFuture(startCheck(params)));
    endpoints.method(
        "channels.check.status",
        Scope.ADMIN,
        CheckId.class,
        (_, check) -> completedFuture(getStatus(check)));
  }

  private synchronized CheckId startCheck(StartParams params) {
    int timeoutSeconds =
        Objects.requireNonNullElse(params.timeoutSeconds(), DEFAULT_TIMEOUT_SECONDS);
    if (timeoutSeconds < 1 || timeoutSeconds > MAX_TIMEOUT_SECONDS) {
      throw createInvalidRequest(
          "timeoutSeconds must be from 1 to "
              + MAX_TIMEOUT_SECONDS
              + ", not "
              + timeoutSeconds
              + ".");
    }
    ChannelAccount<?> account;
    try {
      account = LiveCheckTargets.findAccount(config.get(), params.channel(), params.account());
    } catch (OperatorException e) {
      throw createInvalidRequest(String.valueOf(e.getMessage()));
    }
    interruptLatestCheck();
    String code = Integer.toString(random.nextInt(100_000, 1_000_000));
    var report = new LiveCheckReport(installation.getScrubber());
    var address = new Address(params.chat(), params.thread());
    Thread thread =
        Thread.startVirtualThread(() -> {
          try {
            runCheck(account, address, code, Duration.ofSeconds(timeoutSeconds), report);
          } catch (InterruptedException _) {
            report.addResult("check", Finding.error("it was interrupted", "Repeat the check."));
          } catch (RuntimeException | LinkageError e) {
            report.addResult("check", Finding.error("it failed with " + e, "Check the chat id."));
          } finally {
            report.markFinished();
          }
        });
    latestCheck = new RunningCheck(code, report, thread);
    return new CheckId(code);
  }

  private void runCheck(
      ChannelAccount<?> account,
      Address address,
      String code,
      Duration timeout,
      LiveCheckReport report)
      throws InterruptedException {
    AccountId id = account.toAccountId();
    Supplier<AccountStatus> status =
        () ->
            accounts.listStatuses().stream()
                .filter(candidate -> candidate.account().equals(id))
                .findAny()
                .orElseThrow(
                    () -> new IllegalStateException(id + " was removed from the configuration"));
    LiveCheck.awaitConnection(status, time);
    Outlet outlet = probes.findOutlet(id).orElse(null);
    if (outlet == null) {
      report.addResult(
          "connection",
          Finding.error(
              "the channel cannot send. " + status.get().problem(), status.get().remediation()));
      return;
    }
    var probe =
        new ReplyProbe(address.chat(), account.plugin().normalizeSenderId(address.chat()), code);
    try (Registration _ = probes.attachProbe(id, probe)) {
      var sender = new ChatSender(outlet, address, time, account.accountConfig().pacing());
      new LiveCheck(sender, probe, status, report, time).runSteps(timeout);
    }
  }

  private synchronized LiveCheckReport.Status getStatus(CheckId check) {
    if (latestCheck == null || !latestCheck.id().equals(check.id())) {
      throw createInvalidRequest(
          "The live check was replaced by another one, or the gateway restarted.");
    }
    return latestCheck.report().getStatus();
  }

  private static MethodException createInvalidRequest(String message) {
    return new MethodException(MethodException.Code.INVALID_REQUEST, message);
  }

  @Override
  public void close() {
    interruptLatestCheck();
  }

  private synchronized void interruptLatestCheck() {
    if (latestCheck != null) {
      latestCheck.thread().interrupt();
    }
  }
}
