package dev.laneway.store;

import dev.laneway.plugin.channel.Address;
import dev.laneway.store.model.AccountId;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The named parameters of one statement, converted to their stored representation. */
final class SqlParameters {
  private static final int LARGE_VALUE_LENGTH = 64 << 10;

  private final Map<String, @Nullable Object> values = new HashMap<>();
  private boolean hasLargeValue;
  private long textLength;

  private SqlParameters() {}

  static SqlParameters of() {
    return new SqlParameters();
  }

  static SqlParameters of(String name, String text) {
    return of().set(name, text);
  }

  static SqlParameters of(String name, long number) {
    return of().set(name, number);
  }

  /** Sets {@code channel} and {@code account}. */
  static SqlParameters of(AccountId account) {
    return of().setAccount(account);
  }

  SqlParameters set(String name, @Nullable String text) {
    return text == null ? put(name, null) : setEncoded(name, TextEscaper.encode(text));
  }

  /** Sets a text that is already in its stored representation. */
  SqlParameters setEncoded(String name, String text) {
    hasLargeValue |= text.length() > LARGE_VALUE_LENGTH;
    textLength += text.length();
    return put(name, text);
  }

  /** Sets a PostgreSQL array of texts that are already in their stored representation. */
  SqlParameters setEncoded(String name, String[] texts) {
    return put(name, texts);
  }

  SqlParameters set(String name, long number) {
    return put(name, number);
  }

  SqlParameters set(String name, boolean flag) {
    return set(name, flag ? 1 : 0);
  }

  SqlParameters set(String name, @Nullable Instant time) {
    return put(name, time == null ? null : Long.valueOf(time.toEpochMilli()));
  }

  SqlParameters set(String name, @Nullable Duration duration) {
    return put(name, duration == null ? null : Long.valueOf(duration.toMillis()));
  }

  SqlParameters set(String name, byte[] bytes) {
    hasLargeValue |= bytes.length > LARGE_VALUE_LENGTH;
    return put(name, bytes);
  }

  <E extends Enum<E>> SqlParameters set(String name, EnumCodec<E> codec, @Nullable E constant) {
    return put(name, constant == null ? null : codec.encode(constant));
  }

  <T> SqlParameters set(String name, JsonArrayCodec<T> codec, List<T> items) {
    return set(name, codec.encode(items));
  }

  SqlParameters setNullableNumber(String name, @Nullable Number number) {
    return put(name, number == null ? null : Long.valueOf(number.longValue()));
  }

  SqlParameters setNull(String... names) {
    for (String name : names) {
      put(name, null);
    }
    return this;
  }

  /** Sets {@code channel} and {@code account}. */
  SqlParameters setAccount(AccountId account) {
    return set("channel", account.channel()).set("account", account.name());
  }

  /** Sets {@code chat} and {@code thread}. */
  SqlParameters setAddress(Address address) {
    return set("chat", address.chat()).set("thread", address.thread());
  }

  /**
   * Sets {@code lower_bound} (inclusive) and {@code upper_bound} (exclusive) to match {@code
   * prefix}.
   */
  SqlParameters setPrefixRange(String prefix) {
    return set("lower_bound", prefix)
        .put("upper_bound", TextEscaper.encode(prefix) + TextEscaper.MAX_TEXT);
  }

  void setAll(SqlParameters other) {
    values.putAll(other.values);
    hasLargeValue |= other.hasLargeValue;
  }

  /** Adds each number of {@code other} to the one of the same name. */
  void addNumbers(SqlParameters other) {
    values.replaceAll((name, value) ->
        value instanceof Long number && other.get(name) instanceof Long addend
            ? Long.valueOf(number + addend)
            : value);
  }

  /** Returns a copy that has only the parameters {@code names}. */
  SqlParameters select(List<String> names) {
    SqlParameters selected = of();
    names.forEach(name -> selected.put(name, get(name)));
    return selected;
  }

  /** Returns true if {@code other} has a different value for one of these parameters. */
  boolean contradicts(SqlParameters other) {
    for (var entry : values.entrySet()) {
      Object otherValue = other.values.get(entry.getKey());
      if (otherValue != null && !otherValue.equals(entry.getValue())) {
        return true;
      }
    }
    return false;
  }

  private SqlParameters put(String name, @Nullable Object value) {
    values.put(name, value);
    return this;
  }

  @Nullable Object get(String name) {
    Object value = values.get(name);
    if (value == null && !values.containsKey(name)) {
      throw new IllegalArgumentException("Parameter " + name + " is missing from " + this);
    }
    return value;
  }

  int size() {
    return values.size();
  }

  long getTextLength() {
    return textLength;
  }

  boolean hasLargeValue() {
    return hasLargeValue;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SqlParameters that && values.equals(that.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  /** Omits the values, which can contain user text. */
  @Override
  public String toString() {
    return values.keySet().toString();
  }
}
