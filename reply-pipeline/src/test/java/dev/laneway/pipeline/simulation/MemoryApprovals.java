package dev.laneway.pipeline.simulation;

import dev.laneway.store.api.ApprovalTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The in-memory {@link ApprovalTable} of {@link MemoryTables}. */
final class MemoryApprovals implements ApprovalTable {
  private final MemoryTables tables;
  private final Map<Long, Row> rows = new TreeMap<>();

  MemoryApprovals(MemoryTables tables) {
    this.tables = tables;
  }

  @Override
  public void insert(Row row) {
    if (findUnconsumed(row.sessionKey()).isPresent()) {
      throw new AssertionError("session " + row.sessionKey() + " has two unconsumed approvals");
    }
    tables.putWithUndo(rows, row.id(), row);
  }

  @Override
  public Optional<Row> find(long id) {
    return Optional.ofNullable(rows.get(id));
  }

  @Override
  public Optional<Row> findUnconsumed(String sessionKey) {
    return rows.values().stream()
        .filter(row -> !row.consumed() && row.sessionKey().equals(sessionKey))
        .findFirst();
  }

  @Override
  public List<Row> listPending() {
    return rows.values().stream().filter(row -> row.state() == State.PENDING).toList();
  }

  @Override
  public List<Row> listForMessage(long messageNumber) {
    return rows.values().stream().filter(row -> row.messageNumber() == messageNumber).toList();
  }

  @Override
  public boolean decide(long id, State state, String decidedBy, Instant now) {
    Optional<Row> pending = find(id).filter(row -> row.state() == State.PENDING);
    pending.ifPresent(row -> updateRow(row, state, decidedBy, now, row.consumed()));
    return pending.isPresent();
  }

  @Override
  public void markConsumed(long id) {
    find(id).ifPresent(row -> updateRow(row, row.state(), row.decidedBy(), row.decidedAt(), true));
  }

  private void updateRow(
      Row row, State state, String decidedBy, @Nullable Instant decidedAt, boolean consumed) {
    tables.putWithUndo(
        rows,
        row.id(),
        new Row(
            row.id(),
            row.sessionKey(),
            row.messageNumber(),
            row.requester(),
            row.request(),
            row.createdAt(),
            row.expiresAt(),
            state,
            decidedBy,
            decidedAt,
            consumed));
  }
}
