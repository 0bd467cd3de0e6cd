package dev.laneway.store;

import dev.laneway.plugin.channel.Address;
import dev.laneway.store.model.AccountId;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the current result row by column name. An undecodable value throws {@link
 * SQLDataException}.
 */
final class RowReader {
  private final ResultSet results;
  private final Map<String, Integer> columnIndexes;

  /** Converts a row to an object. */
  @FunctionalInterface
  interface RowMapper<T> {
    T read(RowReader row) throws SQLException;
  }

  RowReader(ResultSet results, Map<String, Integer> columnIndexes) {
    this.results = results;
    this.columnIndexes = columnIndexes;
  }

  String getString(String column) throws SQLException {
    return requireValue(column, getNullableString(column));
  }

  /** Reads a column of type TEXT. */
  @Nullable String getNullableString(String column) throws SQLException {
    // SQLite's driver allocates a direct buffer in getString, which costs more than decoding here.
    byte[] stored = results.getBytes(getIndex(column));
    return stored == null ? null : TextEscaper.decode(new String(stored, StandardCharsets.UTF_8));
  }

  long getLong(String column) throws SQLException {
    return results.getLong(getIndex(column));
  }

  int getInt(String column) throws SQLException {
    return results.getInt(getIndex(column));
  }

  @Nullable Long getNullableLong(String column) throws SQLException {
    long number = getLong(column);
    return number == 0 && results.wasNull() ? null : number;
  }

  boolean getBoolean(String column) throws SQLException {
    return getLong(column) != 0;
  }

  Instant getInstant(String column) throws SQLException {
    return Instant.ofEpochMilli(getLong(column));
  }

  @Nullable Instant getNullableInstant(String column) throws SQLException {
    Long millis = getNullableLong(column);
    return millis == null ? null : Instant.ofEpochMilli(millis);
  }

  <E extends Enum<E>> E getEnum(String column, EnumCodec<E> codec) throws SQLException {
    return requireValue(column, getNullableEnum(column, codec));
  }

  <E extends Enum<E>> @Nullable E getNullableEnum(String column, EnumCodec<E> codec)
      throws SQLException {
    String code = getNullableString(column);
    try {
      return code == null ? null : codec.decode(code);
    } catch (IllegalArgumentException e) {
      throw createCorruptionException(column, "has the unknown code \"" + code + "\"", e);
    }
  }

  <T> List<T> getList(String column, JsonArrayCodec<T> codec) throws SQLException {
    try {
      return codec.decode(getString(column));
    } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException e) {
      throw createCorruptionException(column, "is not a JSON array of " + codec.fields(), e);
    }
  }

  byte[] getBytes(String column) throws SQLException {
    return requireValue(column, results.getBytes(getIndex(column)));
  }

  AccountId getAccount() throws SQLException {
    return new AccountId(getString("channel"), getString("account"));
  }

  Address getAddress() throws SQLException {
    return new Address(getString("chat"), getNullableString("thread"));
  }

  /** Returns every column as text, without decoding codes or lists. */
  Map<String, @Nullable String> toMap() throws SQLException {
    Map<String, @Nullable String> columns = new LinkedHashMap<>();
    for (String column : columnIndexes.keySet()) {
      String stored = results.getString(getIndex(column));
      columns.put(column, stored == null ? null : TextEscaper.decode(stored));
    }
    return columns;
  }

  private int getIndex(String column) {
    Integer index = columnIndexes.get(column);
    if (index == null) {
      throw new IllegalArgumentException(
          "Column " + column + " is not in " + columnIndexes.keySet());
    }
    return index;
  }

  private static <T> T requireValue(String column, @Nullable T value) throws SQLException {
    if (value == null) {
      throw createCorruptionException(column, "is null", null);
    }
    return value;
  }

  private static SQLDataException createCorruptionException(
      String column, String problem, @Nullable Exception cause) {
    return new SQLDataException("a row is corrupt: column " + column + " " + problem, cause);
  }
}
