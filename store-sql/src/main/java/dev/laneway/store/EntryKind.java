package dev.laneway.store;

import dev.laneway.plugin.session.Entry;

/** The variant of a history {@link Entry}. */
enum EntryKind {
  USER,
  ASSISTANT,
  TOOL_RESULT,
  UNFINISHED,
  COMPACTION,
  RESET;

  static EntryKind of(Entry entry) {
    return switch (entry) {
      case Entry.User _ -> USER;
      case Entry.Assistant _ -> ASSISTANT;
      case Entry.ToolResult _ -> TOOL_RESULT;
      case Entry.Unfinished _ -> UNFINISHED;
      case Entry.Compaction _ -> COMPACTION;
      case Entry.Reset _ -> RESET;
    };
  }
}
