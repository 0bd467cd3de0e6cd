package org.example.irc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.RecordingContext;
import dev.laneway.testkit.Trait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The channel contract and IRC's own rules, against a real ngircd. */
final class IrcContractTest extends ChannelContract {
  private static Ngircd server;
  private IrcDriver driver;

  @BeforeAll
  static void startServer(@TempDir Path directory) throws IOException {
    server = Ngircd.start(directory);
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  /** It omits {@code CONNECTION}, because IRC drops the messages to a disconnected bot. */
  @Override
  protected Set<Trait> traits() {
    return Set.of(Trait.SEND_CALLS, Trait.PIPELINED_DELIVERY);
  }

  @Override
  protected PlatformDriver<?> newDriver() throws IOException {
    driver = new IrcDriver(server);
    return driver;
  }

  @Test
  void receive_channelMessages_answersOnlyMentionInChannel() {
    driver.postInGroup("not for the bot", false);
    driver.postInGroup("hello", true);

    await().untilAsserted(() -> assertThat(driver.ann.listTexts(true)).containsExactly("re hello"));
    assertThat(driver.shown(Place.ANN)).isEmpty();
  }

  @Test
  void send_overTls_keepsLineBreaksOutOfCommandsAndReportsErrors() throws Exception {
    var context = RecordingContext.create();
    var network = new NetworkSettings(null, null, List.of(), null, List.of(server.certificate()));
    IrcPlugin.Config config =
        IrcUser.createConfig(server.tlsPort(), true, "tlsbot", driver.channel);
    assertThatThrownBy(
            () -> IrcConnection.open(config, NetworkSettings.DEFAULT).writeLines("PING :untrusted"))
        .isInstanceOf(SSLHandshakeException.class);

    try (Channel channel = new IrcPlugin().create(config, context.createContext(network))) {
      channel.start();
      Outlet outlet = channel.outlet().orElseThrow();
      outlet.send(
          new Envelope(Address.of(driver.channel), null, "a", false), Chunk.ofPlain("one\r\nQUIT"));

      await()
          .untilAsserted(() -> assertThat(driver.ann.listTexts(true)).containsExactly("one  QUIT"));
      assertThatThrownBy(() ->
              outlet.send(
                  new Envelope(Address.of("nobody"), null, "b", false), Chunk.ofPlain("two")))
          .isInstanceOfSatisfying(
              ChannelException.class,
              e -> assertThat(e.failure()).isEqualTo(new Failure.Rejected()));
    }
  }
}
