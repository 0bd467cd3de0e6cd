package dev.laneway.remote;

import dev.laneway.fakes.process.NodeScript;
import dev.laneway.fakes.process.ProcessTree;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.runtime.AgentBackend;
import dev.laneway.testkit.runtime.FakeModelBackend;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** A Node.js server on a protocol's official SDK, in front of a fake model. */
record SdkServer(FakeModelBackend model, Process process, URI url) implements AgentBackend {
  static final Map<String, Secret> HEADERS = Map.of("X-Api-Key", new Secret("the-key"));

  static SdkServer start(String resourceName) throws IOException {
    String script;
    try (InputStream resource = SdkServer.class.getResourceAsStream(resourceName)) {
      script = new String(resource.readAllBytes(), StandardCharsets.UTF_8);
    }
    var model = new FakeModelBackend();
    Process process =
        NodeScript.createProcessBuilder(script, Map.of("MODEL_URL", model.getBaseUrl()))
            .redirectError(
                ProcessBuilder.Redirect.appendTo(Path.of("target", resourceName + ".log").toFile()))
            .start();
    String port =
        Objects.requireNonNull(
            process.inputReader().readLine(),
            "the server exited; its log is in the target directory");
    return new SdkServer(model, process, URI.create("http://127.0.0.1:" + port));
  }

  @Override
  public BackendCall awaitNextCall() throws InterruptedException {
    return model.awaitNextCall();
  }

  @Override
  public int getPendingCallCount() {
    return model.getPendingCallCount();
  }

  @Override
  public void close() {
    ProcessTree.killTree(process);
    model.close();
  }
}
