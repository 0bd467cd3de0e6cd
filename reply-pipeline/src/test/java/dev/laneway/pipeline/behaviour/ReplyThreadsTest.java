package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.ThreadOpener;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class ReplyThreadsTest extends PipelineFixture {
  private static final String ROOM_SESSION = "agent:main:chat:channel:room";

  private final List<String> openedThreads = new ArrayList<>();

  @BeforeEach
  void enableThreads() {
    platform.threadOpener =
        Optional.of(request -> {
          if (request.text().equals("forbidden")) {
            throw new ChannelException(new Failure.Rejected(), "missing permission");
          }
          openedThreads.add(request.id());
          return Optional.of(new ThreadOpener.OpenedThread(request.id(), "thread:" + request.id()));
        });
    restart();
  }

  @Test
  void request_atTopLevel_runsInOwnThreadSession() {
    receiveInGroup(ANN, "one", "two", "one");

    assertThat(openedThreads).containsExactly("one", "two");
    assertThat(listPrompts()).containsExactly("one", "two");
    assertThat(findMessage("two").sessionKey()).isEqualTo(ROOM_SESSION + ":thread:two");
    assertThat(findMessage("two").source().address()).isEqualTo(new Address("room", "two"));
  }

  @Test
  void unaddressedMessageOrCommand_opensNoThread() {
    receiveMessage(createGroupMessage(BOB, "chatter", false, "room"));
    receiveInGroup(ANN, "/status");

    assertThat(openedThreads).isEmpty();
    assertThat(findMessage("/status").sessionKey()).isEqualTo(ROOM_SESSION);
  }

  @Test
  void splitPaste_mentionInFirstFragmentOnly_isOneTurnInOneThread() {
    String fragment = "a".repeat(RecordingChannel.PASTE_LIMIT);
    receiveInGroup(ANN, fragment);
    receiveMessage(createGroupMessage(ANN, "end", false, "room"));

    assertThat(openedThreads).hasSize(1);
    assertThat(listPrompts()).containsExactly(fragment + "+end");
  }

  @Test
  void request_openerFails_runsInChatSession() {
    receiveInGroup(ANN, "forbidden");

    assertThat(listPrompts()).containsExactly("forbidden");
    assertThat(findMessage("forbidden").sessionKey()).isEqualTo(ROOM_SESSION);
  }

  @Test
  void stop_atTopLevel_abortsOnlySendersLatestRun() {
    receiveInGroup(ANN, "first", "second");
    receiveInGroup(BOB, "third");
    receiveInGroup(ANN, "/stop");

    assertThat(runs).extracting(AsyncAgentRun::isAborted).containsExactly(false, true, false);
    assertThat(findMessage("/stop").source().address()).isEqualTo(Address.of("room"));
  }
}
