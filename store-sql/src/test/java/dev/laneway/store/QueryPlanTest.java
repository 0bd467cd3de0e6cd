package dev.laneway.store;

import static dev.laneway.store.Samples.BOT;
import static dev.laneway.store.Samples.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.session.Conversations;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.WaitCause;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cost of a turn's or start-up's queries must not grow with the number of finished rows. */
final class QueryPlanTest {
  /** A full scan is allowed only on the partial indexes of unfinished rows. */
  private static final Pattern BOUNDED_SCAN =
      Pattern.compile(
          "SCAN CONSTANT ROW|SCAN"
              + " .*(messages_unfinished|outbox_unsent|outbox_undeliverable|cron_jobs_scheduled|approvals_pending).*");

  private static void runQueries(Tables tables) {
    tables.messages().find(BOT, "c", "1");
    tables.messages().listLatestInSession("s", 1);
    tables.messages().listLatestFromSender("p", 1);
    tables.messages().listUnfinished("s");
    tables.messageEvents().append(1, new MessageEvent.Wait(NOW, WaitCause.LANE, "main"));
    tables.messageEvents().list(1);
    tables.search().listFailedSince(NOW, 0, 1);
    tables.senderData("c:p").listMessageNumbers("s");
    tables.messages().listSessionsWithUnfinished();
    tables.sessions().list("agent:", new Conversations.Cursor(NOW, "s"), 1);
    tables.history().listFrom("s", 1);
    tables.history().listBefore("s", 1, 1);
    tables.keyValues().listWithPrefix("s", "p");
    tables.outbox().insert(Samples.createChunk(0, "c", ""));
    tables.outbox().findFirstUnsent(BOT, "c");
    tables.outbox().moveUnsent(BOT, "c", "d");
    tables.outbox().findSent(BOT, "1");
    tables.outbox().listChatsWithUnsent();
    tables.outbox().listForMessage(1);
    tables.outbox().listOpen(0, 1);
    tables.outbox().countOpen();
    tables.outbox().listUnsentInSession("s");
    tables.outbox().listDelayed();
    tables.outbox().countUnsent(BOT);
    tables.outbox().lockIfUnsent(1);
    tables.retryAfters().listActive(NOW);
    tables.jobs().listNextIds(1);
    tables.jobs().listBySender("p");
    tables.tasks().findUnfinished(1);
    tables.tasks().listUnfinishedByOwner("s");
    tables.tasks().findWait("s");
    tables.pendingHistory().listBySession("s");
    tables.approvals().findUnconsumed("s");
    tables.approvals().listPending();
    tables.approvals().listForMessage(1);
    tables.buttonMenus().listOpen("s");
    tables.buttonMenus().closeTopic("t");
    tables.buttonMenus().deleteExpiredBefore(NOW);
  }

  @Test
  void explain_turnAndStartupQueries_useIndexes(@TempDir Path directory) throws SQLException {
    Path file = directory.resolve("laneway.db");
    SqlStore.openSqlite(file).close();
    List<String> queries = new ArrayList<>();
    try (Database database = SqliteDatabase.openExclusive(file);
        Connection delegate = database.connect(Database.Access.WRITE)) {
      Connection recording =
          (Connection)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {Connection.class},
                  (_, method, arguments) -> {
                    queries.add((String) arguments[0]);
                    return method.invoke(delegate, arguments);
                  });
      runQueries(new SqlTables(new SqlConnection(database, recording, Database.Access.WRITE)));

      SqlConnection connection = new SqlConnection(database, delegate, Database.Access.WRITE);
      assertThat(queries)
          .hasSizeGreaterThan(15)
          .allSatisfy(sql -> {
            List<String> plan =
                connection.queryList(
                    "EXPLAIN QUERY PLAN " + sql,
                    SqlParameters.of(),
                    row -> row.getString("detail"));
            assertThat(plan)
                .as(sql)
                .filteredOn(planNode -> planNode.startsWith("SCAN"))
                .allMatch(BOUNDED_SCAN.asMatchPredicate());
            if (sql.contains("outcome = 'failed'")) {
              assertThat(plan.getFirst()).as(sql).contains("messages_failed_by_group");
            }
            if (sql.contains("outcome IS NULL")) {
              assertThat(plan.getFirst()).as(sql).contains("messages_unfinished");
            }
            if (sql.endsWith("DESC LIMIT ?") || sql.endsWith("LIMIT 1")) {
              assertThat(plan).as(sql).noneMatch(planNode -> planNode.contains("TEMP B-TREE"));
            }
          });
    }
  }
}
