package dev.laneway.store;

import static dev.laneway.store.JsonTrees.getBoolean;
import static dev.laneway.store.JsonTrees.getList;
import static dev.laneway.store.JsonTrees.getLong;
import static dev.laneway.store.JsonTrees.getNullableString;
import static dev.laneway.store.JsonTrees.getString;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Converts the values that format 1 stored in {@code key_values} to the tables of {@code
 * migration-2.sql}. It uses literal names and no record or codec, so that it keeps working when
 * those change. A record that cannot be converted is quarantined with its original text.
 */
record Format1Converter(SqlConnection connection) {
  private static final Logger log = LoggerFactory.getLogger(Format1Converter.class);
  private static final String OWNER_COLUMNS =
      "owner_session_key, channel, account, chat, thread, platform_id, sender_id, sender_name,"
          + " role, is_group, access_attributes";
  private static final String JOB_COLUMNS =
      "id, next_fire_at, last_task_id, name, schedule_kind, schedule_value, time_zone, created_at,"
          + " mode, agent_id, created_by_agent, body, "
          + OWNER_COLUMNS;
  private static final String TASK_COLUMNS =
      "id, kind, label, session_key, parent_message_id, depth, prompt_id, created_at, end_sequence,"
          + " outcome, reason, "
          + OWNER_COLUMNS;

  void convertAll() {
    convertRecords("cron/job", "cron_jobs", "cron_jobs", JOB_COLUMNS, Format1Converter::convertJob);
    convertRecords(
        "task/open", "tasks", "tasks", TASK_COLUMNS, Format1Converter::convertUnfinishedTask);
    convertRecords("task/ended", "ended_tasks", "tasks", TASK_COLUMNS, this::convertEndedTask);
    convertRecords(
        "task/unwritten",
        "pending_history",
        "pending_history",
        "id, session_key, file_ids, body",
        Format1Converter::convertPendingEntry);
    convertValues(
        "task/wait",
        "task_waits",
        "session_key, epoch, task_id, awaited_session_key",
        Format1Converter::convertWait);
    convertValues(
        "outbox-pauses",
        "retry_after_deadlines",
        "expires_at, channel, account, chat, duration_ms, whole_account",
        Format1Converter::convertRetryAfter);
    deleteScope("cron/due");
    new Format1RequestConverter(connection).convertAll();
  }

  /**
   * Converts a scope of numbered JSON records, with its index, quarantined records and counter.
   *
   * @param name the name of the scope's counter and quarantine source in format 2
   */
  private void convertRecords(
      String scope,
      String name,
      String table,
      String columns,
      BiFunction<Long, JsonNode, SqlParameters> converter) {
    var quarantine = new Quarantine(connection, name);
    NavigableMap<Long, String> records = takeNumberedValues(scope);
    NavigableMap<Long, String> corruptRecords = takeNumberedValues(scope + "/damaged");
    records.forEach((id, json) -> {
      try {
        connection.write(
            NamedSql.buildInsert(table, columns), converter.apply(id, JsonTrees.parse(json)));
      } catch (IllegalArgumentException _) {
        corruptRecords.put(id, json);
      }
    });
    corruptRecords.forEach(quarantine::putContent);
    deleteScope(scope + "/index");

    // The stored ids bound the counter, in case its own value is corrupt.
    long counter = parseId(readScope("counter").getOrDefault(scope, "")).orElse(0);
    long lastId =
        Stream.of(records, corruptRecords)
            .filter(map -> !map.isEmpty())
            .map(NavigableMap::lastKey)
            .reduce(counter, Math::max);
    connection.write(
        NamedSql.buildInsert("counters", "name, last_id"),
        SqlParameters.of("name", name).set("last_id", lastId));
    deleteValue("counter", scope);
  }

  /**
   * Converts a scope of delimited values. One that cannot be parsed stays in {@code key_values}.
   */
  private void convertValues(
      String scope,
      String table,
      String columns,
      BiFunction<String, String, SqlParameters> converter) {
    readScope(scope)
        .forEach((key, value) -> {
          try {
            connection.write(NamedSql.buildInsert(table, columns), converter.apply(key, value));
            deleteValue(scope, key);
          } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
            log.warn("Leaving the corrupt value {} of scope {} in key_values", key, scope);
          }
        });
  }

  private static SqlParameters convertJob(long id, JsonNode stored) {
    JsonNode job = stored.path("job");
    JsonNode schedule = job.path("schedule");
    long nextFireAt = getLong(stored, "next");
    return convertOwner(job.path("asker"))
        .set("id", id)
        .setNullableNumber("next_fire_at", nextFireAt == 0 ? null : nextFireAt)
        .set("last_task_id", getLong(stored, "lastTask"))
        .set("name", getString(job, "name"))
        .set("schedule_kind", getCode(schedule, "kind"))
        .set("schedule_value", getString(schedule, "value"))
        .set("time_zone", getString(schedule, "zone"))
        .set("created_at", getLong(schedule, "anchor"))
        .set("mode", getCode(job, "mode"))
        .set("agent_id", getString(job, "agent").replaceFirst("^agent:", ""))
        .set("created_by_agent", getBoolean(job, "byAgent"))
        .set("body", getString(job, "text"));
  }

  private static SqlParameters convertUnfinishedTask(long id, JsonNode task) {
    JsonNode spec = task.path("assignment");
    return convertOwner(spec.path("asker"))
        .set("id", id)
        .set("kind", getCode(spec, "kind"))
        .set("label", getString(spec, "label"))
        .set("session_key", getString(spec, "session"))
        .set("parent_message_id", getLong(spec, "cause"))
        .set("depth", getLong(spec, "depth"))
        .set("prompt_id", getString(task, "messageId"))
        .set("created_at", getLong(task, "createdAt"))
        .setNull("end_sequence", "outcome", "reason");
  }

  /**
   * An ended task's key is its end sequence, so its id can be corrupt and collide with another's.
   */
  private SqlParameters convertEndedTask(long sequence, JsonNode task) {
    long id = getLong(task, "id");
    if (connection.exists("SELECT 1 FROM tasks WHERE id = :id", SqlParameters.of("id", id))) {
      throw new IllegalArgumentException("duplicate task id " + id);
    }
    return convertUnfinishedTask(id, task)
        .set("end_sequence", sequence)
        .set("outcome", getCode(task.path("ending"), "outcome"))
        .set("reason", getString(task.path("ending"), "reason"));
  }

  private static SqlParameters convertOwner(JsonNode owner) {
    JsonNode source = Format1RequestConverter.convertSource(owner.path("origin"));
    return SqlParameters.of("owner_session_key", getString(owner, "session"))
        .set("channel", getString(source, "channel"))
        .set("account", getString(source, "account"))
        .set("chat", getString(source, "chat"))
        .set("thread", getNullableString(source, "thread"))
        .set("platform_id", getString(source, "id"))
        .set("sender_id", getString(source, "senderId"))
        .set("sender_name", getString(source, "senderName"))
        .set("role", getString(source, "role"))
        .set("is_group", getBoolean(source, "isGroup"))
        .set("access_attributes", source.path("accessAttributes").toString());
  }

  private static SqlParameters convertPendingEntry(long id, JsonNode entry) {
    return SqlParameters.of("id", id)
        .set("session_key", getString(entry, "session"))
        .set(
            "file_ids",
            JsonTrees.writeUnicode(
                getList(entry, "fileIds", fileId -> Map.of("id", fileId.asText()))))
        .set("body", getString(entry, "text"));
  }

  /** The value is {@code <epoch> <task id> <awaited session>}. */
  private static SqlParameters convertWait(String sessionKey, String value) {
    String[] fields = value.split(" ", 3);
    return SqlParameters.of("session_key", sessionKey)
        .set("epoch", Long.parseLong(fields[0]))
        .set("task_id", Long.parseLong(fields[1]))
        .set("awaited_session_key", fields[2]);
  }

  /**
   * The key has the deadline, channel, account and chat on four lines. The value is {@code <millis>
   * <whole account>}.
   */
  private static SqlParameters convertRetryAfter(String key, String value) {
    String[] keyFields = key.split("\n", 4);
    String[] valueFields = value.split(" ", 2);
    return SqlParameters.of("expires_at", Long.parseLong(keyFields[0]))
        .set("channel", keyFields[1])
        .set("account", keyFields[2])
        .set("chat", keyFields[3])
        .set("duration_ms", Long.parseLong(valueFields[0]))
        .set("whole_account", Boolean.parseBoolean(valueFields[1]));
  }

  /** Format 2's codes are format 1's JSON values in lower case. */
  private static String getCode(JsonNode object, String field) {
    return getString(object, field).toLowerCase(Locale.ROOT);
  }

  /** Deletes and returns the values of {@code scope} that have a numeric key. */
  private NavigableMap<Long, String> takeNumberedValues(String scope) {
    NavigableMap<Long, String> values = new TreeMap<>();
    readScope(scope)
        .forEach((key, value) ->
            parseId(key)
                .ifPresent(id -> {
                  values.put(id, value);
                  deleteValue(scope, key);
                }));
    return values;
  }

  private static OptionalLong parseId(String text) {
    try {
      return OptionalLong.of(Long.parseLong(text));
    } catch (NumberFormatException _) {
      return OptionalLong.empty();
    }
  }

  private Map<String, String> readScope(String scope) {
    return connection
        .queryList(
            "SELECT name, content FROM key_values WHERE scope = :scope",
            SqlParameters.of("scope", scope),
            row -> Map.entry(row.getString("name"), row.getString("content")))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private void deleteValue(String scope, String key) {
    connection.write(
        "DELETE FROM key_values WHERE scope = :scope AND name = :name",
        SqlParameters.of("scope", scope).set("name", key));
  }

  private void deleteScope(String scope) {
    connection.write(
        "DELETE FROM key_values WHERE scope = :scope", SqlParameters.of("scope", scope));
  }
}
