package dev.laneway.app.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Crabline;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.process.E2eTools;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real sidecar, on the last Baileys version that accepts crabline's certificate. */
@Tag("e2e")
final class WhatsAppWebCrablineTest {

  private static final String USER_JID = "15551234567@s.whatsapp.net";
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** Replaces a connection to any address except crabline's with an error, and records it. */
  private static final String NETWORK_GUARD_SCRIPT =
      """
      const { Socket } = require('node:net');
      const connect = Socket.prototype.connect;
      Socket.prototype.connect = function (...args) {
        const { host, port } = [args[0]].flat()[0];
        if (host === '127.0.0.1' && Number(port) === PORT) return connect.apply(this, args);
        require('node:fs').appendFileSync(`${__dirname}/blocked.log`, `${host}:${port} `);
        throw new Error('blocked by the test');
      };
      """;

  private static final String CREDENTIALS_SCRIPT =
      """
      import { BufferJSON, initAuthCreds } from 'baileys';
      const credentials = { ...initAuthCreds(), me: { id: process.argv[1], name: 'Bot' }, accountSyncCounter: 1 };
      console.log(JSON.stringify(credentials, BufferJSON.replacer));
      """;

  @TempDir private Path directory;

  @Test
  void exchangeMessages_gatewayRestartAndSidecarCrash_answersEachOnce() throws Exception {
    try (Crabline crabline = new Crabline("whatsapp", directory);
        FakeModel model = FakeModel.start();
        GatewayProcess gateway = GatewayProcess.fromClasspath(directory)) {
      model.setHandler(call -> call.sendAnswer("re " + call.getLastText()));
      URI webSocketUrl =
          URI.create(crabline.getServerInfo().at("/endpoints/baileysWebSocketUrl").asText());
      installBaileys(gateway.getStateDirectory());
      gateway
          .withModel(model.getBaseUrl())
          .configure(
              "{channels: {whatsappWeb: {nodePath: '%s', webSocketUrl: '%s', dmPolicy: 'allowlist', allowFrom: ['+1 555 123 4567']}}}"
                  .formatted(writeGuardedNode(webSocketUrl.getPort()), webSocketUrl))
          .configure(
              "{tools: {media: {models: [{type: 'cli', command: 'cat', args: ['{{MediaPath}}'],"
                  + " capabilities: ['audio']}]}}}")
          .start();
      storeLinkedDevice(gateway, crabline.getServerInfo().path("selfJid").asText());

      injectText(crabline, "first");
      awaitAnswers(crabline, gateway, "first");

      // crabline decrypts the later answers only if the session's keys were stored.
      ProcessHandle sidecar = findSidecar(gateway);
      gateway.terminate();
      sidecar.onExit().join();
      injectText(crabline, "offline");
      gateway.start();
      awaitAnswers(crabline, gateway, "first", "offline");

      sidecar = findSidecar(gateway);
      sidecar.destroyForcibly();
      sidecar.onExit().join();
      injectText(crabline, "crash");
      awaitAnswers(crabline, gateway, "first", "offline", "crash");

      sidecar = findSidecar(gateway);
      gateway.kill();
      sidecar.onExit().join();
      injectText(crabline, "killed");
      gateway.start();
      awaitAnswers(crabline, gateway, "first", "offline", "crash", "killed");

      String audio = Base64.getEncoder().encodeToString("OggS spoken".getBytes(UTF_8));
      crabline.injectMessage(
          Map.of(
              "chatJid",
              USER_JID,
              "senderJid",
              USER_JID,
              "audio",
              Map.of("contentBase64", audio, "mimeType", "audio/ogg; codecs=opus", "ptt", true)));
      awaitAnswers(crabline, gateway, "first", "offline", "crash", "killed", "spoken");

      assertThat(model.getCallCount()).isEqualTo(5);
      assertThat(directory.resolve("blocked.log")).doesNotExist();
    }
  }

  /** Links the tools' Baileys into the directory of the pinned version. */
  private static void installBaileys(Path stateDirectory) throws IOException {
    String manifest =
        Files.readString(
            Path.of(
                "../channel-whatsapp-web/src/main/resources/dev/laneway/whatsappweb/sidecar/package.json"));
    Path versionDirectory =
        Files.createDirectories(
            stateDirectory.resolve(
                "plugin-data/whatsappweb/baileys-"
                    + Json.parse(manifest).at("/dependencies/baileys").asText()));
    Files.writeString(versionDirectory.resolve("package.json"), manifest);
    Files.createSymbolicLink(versionDirectory.resolve("node_modules"), E2eTools.NODE_MODULES);
  }

  private Path writeGuardedNode(int allowedPort) throws IOException {
    Path guard =
        Files.writeString(
            directory.resolve("guard.cjs"),
            NETWORK_GUARD_SCRIPT.replace("PORT", Integer.toString(allowedPort)));
    Path script =
        Files.writeString(
            directory.resolve("node"),
            "#!/bin/sh\nexec '%s' --require '%s' \"$@\"\n".formatted(E2eTools.NODE, guard));
    return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
  }

  /** Stores the result of a login, which crabline does not implement. */
  private static void storeLinkedDevice(GatewayProcess gateway, String selfJid) throws IOException {
    Process node =
        new ProcessBuilder(
                E2eTools.NODE.toString(),
                "--input-type=module",
                "--eval",
                CREDENTIALS_SCRIPT,
                selfJid)
            .directory(E2eTools.DIRECTORY.resolve("npm").toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String credentials = new String(node.getInputStream().readAllBytes(), UTF_8);
    String device =
        Json.tree(Map.of("values", Map.of("credentials", credentials), "messages", List.of()))
            .toString();
    gateway
        .getClient()
        .callMethod(
            "channels.storeState",
            Map.of(
                "channel",
                "whatsappweb",
                "account",
                "default",
                "entries",
                Map.of("newDevice", device)));
  }

  private static ProcessHandle findSidecar(GatewayProcess gateway) {
    return gateway
        .getProcess()
        .children()
        .filter(child -> child.info().commandLine().orElse("").endsWith("main.ts"))
        .findFirst()
        .orElseThrow();
  }

  private static void injectText(Crabline crabline, String text) throws Exception {
    crabline.injectMessage(Map.of("chatJid", USER_JID, "senderJid", USER_JID, "text", text));
  }

  private static void awaitAnswers(Crabline crabline, GatewayProcess gateway, String... prompts) {
    await()
        .atMost(TIMEOUT)
        .untilAsserted(() -> {
          List<JsonNode> answers =
              crabline.readRecordedCalls().stream()
                  .map(call -> call.path("body"))
                  .filter(body -> body.at("/message/conversation").isTextual())
                  .toList();
          assertThat(answers).as(gateway::readLog).hasSameSizeAs(prompts);
          assertThat(answers.getLast().at("/message/conversation").asText())
              .contains("re ", prompts[prompts.length - 1]);
          assertThat(answers.getLast().at("/key/id").asText()).matches("3EB0[0-9A-F]{18}");
          assertThat(gateway.getClient().callMethod("outbox.list", Map.of()).path("sends"))
              .isEmpty();
        });
  }
}
