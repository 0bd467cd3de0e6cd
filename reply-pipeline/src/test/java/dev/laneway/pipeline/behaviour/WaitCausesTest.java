package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.channel.Sender;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.WaitCause;
import java.util.List;
import org.junit.jupiter.api.Test;

final class WaitCausesTest extends PipelineFixture {
  private List<WaitCause> listCauses(String text) {
    return listEvents(text).stream().map(event -> ((MessageEvent.Wait) event).cause()).toList();
  }

  @Test
  void receive_idleSession_recordsNothing() {
    receiveFromAnn("A");
    commitAnswer("re A");
    assertThat(listEvents("A")).isEmpty();
  }

  @Test
  void restart_runningAndQueuedMessages_recordsCrashAndRestart() {
    receiveFromAnn("/queue followup", "A", "B");
    restart();
    assertThat(listCauses("A")).containsExactly(WaitCause.CRASH);
    assertThat(listCauses("B")).startsWith(WaitCause.ACTIVE_RUN, WaitCause.RESTART);
  }

  @Test
  void commit_diskFull_recordsRollbackWithError() {
    receiveFromAnn("A");
    diskFull = true;
    postMessage(createDirectMessage(ANN, "B"));
    runUntilIdle();
    diskFull = false;
    advanceTime(5000);
    assertThat(listCauses("A")).containsExactly(WaitCause.ROLLBACK);
    assertThat(((MessageEvent.Wait) listEvents("A").getFirst()).detail())
        .containsIgnoringCase("full");
  }

  @Test
  void receive_album_recordsFragmentsOnce() {
    receiveMessage(createAlbumMessage("A"));
    receiveMessage(createAlbumMessage("B"));
    assertThat(listCauses("B")).containsExactly(WaitCause.FRAGMENTS);
  }

  @Test
  void receive_laneFull_recordsLane() {
    for (int i = 0; i < 5; i++) {
      receiveMessage(createDirectMessage(Sender.person("user" + i, "User"), "M" + i));
    }
    assertThat(listEvents("M4"))
        .singleElement()
        .extracting("cause", "detail")
        .containsExactly(WaitCause.LANE, "main");
  }
}
