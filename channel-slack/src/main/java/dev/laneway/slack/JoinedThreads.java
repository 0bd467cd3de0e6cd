package dev.laneway.slack;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelState;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tracks the threads in which the bot participates. Eviction retains the newest {@code
 * MAX_THREADS}.
 */
final class JoinedThreads {
  private static final int MAX_THREADS = 5_000;
  private static final Comparator<Address> NEWEST_FIRST =
      Comparator.comparing((Address thread) -> requireNonNull(thread.thread())).reversed();

  /**
   * The bot's participation in a thread. The constant names are persisted in {@link ChannelState}.
   */
  enum Participation {
    /** The bot has only posted in the thread. */
    WROTE,
    /** The bot was addressed in the thread, so its session already contains the root message. */
    ASKED
  }

  private final Map<Address, Participation> threads = new ConcurrentHashMap<>();
  private final ChannelState state;

  JoinedThreads(ChannelState state) {
    this.state = state;
  }

  /** Blocks while loading the stored threads. */
  void loadThreads() {
    state
        .withPrefix("thread/")
        .forEach((key, participation) -> {
          String[] keySegments = key.split("/", 3);
          threads.putIfAbsent(
              new Address(keySegments[1], keySegments[2]), Participation.valueOf(participation));
        });
    evictOldestThreads();
  }

  private void evictOldestThreads() {
    for (Address evicted :
        threads.keySet().stream().sorted(NEWEST_FIRST).skip(MAX_THREADS).toList()) {
      threads.remove(evicted);
      state.remove(toStateKey(evicted));
    }
  }

  Optional<Participation> findParticipation(Address address) {
    return Optional.ofNullable(threads.get(address));
  }

  void recordParticipation(Address address, Participation participation) {
    if (address.thread() == null) {
      return;
    }
    Participation previous =
        participation == Participation.ASKED
            ? threads.put(address, participation)
            : threads.putIfAbsent(address, participation);
    if (previous == null || previous.compareTo(participation) < 0) {
      state.put(toStateKey(address), participation.name());
    }
    if (threads.size() > 2 * MAX_THREADS) {
      evictOldestThreads();
    }
  }

  /** Returns the root timestamps of the newest {@code count} joined threads in {@code chat}. */
  List<String> findNewestThreads(String chat, int count) {
    return threads.keySet().stream()
        .filter(thread -> thread.chat().equals(chat))
        .sorted(NEWEST_FIRST)
        .limit(count)
        .map(thread -> requireNonNull(thread.thread()))
        .toList();
  }

  private static String toStateKey(Address thread) {
    return "thread/" + thread.chat() + "/" + thread.thread();
  }
}
