package dev.laneway.external;

import static java.util.stream.Collectors.joining;

import dev.laneway.plugin.agent.AgentRun;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session's stored runtime state: one line with the thread, followed by a line of flags and a
 * line for each message digest while a run is suspended.
 *
 * @param thread the agent type and thread id, as {@code <type>:<id>}
 */
record SavedState(String thread, @Nullable Suspension suspension) {
  private static final String SUSPENDED_FLAG = "suspended";
  private static final String INTERRUPTED_FLAG = ",interrupted";
  private static final String AFTER_CRASH_FLAG = ",after-crash";
  private static final String APPROVAL_FLAG = ",approval";

  static Optional<SavedState> load(AgentRun run) {
    return run.loadState().map(SavedState::parse);
  }

  private static SavedState parse(String text) {
    List<String> lines = List.of(text.split("\n", -1));
    if (lines.size() < 2 || !lines.get(1).startsWith(SUSPENDED_FLAG)) {
      return new SavedState(text, null);
    }
    String flags = lines.get(1);
    return new SavedState(
        lines.getFirst(),
        new Suspension(
            lines.subList(2, lines.size()),
            flags.contains(INTERRUPTED_FLAG),
            flags.contains(AFTER_CRASH_FLAG),
            flags.contains(APPROVAL_FLAG)));
  }

  /** Stores {@code suspension} with the session's thread, unless it is stored or there is none. */
  static void saveSuspension(AgentRun run, @Nullable Suspension suspension)
      throws InterruptedException {
    SavedState state = load(run).orElse(null);
    if (state != null && !Objects.equals(state.suspension, suspension)) {
      run.saveState(suspension == null ? state.thread : formatState(state.thread, suspension));
    }
  }

  private static String formatState(String thread, Suspension suspension) {
    String flags =
        SUSPENDED_FLAG
            + (suspension.interrupted() ? INTERRUPTED_FLAG : "")
            + (suspension.afterCrash() ? AFTER_CRASH_FLAG : "")
            + (suspension.awaitingApproval() ? APPROVAL_FLAG : "");
    return Stream.concat(Stream.of(thread, flags), suspension.messageDigests().stream())
        .collect(joining("\n"));
  }
}
