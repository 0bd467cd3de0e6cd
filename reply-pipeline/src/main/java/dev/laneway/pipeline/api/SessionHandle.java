package dev.laneway.pipeline.api;

import dev.laneway.plugin.session.Entry;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.function.UnaryOperator;

/** A loaded session. It is valid only on the writer thread, in the transaction that obtained it. */
public interface SessionHandle {
  String key();

  SessionRow row();

  /** Applies {@code change} to the row, which is written once before the commit. */
  void updateRow(UnaryOperator<SessionRow> change);

  /** Returns the first fragment of each unfinished message group, oldest first. */
  List<StoredMessage> listUnfinished();

  /**
   * Appends {@code entry} and keeps the history valid for strict providers: an open tool call is
   * closed before any other entry follows it, and a result without an open call is dropped.
   */
  void appendHistory(Transaction transaction, Entry entry);

  /** Clears the model's context. The stored history is retained. */
  void resetContext(Transaction transaction);
}
