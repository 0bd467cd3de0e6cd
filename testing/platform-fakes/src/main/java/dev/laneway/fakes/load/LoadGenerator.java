package dev.laneway.fakes.load;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;

/**
 * Simulates users in direct chats and threads on four channels, and a model whose responses are
 * immediate, long, slow, tool calls or errors. Not thread-safe.
 */
public final class LoadGenerator implements AutoCloseable {
  private static final int RECURRING_USER_COUNT = 8;
  private static final int THREAD_USER_COUNT = 2;
  private static final Duration TIMEOUT = Duration.ofSeconds(90);

  private final FakeModel model = FakeModel.start();
  private final Map<String, SimulatedChat> addressesByTag = new LinkedHashMap<>();
  private final List<SimulatedChat> addresses = new ArrayList<>();
  private final GatewayProcess gateway;
  private final FakePlatforms platforms;
  private final DatabaseReader database;
  private final Random random;
  private int lastUserId = 100;

  /**
   * Configures and starts {@code gateway}, and returns when every recurring user has received a
   * reply.
   */
  public LoadGenerator(GatewayProcess gateway, long seed) throws InterruptedException {
    this.gateway = gateway;
    random = new Random(seed);
    platforms = new FakePlatforms(gateway);
    database = new DatabaseReader(gateway.getStateDirectory());
    model.setHandler(new TaggedMessages()::respondToCall);
    for (int i = 0; i < RECURRING_USER_COUNT; i++) {
      addresses.addAll(
          i < THREAD_USER_COUNT
              ? platforms.createThreads(++lastUserId)
              : platforms.createDirectChats(++lastUserId));
    }
    gateway.withModel(model.getBaseUrl()).configure("{limits: {messagesPerMinute: 0}}");
    try {
      startGateway();
    } catch (RuntimeException | AssertionError e) {
      // The fakes' threads would keep this JVM alive.
      close();
      throw e;
    }
    waitUntil(platforms::isConnected);
    // Discord cannot list direct chats, so a chat that starts during an outage is never backfilled.
    addresses.forEach(this::sendTaggedMessage);
    waitUntilDrained();
  }

  /** Sends a message from a random recurring user. One in 25 is a command. */
  public void sendRandomMessage() {
    SimulatedChat address = addresses.get(random.nextInt(addresses.size()));
    switch (random.nextInt(50)) {
      case 0 -> address.messageSender().accept("/stop");
      case 1 -> address.messageSender().accept("/status");
      default -> sendTaggedMessage(address);
    }
  }

  /** Sends one message from a new user id. */
  public void sendFromNewUser() {
    List<SimulatedChat> chats = platforms.createDirectChats(++lastUserId);
    sendTaggedMessage(chats.get(random.nextInt(chats.size())));
  }

  /** Returns the number of native streaming calls so far, as text. */
  public String describeDraftCalls() {
    return platforms.describeDraftCalls();
  }

  public void dropConnections() {
    platforms.dropConnections();
  }

  /**
   * Kills the gateway with SIGKILL {@code killCount} times under load. One kill in five occurs
   * during recovery from the previous one.
   */
  public void killRepeatedly(int killCount) throws InterruptedException {
    for (int killIndex = 0; killIndex < killCount; killIndex++) {
      if (random.nextInt(5) > 0) {
        waitUntil(platforms::isConnected);
        waitUntil(() -> database.countUnfinished() < addresses.size());
        for (int i = random.nextInt(10, 60); i > 0; i--) {
          sendRandomMessage();
          Thread.sleep(random.nextInt(30));
        }
      } else {
        Thread.sleep(random.nextInt(500));
      }
      gateway.kill();
      for (int i = random.nextInt(5); i > 0; i--) {
        sendRandomMessage();
      }
      startGateway();
    }
  }

  /** Waits until all messages are processed or {@link #TIMEOUT} expires, then verifies delivery. */
  public DeliveryVerifier verifyDelivery() throws InterruptedException {
    waitUntilDrained();
    List<String> violations = new ArrayList<>(platforms.getViolations());
    violations.addAll(model.getViolations());
    return new DeliveryVerifier(
        addressesByTag, database, platforms.countSentMessages(), violations);
  }

  private void sendTaggedMessage(SimulatedChat address) {
    String tag = "m" + addressesByTag.size() + "x";
    addressesByTag.put(tag, address);
    address.messageSender().accept(TaggedMessages.generateMessage(tag, random));
  }

  private void startGateway() {
    gateway.start().getClient().close();
    platforms.reconnectWebChat();
  }

  private void waitUntilDrained() throws InterruptedException {
    String countQuery = "SELECT COUNT(*) FROM messages WHERE body GLOB '*m[0-9]*x*'";
    waitUntil(() ->
        Integer.parseInt(database.queryValue(countQuery)) >= addressesByTag.size()
            && database.countUnfinished() == 0
            && database.queryValue("SELECT COUNT(*) FROM previews").equals("0"));
  }

  /** Returns normally on timeout, because the verifier reports what is missing. */
  private static void waitUntil(BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!condition.getAsBoolean() && System.nanoTime() - deadline < 0) {
      Thread.sleep(50);
    }
  }

  @Override
  public void close() {
    gateway.close();
    platforms.close();
    model.close();
  }
}
