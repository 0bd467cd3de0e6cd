package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.app.logging.Logging;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.Gateway;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.StateDirectory;
import java.nio.file.Path;
import java.util.Map;

/** A gateway in this JVM, so that a test can inject a clock. */
record InProcessGateway(FakeModel model, Gateway gateway, GatewayClient client)
    implements AutoCloseable {
  /**
   * Starts a gateway.
   *
   * @param extraConfig additional top-level JSON5 keys
   */
  static InProcessGateway start(Path home, Time time, String extraConfig) {
    var model = FakeModel.start();
    var installation =
        new Installation(Map.of("LANEWAY_STATE_DIR", "state", "LANEWAY_GATEWAY_PORT", "0"), home);
    installation.getStateDirectory().create();
    StateDirectory.writePrivateFile(
        installation.getConfigFile(),
        """
        {models: {providers: {fake: {baseUrl: '%s', apiKey: 'none'}}},
         agents: {defaults: {model: 'fake/model'}}, %s}
        """
            .formatted(model.getBaseUrl(), extraConfig));
    Gateway gateway =
        Gateway.start(
            installation,
            new ConfigLoader(installation),
            time,
            logging -> Logging.configure(logging, installation.getScrubber()));
    return new InProcessGateway(
        model,
        gateway,
        GatewayClient.connect(
            gateway.getServer().getPort(), installation.getOrCreateToken().value()));
  }

  @Override
  public void close() {
    client.close();
    gateway.close();
    model.close();
    assertThat(model.getViolations()).isEmpty();
  }
}
