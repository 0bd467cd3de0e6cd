package dev.laneway.store;

import static java.util.Objects.requireNonNull;

import dev.laneway.store.api.NewerFormatException;
import dev.laneway.store.api.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/**
 * Upgrades a database to this build's format. Migration n is the resource {@code migration-n.sql}.
 */
final class Migrations {
  static final int LATEST_VERSION = 3;
  static final String FORMAT_TABLE = "laneway_format";

  private Migrations() {}

  /**
   * Returns the format version, or 0 for an empty database.
   *
   * @throws StoreException if it has a newer format or is not a Laneway database
   */
  static int readVersion(SqlConnection connection, Database database) {
    List<String> tables =
        connection.queryList(
            database.getListTablesSql(), SqlParameters.of(), row -> row.getString("name"));
    if (tables.isEmpty()) {
      return 0;
    }
    if (!tables.contains(FORMAT_TABLE)) {
      throw new StoreException(
          "The database "
              + database.getName()
              + " belongs to another program, and was not modified");
    }
    int version =
        connection
            .queryList(
                "SELECT MAX(version) AS version FROM " + FORMAT_TABLE,
                SqlParameters.of(),
                row -> row.getInt("version"))
            .getFirst();
    if (version > LATEST_VERSION) {
      throw new NewerFormatException(
          "The database %s has format %d, from a newer Laneway; this one reads up to format %d. It was not modified: upgrade Laneway"
              .formatted(database.getName(), version, LATEST_VERSION));
    }
    return version;
  }

  /** Applies all missing migrations in one transaction, so a crash leaves the old format intact. */
  static void apply(SqlConnection connection, Database database) {
    connection.begin();
    database.prepareForMigration(connection);
    int storedVersion = readVersion(connection, database);
    // A statement that converts a large table can outlast the socket timeout.
    boolean convertsRows = storedVersion > 0 && storedVersion < LATEST_VERSION;
    int timeoutMillis = convertsRows ? connection.replaceSocketTimeout(0) : 0;
    if (storedVersion == 0) {
      connection.executeUncached("CREATE TABLE " + FORMAT_TABLE + " (version INTEGER PRIMARY KEY)");
    }
    for (int version = storedVersion + 1; version <= LATEST_VERSION; version++) {
      loadStatements("migration-" + version, database).forEach(connection::executeUncached);
      if (version == 3) {
        loadStatements("migration-3-" + database.getDialectName(), database)
            .forEach(connection::executeUncached);
      }
      if (version == 2 && storedVersion == 1) {
        new Format1Converter(connection).convertAll();
      }
      connection.update(
          NamedSql.buildInsert(FORMAT_TABLE, "version"), SqlParameters.of("version", version));
    }
    if (storedVersion > 0 && storedVersion < 3) {
      new TextIndexWriter(connection).indexAll();
    }
    connection.commit();
    if (convertsRows) {
      connection.replaceSocketTimeout(timeoutMillis);
    }
  }

  private static List<String> loadStatements(String scriptName, Database database) {
    String name = scriptName + ".sql";
    try (InputStream resource = requireNonNull(Migrations.class.getResourceAsStream(name), name)) {
      String script = new String(resource.readAllBytes(), StandardCharsets.UTF_8);
      for (Map.Entry<String, String> placeholder : database.getSchemaPlaceholders().entrySet()) {
        script = script.replace("{" + placeholder.getKey() + "}", placeholder.getValue());
      }
      return List.of(script.split(";\\R+"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
