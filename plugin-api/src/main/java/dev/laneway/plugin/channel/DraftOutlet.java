package dev.laneway.plugin.channel;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A platform's native streaming API. The gateway prefers a {@link Draft} to a preview made of a
 * message and its edits.
 *
 * <p>Calls follow the contract of {@link Outlet}. Calls for one draft are serialized, but may
 * overlap other calls to its chat. A {@link Failure.RateLimited} delays only drafts.
 */
public interface DraftOutlet {
  /**
   * Creates a draft, without I/O. Returns empty if the platform has no drafts at the request's
   * address, in which case the gateway falls back to edits.
   */
  Optional<Draft> createDraft(DraftRequest request);

  /**
   * Removes a {@link Draft.Persistent} that was not completed, possibly after a restart. A missing
   * draft is not an error.
   *
   * @param key the draft's {@link DraftRequest#key}
   * @param draftId the result of {@link Draft#update}; null if the result of the first update is
   *     unknown, so that the channel must look the draft up
   */
  default void deleteDraft(Address address, String key, @Nullable String draftId)
      throws ChannelException, InterruptedException {}

  /** Returns the minimum interval between two updates of one draft. */
  default Duration getUpdateInterval() {
    return Duration.ofSeconds(1);
  }

  /**
   * Returns the rate limit that the account's drafts share. It does not apply to the first update
   * of a draft.
   */
  default Rate getUpdateRate() {
    return new Rate(10, Duration.ofMillis(100));
  }
}
