package dev.laneway.external;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.StoredFile;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What a suspended run has already added to the agent's thread, so that it is not sent again.
 *
 * @param messageDigests one digest for each message that the thread contains
 * @param interrupted true if the gateway interrupted the turn, which the agent records as a
 *     cancellation
 * @param afterCrash true if the run was resumed after a crash, and so must stay without tools
 * @param awaitingApproval true while the agent waits for an approval, and thus executes nothing
 */
record Suspension(
    List<String> messageDigests,
    boolean interrupted,
    boolean afterCrash,
    boolean awaitingApproval) {
  /** The state of a run that has sent nothing. */
  static final Suspension EMPTY = new Suspension(List.of(), false, false, false);

  static final Suspension AFTER_CRASH = new Suspension(List.of(), false, true, false);

  /** Returns the {@code messages} that the thread lacks, such as those edited since. */
  List<Entry.User> listUnsentMessages(List<Entry.User> messages) {
    if (messageDigests.isEmpty()) {
      return messages;
    }
    List<String> unmatched = new ArrayList<>(messageDigests);
    List<Entry.User> unsent = new ArrayList<>();
    for (Entry.User message : messages) {
      if (!unmatched.remove(computeDigest(message))) {
        unsent.add(message);
      }
    }
    return unsent;
  }

  /** Returns this state after a further turn that sent {@code messages}. */
  Suspension withTurn(List<Entry.User> messages, boolean turnInterrupted) {
    return new Suspension(
        Stream.concat(messageDigests.stream(), messages.stream().map(Suspension::computeDigest))
            .toList(),
        turnInterrupted,
        afterCrash,
        false);
  }

  Suspension withPendingApproval() {
    return new Suspension(messageDigests, true, afterCrash, true);
  }

  private static String computeDigest(Entry.User message) {
    String content = message.prompt() + message.files().stream().map(StoredFile::id).toList();
    return UUID.nameUUIDFromBytes(content.getBytes(StandardCharsets.UTF_8)).toString();
  }
}
