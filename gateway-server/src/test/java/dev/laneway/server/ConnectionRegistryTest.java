package dev.laneway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.netty.channel.DefaultEventLoop;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

final class ConnectionRegistryTest {
  @Test
  void getClients_outsideEventLoop_throws() throws Exception {
    var eventLoop = new DefaultEventLoop();
    try {
      var registry = new ConnectionRegistry(ServerLimits.DEFAULTS, eventLoop);

      assertThat(eventLoop.submit(registry::getClients).get()).isEmpty();
      assertThatIllegalStateException()
          .isThrownBy(registry::getClients)
          .withMessageContaining("event loop");
    } finally {
      eventLoop.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
    }
  }
}
