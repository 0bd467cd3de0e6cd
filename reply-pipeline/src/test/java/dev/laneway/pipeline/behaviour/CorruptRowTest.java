package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.session.SessionEvent;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Recovery from rows of one session that were corrupted while the gateway was stopped. */
final class CorruptRowTest extends PipelineFixture {
  private void corruptAndRestart(String sql) throws SQLException {
    receiveFromAnn("/queue followup", "A", "B");
    receiveMessage(createDirectMessage(BOB, "X"));
    try (var connection =
            DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("laneway.db"));
        var statement = connection.createStatement()) {
      assertThat(
              statement.executeUpdate(sql.replace("ANNS", "session_key = '" + ANN_SESSION + "'")))
          .isPositive();
    }
    restart();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE messages SET mode = 'st??r' WHERE body = 'B'",
        "UPDATE messages SET access_attributes = '[{\"kind\":\"?\"}]', phase = '?' WHERE body ="
            + " 'A'",
        "UPDATE messages SET cap = -1 WHERE body = 'B'",
        "UPDATE sessions SET drop_policy = '?' WHERE ANNS",
        "UPDATE history SET kind = '?' WHERE ANNS"
      })
  void recovery_corruptRow_failsOnlyThatSessionsMessages(String sql) throws SQLException {
    corruptAndRestart(sql);
    advanceTime(3000);

    assertThat(listPrompts()).containsExactly("X");
    assertThat(getStates("A", "B")).containsOnly("failed");
    assertThat(findMessage("B").state().outcome().detail())
        .containsAnyOf("a row is corrupt", "cap must be");
    assertThat(listSentTexts()).filteredOn(text -> text.contains("was corrupt")).hasSize(2);
    assertThat(events).filteredOn(SessionEvent.MessageEnded.class::isInstance).hasSize(3);

    receiveFromAnn("C");
    assertThat(listPrompts()).containsExactly("X", "C");
  }

  @Test
  void retryCommand_repairedRow_isRefused() throws SQLException {
    corruptAndRestart("UPDATE messages SET files = '?' WHERE body = 'B'");
    advanceTime(3000);
    receiveFromAnn("/retry");

    assertThat(getStates("B")).containsExactly("failed");
    assertThat(getLastSentText()).contains("Cannot retry", "corrupt");
  }

  @Test
  void recovery_unwritableSession_doesNotAffectOtherSessions() throws SQLException {
    // The run appends A at history index 1, which violates the primary key.
    corruptAndRestart(
        "UPDATE sessions SET last_position = 0 WHERE ANNS; UPDATE messages SET in_history = 0 WHERE"
            + " ANNS");
    advanceTime(5000);
    assertThat(listPrompts()).containsExactly("X");

    for (int i = 0; i < 3; i++) {
      CompletableFuture<Receipt> concurrentReceipt = postMessage(createDirectMessage(BOB, "Y" + i));
      advanceClockOnly(1000);
      assertThat(awaitResult(concurrentReceipt)).isInstanceOf(Receipt.Recorded.class);
    }
    assertThat(getLatestRun().isAborted()).isFalse();
  }
}
