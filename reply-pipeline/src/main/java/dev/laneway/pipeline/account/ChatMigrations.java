package dev.laneway.pipeline.account;

import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;

/** Maps between the old and new ids of chats that a platform migrated. */
public final class ChatMigrations {
  private static final String NEW_ID_SCOPE = "moved-to/";
  private static final String ORIGINAL_ID_SCOPE = "moved-from/";

  private ChatMigrations() {}

  public static void prefetchOriginalChat(Tables tables, AccountId account, String chat) {
    tables.keyValues().prefetch(ORIGINAL_ID_SCOPE + account, chat);
  }

  public static void prefetchCurrentChat(Tables tables, AccountId account, String chat) {
    tables.keyValues().prefetch(NEW_ID_SCOPE + account, chat);
  }

  public static void recordMigration(
      Tables tables, AccountId account, String oldChat, String newChat) {
    tables.keyValues().put(NEW_ID_SCOPE + account, oldChat, newChat);
    tables
        .keyValues()
        .put(ORIGINAL_ID_SCOPE + account, newChat, getOriginalChat(tables, account, oldChat));
  }

  /** Returns the chat's original id, which its session key and configuration continue to use. */
  public static String getOriginalChat(Tables tables, AccountId account, String chat) {
    return tables.keyValues().get(ORIGINAL_ID_SCOPE + account, chat).orElse(chat);
  }

  /** Returns the id that replaced {@code chat}, or {@code chat} itself if it was not migrated. */
  public static String getCurrentChat(Tables tables, AccountId account, String chat) {
    return tables.keyValues().get(NEW_ID_SCOPE + account, chat).orElse(chat);
  }
}
