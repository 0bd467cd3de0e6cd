package dev.laneway.queue;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Deadlock detection in a wait-for graph where each node waits for at most one other. */
public final class WaitCycles {
  private WaitCycles() {}

  /**
   * Returns true if {@code target} equals {@code waiter} or transitively waits for it, so that
   * {@code waiter} would deadlock by waiting for {@code target}. It terminates even if the graph
   * already contains a cycle.
   *
   * @param findAwaited returns the node that its argument currently waits for, if any
   */
  public static <T> boolean wouldCreateCycle(
      T waiter, T target, Function<T, Optional<T>> findAwaited) {
    Set<T> visited = new HashSet<>();
    Optional<T> next = Optional.of(target);
    while (next.isPresent() && visited.add(next.get())) {
      next = findAwaited.apply(next.get());
    }
    return visited.contains(waiter);
  }
}
