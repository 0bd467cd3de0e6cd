package dev.laneway.pipeline.delivery;

import static dev.laneway.store.api.OutboxRow.State.SENT;
import static dev.laneway.store.api.OutboxRow.State.UNDELIVERABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.store.api.OutboxRow;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Recovery when one of four unsent rows was corrupted while the gateway was stopped. */
final class CorruptOutboxRowTest extends OutboxTestBase {
  private void corruptAndRestart(int rowNumber, String assignment) throws SQLException {
    fixture.enqueue("a", "1|2|3");
    fixture.enqueue("b", "4");
    try (var connection = DriverManager.getConnection("jdbc:sqlite:" + fixture.database);
        var statement = connection.createStatement()) {
      statement.executeUpdate("UPDATE outbox SET " + assignment + " WHERE id = " + rowNumber);
    }
    fixture.restart();
    fixture.advanceTime(5000);
  }

  @ParameterizedTest
  @CsvSource({"1, kind = '?'", "2, kind = '?'", "1, kind = 'file'", "1, state = '?'"})
  void corruptRow_isUndeliverableAndOtherRowsAreSent(int rowNumber, String assignment)
      throws SQLException {
    corruptAndRestart(rowNumber, assignment);

    assertThat(platform.listVisibleTexts("a")).containsExactly(rowNumber == 1 ? "2" : "1", "3");
    assertThat(platform.listVisibleTexts("b")).containsExactly("4");
    OutboxRow.Status status = fixture.listRows().get(rowNumber - 1).status();
    assertThat(status.state()).isEqualTo(UNDELIVERABLE);
    assertThat(status.lastError()).startsWith("a row is corrupt");

    fixture.runTransaction(transaction -> fixture.outbox.retry(transaction, rowNumber));
    fixture.advanceTime(5000);
    assertThat(platform.listVisibleTexts("a"))
        .hasSize(3)
        .last()
        .asString()
        .endsWith("" + rowNumber);
    assertThat(fixture.listStates()).containsOnly(SENT);
  }

  @Test
  void listOpen_includesCorruptRow() throws SQLException {
    corruptAndRestart(1, "kind = '?'");

    List<OutboxRow> openRows = fixture.store.read(tables -> tables.outbox().listOpen(0, 10));
    assertThat(openRows).extracting(OutboxRow::number).containsExactly(1L);
  }

  @Test
  void invalidEscapeSequence_isSentUnchanged() throws SQLException {
    corruptAndRestart(1, "formatted = char(64976) || 'oops' || char(64976)");

    assertThat(platform.listVisibleTexts("a")).containsExactly("\uFDD0oops\uFDD0", "2", "3");
  }
}
