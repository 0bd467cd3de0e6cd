package dev.laneway.store;

import java.util.function.Supplier;

/**
 * One execution of a {@link RowStatement}.
 *
 * @param errorMessage reported if a checked update matches no row
 */
record RowWrite(RowStatement statement, SqlParameters parameters, Supplier<String> errorMessage) {
  RowWrite(RowStatement statement, SqlParameters parameters) {
    this(statement, parameters, String::new);
  }

  boolean isChecked() {
    return statement.kind() == RowStatement.Kind.CHECKED_UPDATE;
  }

  /** Returns the parameters that identify the row. */
  SqlParameters getKey() {
    return parameters.select(statement.keyNames());
  }

  /** Makes this write include {@code next}, a later write of the same row, if that is possible. */
  boolean tryMerge(RowWrite next) {
    boolean isSameStatement = statement.equals(next.statement);
    boolean canMerge =
        switch (next.statement.kind()) {
          case UPDATE -> isSameStatement || statement.kind() == RowStatement.Kind.INSERT;
          case UPSERT, SUM -> isSameStatement;
          case INSERT, CHECKED_UPDATE -> false;
        };
    if (canMerge && next.statement.kind() == RowStatement.Kind.SUM) {
      parameters.addNumbers(next.parameters);
    } else if (canMerge) {
      parameters.setAll(next.parameters);
    }
    return canMerge;
  }
}
