package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.remote.FakeRemoteAgent;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The remote runtimes, selected by the configuration of a gateway process. */
@Tag("e2e")
final class RemoteAgentsTest {
  @Test
  void runtimeType_a2aAndAgUi_answerTelegramChats(@TempDir Path home) {
    try (var server = new FakeRemoteAgent();
        var fixture =
            new GatewayFixture(
                home,
                (gateway, _) ->
                    gateway.configure(
                        """
                        {agents: {list: [{id: 'one', runtime: {type: 'a2a', url: '%1$s', headers: {Authorization: 'Bearer key'}}},
                                         {id: 'two', runtime: {type: 'ag-ui', url: '%1$s'}}]},
                         bindings: [{agentId: 'two', match: {channel: 'telegram', peer: {kind: 'direct', id: '8'}}}]}
                        """
                            .formatted(server.url())))) {
      fixture.gateway.start();
      server.enqueueScripts(
          FakeRemoteAgent.sendEvents(
              "{'result':{'message':{'role':'ROLE_AGENT','parts':[{'text':'from A2A'}]}}}"),
          FakeRemoteAgent.sendEvents(
              "{'type':'TEXT_MESSAGE_CHUNK','messageId':'m','delta':'from AG-UI'}",
              "{'type':'RUN_FINISHED'}"),
          FakeRemoteAgent.sendEndlessly(
              "{'type':'RUN_STARTED'}",
              "data: {'type':'TEXT_MESSAGE_CHUNK','messageId':'n','delta':'%s'}\n\n"
                  .formatted("endless ".repeat(20))));

      fixture.sendTelegramMessage(7, "hello");
      fixture.awaitSentText(7, "from A2A");
      fixture.sendTelegramMessage(8, "hello");
      fixture.awaitSentText(8, "from AG-UI");

      assertThat(
              server
                  .getRequests()
                  .getFirst()
                  .at("/params/message/metadata/laneway/sender/id")
                  .asText())
          .isEqualTo("telegram:7");
      assertThat(server.getRequests().getLast().at("/forwardedProps/laneway/chat/id").asText())
          .isEqualTo("8");
      assertThat(fixture.gateway.getClient().sendAndAwaitReply("agent:two:web", "go on"))
          .startsWith("endless")
          .hasSizeLessThan(201_000);
      assertThat(fixture.gateway.runCommand("doctor").stdout())
          .contains("a2a/one: the agent card", "ag-ui/two: the server is reachable");
    }
  }
}
