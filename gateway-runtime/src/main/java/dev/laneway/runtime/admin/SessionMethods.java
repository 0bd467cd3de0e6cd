package dev.laneway.runtime.admin;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.TextIndex;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code sessions.search}, {@code sessions.rename} and {@code sessions.delete}, also to
 * guests.
 */
final class SessionMethods implements GatewayComponent {
  private static final int DEFAULT_LIMIT = 30;
  private static final int MAX_LIMIT = 200;
  private static final int MAX_QUERY_LENGTH = 1000;
  private static final int MAX_TITLE_LENGTH = 200;

  record SearchParams(String query, int limit, @Nullable Long before) {}

  record RenameParams(String key, String title) {}

  record KeyParams(String key) {}

  private final Endpoints endpoints;
  private final Store store;
  private final Conversations conversations;
  private final SessionControl sessions;
  private final RetentionDeleter deleter;
  private final SearchIndexer indexer;
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();

  SessionMethods(
      Endpoints endpoints,
      Store store,
      Conversations conversations,
      SessionControl sessions,
      RetentionDeleter deleter,
      SearchIndexer indexer) {
    this.endpoints = endpoints;
    this.store = store;
    this.conversations = conversations;
    this.sessions = sessions;
    this.deleter = deleter;
    this.indexer = indexer;
  }

  @Override
  public void registerEndpoints() {
    registerBlockingMethod(
        "sessions.search", Scope.READ_OWN, SearchParams.class, this::searchSessions);
    registerBlockingMethod(
        "sessions.rename", Scope.WRITE_OWN, RenameParams.class, this::renameSession);
    registerBlockingMethod(
        "sessions.delete", Scope.WRITE_OWN, KeyParams.class, this::deleteSession);
  }

  private <P> void registerBlockingMethod(
      String name, Scope scope, Class<P> paramsType, BiFunction<Client, P, Object> method) {
    endpoints.method(
        name,
        scope,
        paramsType,
        (client, params) ->
            CompletableFuture.supplyAsync(() -> method.apply(client, params), executor));
  }

  private TextIndex.Page searchSessions(Client client, SearchParams params) {
    if (params.query().length() > MAX_QUERY_LENGTH) {
      throw AdminMethodRegistrar.createInvalidRequest(
          "A search query can have at most " + MAX_QUERY_LENGTH + " characters.");
    }
    if (store.read(tables -> tables.textIndex().hasPending())) {
      indexer.scheduleIndexing();
      // If the database cannot be written, the search omits only the newest entries.
      indexer.indexBatch().exceptionally(_ -> false).join();
    }
    String keyPrefix = getKeyPrefix(client, Scope.READ);
    int limit = AdminMethodRegistrar.resolveLimit(params.limit(), DEFAULT_LIMIT, MAX_LIMIT);
    return store.read(tables ->
        tables
            .textIndex()
            .searchSessions(
                params.query(),
                keyPrefix,
                requireNonNullElse(params.before(), Long.MAX_VALUE),
                limit));
  }

  private RenameParams renameSession(Client client, RenameParams params) {
    String key = getAuthorizedSession(client, Scope.WRITE, params.key()).key();
    String title = params.title().replaceAll("[\\h\\v\\p{Cc}]+", " ").strip();
    if (title.isEmpty() || title.length() > MAX_TITLE_LENGTH) {
      throw AdminMethodRegistrar.createInvalidRequest(
          "A title must have 1 to " + MAX_TITLE_LENGTH + " characters.");
    }
    sessions.renameSession(key, title).join();
    return new RenameParams(key, title);
  }

  private KeyParams deleteSession(Client client, KeyParams params) {
    SessionRow row = getAuthorizedSession(client, Scope.ADMIN, params.key());
    try {
      if (!deleter.deleteSession(row)) {
        throw AdminMethodRegistrar.createInvalidRequest(
            "The session is in use: it has unfinished messages or unsent replies. Let them end, or"
                + " stop or discard them first.");
      }
      return new KeyParams(row.key());
    } catch (InterruptedException _) {
      throw new MethodException(
          MethodException.Code.UNAVAILABLE,
          "The gateway is stopping. Delete the session again later.");
    }
  }

  /**
   * Returns the session {@code rawKey}, which must be the client's own unless it has {@code
   * scopeForAll}.
   */
  private SessionRow getAuthorizedSession(Client client, Scope scopeForAll, String rawKey) {
    String key;
    try {
      key = conversations.canonicalKey(rawKey);
    } catch (IllegalArgumentException e) {
      throw AdminMethodRegistrar.createInvalidRequest(String.valueOf(e.getMessage()));
    }
    if (!key.startsWith(getKeyPrefix(client, scopeForAll))) {
      throw new MethodException(MethodException.Code.FORBIDDEN, "That session is not yours.");
    }
    return store
        .read(tables -> tables.sessions().find(key))
        .orElseThrow(() ->
            AdminMethodRegistrar.createInvalidRequest(
                "There is no session " + Excerpts.truncateToLine(key, 200) + "."));
  }

  private String getKeyPrefix(Client client, Scope scopeForAll) {
    return client.has(scopeForAll) ? "" : conversations.canonicalKey(client.id()) + ":";
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }
}
