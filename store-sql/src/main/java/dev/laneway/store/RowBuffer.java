package dev.laneway.store;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The row writes of a transaction that have not been executed yet. It holds at most one write of
 * each row, so they can be executed in any order.
 */
final class RowBuffer {
  private static final int MAX_ROW_COUNT = 2048;
  private static final long MAX_TEXT_LENGTH = 1 << 20;

  /** Sorted, so that the same statements always form the same batch. */
  private final SortedMap<String, Map<SqlParameters, RowWrite>> writesByTable = new TreeMap<>();

  private int rowCount;
  private long textLength;

  /** Adds {@code write}, unless its row has a buffered write with which it cannot be merged. */
  boolean tryAdd(RowWrite write) {
    RowWrite previous =
        writesByTable
            .computeIfAbsent(write.statement().table(), _ -> new LinkedHashMap<>())
            .putIfAbsent(write.getKey(), write);
    rowCount++;
    textLength += write.parameters().getTextLength();
    return previous == null || previous.tryMerge(write);
  }

  boolean isEmpty() {
    return writesByTable.isEmpty();
  }

  /** Returns true if the writes since the buffer was last empty exceed its limits. */
  boolean isFull() {
    return rowCount >= MAX_ROW_COUNT || textLength >= MAX_TEXT_LENGTH;
  }

  /** Removes and returns the writes of the tables that {@code includesTable} accepts. */
  List<RowWrite> take(Predicate<String> includesTable) {
    List<RowWrite> writes = new ArrayList<>();
    for (var tables = writesByTable.entrySet().iterator(); tables.hasNext(); ) {
      var table = tables.next();
      if (includesTable.test(table.getKey())) {
        writes.addAll(table.getValue().values());
        tables.remove();
      }
    }
    if (isEmpty()) {
      clear();
    }
    return writes;
  }

  void clear() {
    writesByTable.clear();
    rowCount = 0;
    textLength = 0;
  }
}
