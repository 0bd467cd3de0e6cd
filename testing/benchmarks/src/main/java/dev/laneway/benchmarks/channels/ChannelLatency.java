package dev.laneway.benchmarks.channels;

import static com.google.common.math.Quantiles.median;
import static com.google.common.math.Quantiles.percentiles;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Measures the latency from a platform event to the first send of its answer, through a gateway
 * process with a zero-latency model. Outbound and per-sender rate limits are disabled. The fakes
 * run on the same machine, so the figures include their work. Sequential turns are measured twice,
 * because the first few hundred run mostly interpreted code.
 *
 * <p>Arguments: the path of {@code laneway}, then any of {@code webchat} (the baseline), {@code
 * telegram}, {@code discord}, {@code slack}, {@code whatsapp}, {@code whatsappWeb}, {@code signal}
 * and {@code imessage}. The system properties {@code warmUp}, {@code turns}, {@code bursts} and
 * {@code restarts} set the iteration counts.
 */
public final class ChannelLatency {
  private static final List<String> CHANNELS =
      List.of(
          "webchat",
          "telegram",
          "discord",
          "slack",
          "whatsapp",
          "whatsappWeb",
          "signal",
          "imessage");
  private static final int WARM_UP_TURNS = Integer.getInteger("warmUp", 300);
  private static final int TIMED_TURNS = Integer.getInteger("turns", 300);

  /** Bounds the history length, which would otherwise dominate the measurement. */
  private static final int TURNS_PER_CHAT = 20;

  private static final int CHATS_PER_BURST = 1000;
  private static final int BURST_COUNT = Integer.getInteger("bursts", 3);
  private static final int RESTART_COUNT = Integer.getInteger("restarts", 3);
  private static final Duration RECONNECT_DELAY = Duration.ofSeconds(2);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(5);
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Pattern MARKER = Pattern.compile("m(\\d+)x");

  private final Map<Integer, CompletableFuture<Long>> answerNanosByMarker =
      new ConcurrentHashMap<>();
  private final String channel;
  private final Path home;
  private final BenchmarkPlatform platform;
  private int lastUserIndex;
  private volatile long modelCallNanos;

  /** The latencies from the platform event to the model call and to the first send. */
  private record TurnLatency(double toModelMillis, double toSendMillis) {}

  private ChannelLatency(String channel) throws IOException {
    this.channel = channel;
    this.home = Files.createTempDirectory("laneway-" + channel);
    this.platform = BenchmarkPlatform.start(channel, home, this::recordAnswer);
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 0) {
      throw new IllegalArgumentException("expected arguments: LAUNCHER [CHANNEL...]");
    }
    List<String> requestedChannels = List.of(arguments).subList(1, arguments.length);
    for (String channel : requestedChannels.isEmpty() ? CHANNELS : requestedChannels) {
      new ChannelLatency(channel).run(Path.of(arguments[0]).toAbsolutePath());
    }
  }

  private void run(Path launcher) throws Exception {
    try (var server = platform.server();
        FakeModel model = FakeModel.start();
        GatewayProcess gateway = new GatewayProcess(List.of(launcher.toString()), home)) {
      model.setHandler(call -> {
        modelCallNanos = System.nanoTime();
        call.sendAnswer("re " + call.getLastText());
      });
      gateway
          .withModel(model.getBaseUrl())
          .configure(
              "{limits: {messagesPerMinute: 0}, channels: {%s: {%s, dmPolicy: 'open', allowFrom: ['*'], pacing: false}}}"
                  .formatted(channel, platform.channelConfig()))
          .start();
      // An authenticated client would receive the events of every session.
      gateway.getClient().close();
      platform.gatewayPortListener().accept(gateway.getPort());
      if (channel.equals("whatsappWeb")) {
        gateway.runCommand("channels", "login", channel);
      }
      awaitConnection();
      runMeasurements(gateway.getProcess());
      measureFirstTurns(gateway);
      if (!server.violations().isEmpty()) {
        throw new AssertionError(server.violations());
      }
    }
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private void runMeasurements(Process gateway) throws Exception {
    runSequentialTurns(WARM_UP_TURNS);
    measureTurns("soon after the start");
    for (int i = 0; i < BURST_COUNT; i++) {
      Duration gatewayBefore = getCpuTime(gateway.toHandle());
      Duration fakesBefore = getCpuTime(ProcessHandle.current());
      Duration elapsed = runBurst();
      System.out.printf(
          "%s, %d new chats at once: all answered in %d ms, with %d ms of CPU in the gateway and %d"
              + " in the fakes%n",
          channel,
          CHATS_PER_BURST,
          elapsed.toMillis(),
          getCpuTime(gateway.toHandle()).minus(gatewayBefore).toMillis(),
          getCpuTime(ProcessHandle.current()).minus(fakesBefore).toMillis());
    }
    measureTurns("after the bursts");
  }

  /** Runs last, because the fakes would otherwise be as cold as the gateway. */
  private void measureFirstTurns(GatewayProcess gateway) throws Exception {
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i < RESTART_COUNT; i++) {
      gateway.terminate();
      gateway.start().getClient().close();
      platform.gatewayPortListener().accept(gateway.getPort());
      Thread.sleep(RECONNECT_DELAY);
      millis.add(runSequentialTurns(1).getFirst().toSendMillis());
    }
    System.out.printf(
        "%s, the first turn after a restart: %.0f ms%n", channel, median().compute(millis));
  }

  private void measureTurns(String phase) throws Exception {
    List<TurnLatency> turns = runSequentialTurns(TIMED_TURNS);
    double[] toModelMillis = turns.stream().mapToDouble(TurnLatency::toModelMillis).toArray();
    double[] toSendMillis = turns.stream().mapToDouble(TurnLatency::toSendMillis).toArray();
    System.out.printf(
        "%s, one chat at a time, %s: p50 %.1f ms (%.1f to the model), p99 %.1f ms%n",
        channel,
        phase,
        median().compute(toSendMillis),
        median().compute(toModelMillis),
        percentiles().index(99).compute(toSendMillis));
  }

  private static Duration getCpuTime(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow();
  }

  private List<TurnLatency> runSequentialTurns(int count) throws Exception {
    List<TurnLatency> turns = new ArrayList<>();
    for (int turn = 0; turn < count; turn++) {
      if (turn % TURNS_PER_CHAT == 0) {
        lastUserIndex++;
      }
      Thread.sleep(POLL_INTERVAL);
      long startNanos = System.nanoTime();
      long sendNanos = awaitAnswer(sendMessage(lastUserIndex));
      turns.add(
          new TurnLatency((modelCallNanos - startNanos) / 1e6, (sendNanos - startNanos) / 1e6));
    }
    return turns;
  }

  private Duration runBurst() throws Exception {
    long startNanos = System.nanoTime();
    List<CompletableFuture<Long>> answers =
        Stream.generate(() -> sendMessage(++lastUserIndex)).limit(CHATS_PER_BURST).toList();
    long endNanos = startNanos;
    for (CompletableFuture<Long> answer : answers) {
      endNanos = Math.max(endNanos, awaitAnswer(answer));
    }
    return Duration.ofNanos(endNanos - startNanos);
  }

  private CompletableFuture<Long> sendMessage(int userIndex) {
    int marker = answerNanosByMarker.size();
    CompletableFuture<Long> answer = new CompletableFuture<>();
    answerNanosByMarker.put(marker, answer);
    platform.messageSender().accept(userIndex, "m" + marker + "x");
    return answer;
  }

  private void recordAnswer(String text) {
    Matcher marker = MARKER.matcher(text);
    if (marker.find()) {
      requireNonNull(answerNanosByMarker.get(Integer.parseInt(marker.group(1))))
          .complete(System.nanoTime());
    }
  }

  private static long awaitAnswer(CompletableFuture<Long> answer) throws Exception {
    return answer.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  private void awaitConnection() throws InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!platform.connected().getAsBoolean()) {
      if (System.nanoTime() > deadline) {
        throw new TimeoutException("the gateway did not connect to " + channel);
      }
      Thread.sleep(POLL_INTERVAL);
    }
  }
}
