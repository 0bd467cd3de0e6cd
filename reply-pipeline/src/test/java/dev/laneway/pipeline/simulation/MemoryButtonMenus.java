package dev.laneway.pipeline.simulation;

import dev.laneway.store.api.ButtonMenuTable;
import dev.laneway.store.api.ButtonMenuTable.Row;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The {@link ButtonMenuTable} of {@link MemoryTables}. Simulated users press no buttons, so it
 * retains only open menus.
 */
final class MemoryButtonMenus {
  private final MemoryTables tables;
  private final Map<String, Row> openRows = new LinkedHashMap<>();

  MemoryButtonMenus(MemoryTables tables) {
    this.tables = tables;
  }

  void insert(Row row) {
    tables.putWithUndo(openRows, row.id(), row);
  }

  List<Row> closeTopic(String topic) {
    List<Row> closed =
        openRows.values().stream().filter(row -> row.menu().topic().equals(topic)).toList();
    closed.forEach(row -> tables.putWithUndo(openRows, row.id(), null));
    return closed;
  }

  void deleteExpiredBefore(Instant cutoff) {
    List.copyOf(openRows.values()).stream()
        .filter(row -> row.menu().expiresAt().isBefore(cutoff))
        .forEach(row -> tables.putWithUndo(openRows, row.id(), null));
  }
}
