package dev.laneway.webchat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.server.SharedEvent;
import dev.laneway.plugin.session.SessionEvent;
import java.sql.Connection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests event fan-out with many connected clients. */
final class SubscriptionsTest {
  private final FakeGateway gateway = new FakeGateway();

  private FakeGateway.Connection connect(String... capabilities) {
    return gateway.new Connection("client", Scope.ADMIN, capabilities);
  }

  private List<FakeGateway.Connection> connectClients(int clientCount) {
    return Stream.generate(this::connect).limit(clientCount).toList();
  }

  private void publishDeltas(String... keys) {
    for (String key : keys) {
      gateway.eventListener.accept(new SessionEvent.Delta("agent:main:" + key, "run", 0, key));
    }
  }

  private static void referenceSession(FakeGateway.Connection client, String key) {
    client.callMethod("sessions.describe", new SessionQueryMethods.KeyParams(key));
  }

  private static List<String> getReceivedDeltas(FakeGateway.Connection client) {
    return client.getChatEvents().stream().map(ChatEvent::deltaText).toList();
  }

  @Test
  void implicitSubscription_overLimit_evictsAndNotifiesOldest() {
    List<FakeGateway.Connection> clients = connectClients(1000);
    publishDeltas("a");

    int evictedCount = clients.size() - Subscriptions.MAX_IMPLICIT_SUBSCRIBERS;
    assertThat(clients.subList(evictedCount, clients.size()))
        .allSatisfy(client -> assertThat(getReceivedDeltas(client)).containsExactly("a"));
    assertThat(clients.subList(0, evictedCount))
        .allSatisfy(client ->
            assertThat(client.frames).singleElement().asString().contains("sessions.subscribe"));
  }

  @Test
  void evictedClient_receivesReferencedSessionsOnce() {
    FakeGateway.Connection client = connect();
    referenceSession(client, "a");
    publishDeltas("a");
    connectClients(100);
    referenceSession(client, "b");
    publishDeltas("a", "b", "c");

    assertThat(getReceivedDeltas(client)).containsExactly("a", "a", "b");
  }

  @Test
  void explicitSubscribersAndGuests_areNotEvicted() {
    FakeGateway.Connection earlySubscriber = connect();
    FakeGateway.Connection lateSubscriber = connect();
    FakeGateway.Connection manySessionsClient = connect();
    var guest = gateway.new Connection("guest-1", Scope.WRITE_OWN);
    earlySubscriber.callMethod("sessions.subscribe", new SessionQueryMethods.NoParams());
    guest.callMethod("sessions.subscribe", new SessionQueryMethods.NoParams());
    IntStream.rangeClosed(0, Subscriptions.MAX_KEYS_PER_SUBSCRIBER)
        .forEach(i -> referenceSession(manySessionsClient, "s" + i));
    connectClients(100);
    lateSubscriber.callMethod("sessions.subscribe", new SessionQueryMethods.NoParams());
    publishDeltas("s0", "guest-1:x", "guest-12:x");

    assertThat(List.of(earlySubscriber, lateSubscriber, manySessionsClient))
        .allSatisfy(client ->
            assertThat(getReceivedDeltas(client)).containsExactly("s0", "guest-1:x", "guest-12:x"));
    assertThat(getReceivedDeltas(guest)).containsExactly("guest-1:x");
  }

  @Test
  void implicitSubscription_activeClient_isRetained() {
    FakeGateway.Connection client = connect();
    for (int i = 0; i < 100; i++) {
      connect().close();
    }
    connectClients(Subscriptions.MAX_IMPLICIT_SUBSCRIBERS - 1);
    referenceSession(client, "a");
    connect();
    publishDeltas("b");

    assertThat(getReceivedDeltas(client)).containsExactly("b");
  }

  @Test
  void broadcastEvent_manySubscribers_sharesEventAndServesParticipantFirst() {
    List<FakeGateway.Connection> clients = connectClients(100);
    clients.forEach(
        client -> client.callMethod("sessions.subscribe", new SessionQueryMethods.NoParams()));
    FakeGateway.Connection participant = clients.get(50);
    IntStream.rangeClosed(0, 2 * Subscriptions.MAX_KEYS_PER_SUBSCRIBER)
        .forEach(i -> referenceSession(participant, "s" + i));
    referenceSession(participant, "a");

    publishDeltas("a");

    SharedEvent event = gateway.emissions.getFirst().event();
    assertThat(gateway.emissions)
        .hasSameSizeAs(clients)
        .startsWith(new FakeGateway.Emission(participant, event, true));
    assertThat(gateway.emissions.stream().skip(1))
        .allMatch(emission -> emission.event().equals(event) && !emission.isUrgent());
  }

  @Test
  void closedClient_receivesNoEvents() {
    FakeGateway.Connection chatClient = connect();
    FakeGateway.Connection webAppClient = connect(Subscriber.SESSION_EVENTS);
    referenceSession(chatClient, "a");
    webAppClient.callMethod(
        "session.open", new SessionQueryMethods.PageParams("a", null, null, null));
    webAppClient.callMethod("sessions.list", new SessionQueryMethods.ListParams(null, null));
    chatClient.close();
    webAppClient.close();
    gateway.eventListener.accept(new SessionEvent.Notice("agent:main:a", "hello"));

    assertThat(chatClient.frames).isEmpty();
    assertThat(webAppClient.frames).isEmpty();
  }
}
