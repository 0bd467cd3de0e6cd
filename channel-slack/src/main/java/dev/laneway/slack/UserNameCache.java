package dev.laneway.slack;

import static com.slack.api.methods.RequestFormBuilder.toForm;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.slack.api.methods.Methods;
import com.slack.api.methods.request.users.UsersInfoRequest;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Caches user names, which events omit. If a lookup fails, the user id is used so that the message
 * is not delayed.
 */
final class UserNameCache {
  private static final Logger log = LoggerFactory.getLogger(UserNameCache.class);
  private static final Duration FAILURE_COOLDOWN = Duration.ofSeconds(30);

  private record SlackUserProfile(@Nullable String displayName, @Nullable String realName) {}

  private record SlackUser(@Nullable String name, @Nullable SlackUserProfile profile) {}

  private record UserInfo(SlackUser user) {}

  private final Cache<String, String> names =
      Caffeine.newBuilder()
          .maximumSize(10_000)
          .expireAfterWrite(Duration.ofHours(6))
          .executor(Runnable::run)
          .build();
  private final SlackApiClient api;
  private final Cooldown cooldown;

  UserNameCache(SlackApiClient api, InstantSource clock) {
    this.api = api;
    this.cooldown = new Cooldown(clock);
  }

  /** Returns the cached name, or {@code userId} if there is none. */
  String getCachedName(String userId) {
    return requireNonNullElse(names.getIfPresent(userId), userId);
  }

  String resolveName(String userId) throws InterruptedException {
    if (names.getIfPresent(userId) == null && cooldown.isExpired()) {
      try {
        var request = UsersInfoRequest.builder().user(userId).build();
        names.put(
            userId,
            selectDisplayName(
                api.callMethod(Methods.USERS_INFO, toForm(request), UserInfo.class), userId));
      } catch (ChannelException e) {
        log.debug("users.info failed for {}: {}", userId, e.getMessage());
        switch (e.failure()) {
          case Failure.Rejected _ -> names.put(userId, userId);
          case Failure.RateLimited limited -> cooldown.start(limited.retryAfter());
          default -> cooldown.start(FAILURE_COOLDOWN);
        }
      }
    }
    return getCachedName(userId);
  }

  private static String selectDisplayName(UserInfo info, String userId) {
    SlackUserProfile profile =
        requireNonNullElse(info.user().profile(), new SlackUserProfile(null, null));
    for (String name :
        Arrays.<@Nullable String>asList(
            profile.displayName(), profile.realName(), info.user().name())) {
      if (name != null && !name.isBlank()) {
        return name;
      }
    }
    return userId;
  }
}
