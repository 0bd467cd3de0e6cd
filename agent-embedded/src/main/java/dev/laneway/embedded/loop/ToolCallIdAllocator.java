package dev.laneway.embedded.loop;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** Allocates unique tool call ids that every provider accepts. */
final class ToolCallIdAllocator {
  private static final Pattern VALID_ID = Pattern.compile("[A-Za-z0-9_-]{1,40}");

  private final Set<String> usedIds = new HashSet<>();

  /** Returns {@code preferredId} if it is valid and unused, and a generated id otherwise. */
  String allocateId(String preferredId) {
    String candidate = preferredId;
    for (int suffix = usedIds.size();
        !VALID_ID.matcher(candidate).matches() || !usedIds.add(candidate);
        suffix++) {
      candidate = "call" + (10_000 + suffix);
    }
    return candidate;
  }
}
