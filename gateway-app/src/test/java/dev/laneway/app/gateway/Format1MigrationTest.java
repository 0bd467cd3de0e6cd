package dev.laneway.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.PendingHistoryTable;
import dev.laneway.store.api.RetryAfterTable;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import dev.laneway.store.api.TaskTable;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.Job;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import dev.laneway.store.model.Schedule;
import dev.laneway.store.model.SessionRequest;
import dev.laneway.store.model.StoredJob;
import dev.laneway.store.model.StoredTask;
import dev.laneway.store.model.TaskOwner;
import dev.laneway.store.model.TaskSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Migrates format 1 databases that contain every kind of background state. The format 1 build wrote
 * both fixtures, which are never changed: its gateway was killed while a run waited for a subagent,
 * and its store then added the forwarded requests on PostgreSQL.
 */
@Tag("e2e")
final class Format1MigrationTest {
  private static final AccountId BOT = new AccountId("telegram", "default");
  private static final String CHAT_SESSION = "agent:main:chat";

  private static PostgresServer postgres;

  @TempDir Path home;

  enum Backend {
    SQLITE,
    POSTGRES
  }

  @BeforeAll
  static void startPostgres() {
    postgres = PostgresServer.launch();
  }

  @AfterAll
  static void stopPostgres() {
    postgres.close();
  }

  @ParameterizedTest
  @EnumSource
  void migrate_backgroundState_preservesAllRecords(Backend backend) throws Exception {
    loadFixture(backend);
    inspectMigrated(
        backend,
        tables -> {
          List<StoredJob> jobs = tables.jobs().listAll();
          assertThat(jobs)
              .extracting(
                  StoredJob::id,
                  stored -> stored.job().mode(),
                  StoredJob::lastTaskId,
                  StoredJob::nextFireAt)
              .containsExactly(
                  tuple(1L, Job.Mode.REMINDER, 0L, Instant.parse("2028-02-29T08:00:00Z")),
                  tuple(2L, Job.Mode.ISOLATED, 1L, Instant.parse("2090-01-01T09:00:00Z")),
                  tuple(3L, Job.Mode.SESSION, 0L, null),
                  tuple(4L, Job.Mode.REMINDER, 0L, Instant.parse("2090-01-02T09:00:00Z")));
          Job job = jobs.getFirst().job();
          var source =
              new MessageSource(
                  BOT,
                  new Address("-100", "5"),
                  "1000-1",
                  "telegram:7",
                  "User7",
                  Role.OWNER,
                  true,
                  List.of(
                      new MessageSource.AccessAttribute(
                          MessageSource.AccessAttribute.Kind.SENDER, "7"),
                      new MessageSource.AccessAttribute(
                          MessageSource.AccessAttribute.Kind.GROUP, "-100"),
                      new MessageSource.AccessAttribute(
                          MessageSource.AccessAttribute.Kind.GROUP, "5")));
          assertThat(job.schedule().createdAt())
              .isBetween("2027-01-07T12:00:00Z", "2027-01-07T13:00:00Z");
          assertThat(job)
              .isEqualTo(
                  new Job(
                      "Tea, né? 😀",
                      new Schedule(
                          Schedule.Kind.CRON,
                          "0 9 29 2 *",
                          "Europe/Rome",
                          job.schedule().createdAt()),
                      Job.Mode.REMINDER,
                      "Tea, né? 😀",
                      new TaskOwner("agent:main:telegram:group:-100:topic:5", source),
                      "main",
                      true));
          assertThat(tables.jobs().listQuarantined().get(5L)).contains("corrupt job", "ISO?ATED");
          assertThat(tables.jobs().insert(job, Instant.EPOCH).id()).isEqualTo(7);

          StoredTask child = tables.tasks().listUnfinishedByOwner(CHAT_SESSION).getFirst();
          assertThat(child.spec())
              .extracting(
                  TaskSpec::kind, TaskSpec::label, TaskSpec::parentMessageNumber, TaskSpec::depth)
              .containsExactly(TaskSpec.Kind.SUBAGENT, "dig", 4L, 1);
          assertThat(tables.tasks().findWait(CHAT_SESSION))
              .contains(new TaskTable.Wait(CHAT_SESSION, 2, child.spec().sessionKey()));
          assertThat(tables.tasks().listEnded())
              .extracting(StoredTask::id, task -> task.result().outcome())
              .containsExactly(tuple(1L, Outcome.ANSWERED));
          assertThat(tables.tasks().insert(child.spec(), "m", Instant.EPOCH).id()).isEqualTo(3);
          assertThat(tables.pendingHistory().listBySession(CHAT_SESSION))
              .containsExactly(
                  new PendingHistoryTable.PendingEntry(2, CHAT_SESSION, "Stretch", List.of()));
          assertThat(tables.pendingHistory().allocateId()).isEqualTo(3);

          // The first connection to a restarted PostgreSQL server refunds the interrupted attempt.
          int expectedAttemptCount = backend == Backend.SQLITE ? 1 : 0;
          assertThat(tables.messages().listUnfinished(CHAT_SESSION))
              .extracting(
                  message -> message.content().text(), message -> message.state().attemptCount())
              .containsExactly(tuple("delegate", expectedAttemptCount), tuple("waiting", 0));
          assertThat(tables.outbox().findFirstUnsent(BOT, "7"))
              .map(OutboxRow::messageNumber)
              .contains(7L);
          assertThat(tables.retryAfters().listActive(Instant.EPOCH))
              .extracting(deadline -> deadline.chat().chat(), RetryAfterTable.Deadline::duration)
              .containsExactly(tuple("7", Duration.ofMinutes(10)));
          assertThat(tables.pairing().isPaired(BOT, "telegram:8")).isTrue();
          assertThat(tables.pairing().listRequests())
              .extracting(request -> request.firstMessage().content().text())
              .containsExactly("let me in");
          assertThat(tables.rejections().listLatest(1).getFirst().remediation()).contains("-200");
        });
    try (Connection connection = connect(backend);
        Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery("SELECT DISTINCT scope FROM key_values ORDER BY scope")) {
      List<String> scopes = new ArrayList<>();
      while (rows.next()) {
        scopes.add(rows.getString("scope"));
      }
      assertThat(scopes).containsExactly("owner-chat", "server");
    }
  }

  @ParameterizedTest
  @EnumSource
  void migrate_corruptValues_quarantinesRecordsAndRestoresCounter(Backend backend)
      throws Exception {
    loadFixture(backend);
    executeSql(backend, "UPDATE named_values SET content = content || '?' WHERE scope = 'counter'");
    executeSql(
        backend,
        "UPDATE named_values SET content = '?' || content WHERE content LIKE '%paused job%' OR"
            + " scope = 'task/wait'");
    executeSql(backend, "INSERT INTO mail (session_key, body) VALUES ('s', '?')");
    inspectMigrated(
        backend,
        tables -> {
          List<StoredJob> jobs = tables.jobs().listAll();
          assertThat(jobs).extracting(StoredJob::id).containsExactly(1L, 2L, 4L);
          assertThat(tables.jobs().listQuarantined().get(3L))
              .startsWith("?{")
              .contains("paused job");
          assertThat(tables.jobs().insert(jobs.getFirst().job(), Instant.EPOCH).id()).isEqualTo(6);
          assertThat(tables.keyValues().get("task/wait", CHAT_SESSION)).isPresent();
        });
    assertThat(
            executeSql(backend, "DELETE FROM quarantined_rows WHERE source = 'forwarded_requests'"))
        .isOne();
  }

  @ParameterizedTest
  @EnumSource
  void migrate_failedStatement_leavesFormat1Intact(Backend backend) throws Exception {
    loadFixture(backend);
    executeSql(backend, "CREATE TABLE retry_after_deadlines (id INTEGER)");
    assertThatThrownBy(() -> inspectMigrated(backend, _ -> {})).isInstanceOf(StoreException.class);
    assertThat(executeSql(backend, "UPDATE messages SET tries = tries")).isEqualTo(7);
    executeSql(backend, "DROP TABLE retry_after_deadlines");
    inspectMigrated(backend, tables -> assertThat(tables.jobs().listAll()).hasSize(4));
  }

  @Test
  void migrate_forwardedRequests_preservesAllVariants() throws Exception {
    loadFixture(Backend.POSTGRES);
    String sessionKey = "agent:main:other";
    var requester = new Requester("telegram:7", true);
    var key = new MessageKey(BOT, "-100", "901");
    var source =
        new MessageSource(
            BOT,
            new Address("-100", "6"),
            "901",
            "telegram:7",
            "Ada",
            Role.OWNER,
            true,
            List.of(
                new MessageSource.AccessAttribute(MessageSource.AccessAttribute.Kind.SENDER, "7"),
                new MessageSource.AccessAttribute(
                    MessageSource.AccessAttribute.Kind.GROUP, "-100")));
    var content =
        new MessageContent(
            "album",
            "",
            List.of(new StoredFile("f", "a.png", "image/png", 3)),
            List.of(new Attachment.Remote("b.png", "image/png", 4, "file-b")),
            "album-1");
    inspectMigrated(
        Backend.POSTGRES,
        tables -> {
          assertThat(tables.cluster().findSessionOfForwardedMessage(key)).contains(sessionKey);
          assertThat(tables.cluster().takeRequests(sessionKey).values())
              .containsExactly(
                  new SessionRequest.Deliver(
                      new AdmittedMessage(sessionKey, source, content),
                      List.of(new Attachment.Remote("c.png", "image/png", 5, "file-c"))),
                  new SessionRequest.EnqueueStored(999),
                  new SessionRequest.Stop(requester),
                  new SessionRequest.Cancel("901", requester),
                  new SessionRequest.CancelByNumber(998, requester),
                  new SessionRequest.Edit(key, "edited"),
                  new SessionRequest.Delete(key));
          assertThat(tables.cluster().addRequest(sessionKey, new SessionRequest.Stop(requester)))
              .isEqualTo(9);
        });
  }

  @ParameterizedTest
  @EnumSource
  void start_format1Database_finishesPendingWork(Backend backend) throws Exception {
    loadFixture(backend);
    if (backend == Backend.POSTGRES) {
      // This session's requests refer to messages and files that the fixture does not contain.
      executeSql(backend, "DELETE FROM mail WHERE session_key = 'agent:main:other'");
    }
    List<String> prompts = new CopyOnWriteArrayList<>();
    try (var model = FakeModel.start();
        var gateway = GatewayProcess.fromClasspath(home).withModel(model.getBaseUrl())) {
      model.setHandler(call -> {
        prompts.add(call.getLastText());
        call.sendAnswer(call.getLastText().endsWith("dig") ? "gold" : "ok");
      });
      if (backend == Backend.POSTGRES) {
        gateway.configure("{storage: {url: '%s', schema: 'laneway'}}".formatted(postgres.getUrl()));
      } else {
        Files.move(getSqliteFile(), gateway.getStateDirectory().resolve("laneway.db"));
      }
      GatewayClient client = gateway.start().getClient();
      Awaitility.await()
          .atMost(Duration.ofSeconds(60))
          .untilAsserted(() -> {
            assertThat(prompts)
                .contains("waiting")
                .anyMatch(prompt -> prompt.contains("task 2") && prompt.endsWith("gold"));
            assertThat(
                    client
                        .callMethod("chat.history", Map.of("sessionKey", CHAT_SESSION))
                        .toString())
                .contains("Stretch");
            if (backend == Backend.POSTGRES) {
              assertThat(prompts)
                  .anyMatch(prompt ->
                      prompt.contains("forwarded, né? 😀") && prompt.contains("attached"));
            }
          });
      assertThat(client.callMethod("tasks.list", Map.of()).findValuesAsText("state"))
          .containsExactly("answered", "answered");
      assertThat(client.callMethod("cron.list", Map.of()).findValuesAsText("next"))
          .hasSize(5)
          .contains("paused", "damaged");
    }
  }

  private void loadFixture(Backend backend) throws IOException, SQLException {
    try (InputStream fixture =
        getClass()
            .getResourceAsStream(
                "/formats/format-1-background." + (backend == Backend.SQLITE ? "db" : "sql"))) {
      if (backend == Backend.SQLITE) {
        Files.copy(fixture, getSqliteFile());
      } else {
        executeSql(
            backend,
            "DROP SCHEMA IF EXISTS laneway CASCADE;"
                + new String(fixture.readAllBytes(), StandardCharsets.UTF_8));
      }
    }
  }

  private void inspectMigrated(Backend backend, Consumer<Tables> assertions) {
    try (Store store =
        backend == Backend.SQLITE
            ? SqlStore.openSqlite(getSqliteFile())
            : SqlStore.openPostgres(postgres.getUrl(), "laneway", "test")) {
      assertions.accept(store.begin().tables());
    }
  }

  /** Executes {@code sql} without migrating, and returns the number of changed rows. */
  private int executeSql(Backend backend, String sql) throws SQLException {
    try (Connection connection = connect(backend);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
      return statement.getUpdateCount();
    }
  }

  private Connection connect(Backend backend) throws SQLException {
    return DriverManager.getConnection(
        backend == Backend.SQLITE
            ? "jdbc:sqlite:" + getSqliteFile()
            : "jdbc:postgresql://127.0.0.1:"
                + postgres.getPort()
                + "/postgres?user=laneway&currentSchema=laneway");
  }

  private Path getSqliteFile() {
    return home.resolve("fixture.db");
  }
}
