package dev.laneway.config.binding;

import dev.laneway.config.source.ConfigFileReader;
import dev.laneway.plugin.config.Durations;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** A scalar type, and the parser for its accepted spellings. */
public sealed interface ValueType {
  /** Returns the text that follows "expected" in an error message, such as "a path". */
  String describeExpected();

  /**
   * Parses {@code text}.
   *
   * @param baseDirectory the directory against which a relative path is resolved
   * @throws IllegalArgumentException if {@code text} is invalid for this type
   * @throws ArithmeticException if a number is not exactly representable
   */
  Object parse(String text, Path baseDirectory);

  /**
   * Returns the value type for {@code type}, the class of a record component or of its elements.
   */
  static ValueType of(Class<?> type, String key, Setting setting) {
    long min = setting.min();
    long max = setting.max();
    return switch (type.getSimpleName()) {
      case "String" -> Simple.TEXT;
      case "Object" -> Simple.JSON;
      case "Secret" -> Simple.SECRET;
      case "Path" -> Simple.PATH;
      case "URI" -> Simple.URL;
      case "boolean", "Boolean" -> Simple.BOOLEAN;
      case "int", "Integer" -> new NumberType(NumberType.Width.INT, min, max);
      case "long", "Long" -> new NumberType(NumberType.Width.LONG, min, max);
      case "double", "Double" -> new NumberType(NumberType.Width.DOUBLE, min, max);
      case "Duration" -> DurationType.forKey(key);
      default -> {
        if (!type.isEnum()) {
          throw new IllegalStateException(
              "the setting " + key + " has the unsupported type " + type.getName());
        }
        yield new EnumType(List.of((Object[]) type.getEnumConstants()));
      }
    };
  }

  /** The types without parameters. */
  enum Simple implements ValueType {
    TEXT("text"),
    SECRET("a secret"),
    PATH("a path"),
    URL("a URL with a scheme and a host"),
    JSON("a JSON value"),
    BOOLEAN("true or false");

    private final String expected;

    Simple(String expected) {
      this.expected = expected;
    }

    @Override
    public String describeExpected() {
      return expected;
    }

    @Override
    public Object parse(String text, Path baseDirectory) {
      return switch (this) {
        case TEXT -> text;
        case JSON ->
            switch (text) {
              case "true" -> true;
              case "false" -> false;
              default -> new BigDecimal(text);
            };
        case SECRET -> new Secret(text.strip());
        case PATH -> ConfigFileReader.resolvePath(baseDirectory, text.strip());
        case URL -> parseUrl(text.strip());
        case BOOLEAN ->
            switch (text.strip().toLowerCase(Locale.ROOT)) {
              case "true", "yes", "on", "1" -> true;
              case "false", "no", "off", "0" -> false;
              default -> throw new IllegalArgumentException();
            };
      };
    }

    private static URI parseUrl(String text) {
      URI url = URI.create(text);
      if (url.getScheme() == null || url.getAuthority() == null) {
        throw new IllegalArgumentException();
      }
      return url;
    }
  }

  /** A number from {@code min} to {@code max}, inclusive. */
  record NumberType(Width width, long min, long max) implements ValueType {
    private static final Pattern NUMBER = Pattern.compile("[+-]?[\\d.]{1,40}([eE][+-]?\\d{1,2})?");

    /** The Java primitive type of the parsed value. */
    public enum Width {
      INT,
      LONG,
      DOUBLE
    }

    public boolean hasMin() {
      return min != Long.MIN_VALUE;
    }

    public boolean hasMax() {
      return max != Long.MAX_VALUE;
    }

    @Override
    public String describeExpected() {
      return (width == Width.DOUBLE ? "a number" : "an integer")
          + (hasMin() ? " from " + min : "")
          + (hasMax() ? " up to " + max : "");
    }

    @Override
    public Object parse(String text, Path baseDirectory) {
      if (!NUMBER.matcher(text.strip()).matches()) {
        throw new IllegalArgumentException();
      }
      var number = new BigDecimal(text.strip());
      if (number.compareTo(BigDecimal.valueOf(min)) < 0
          || number.compareTo(BigDecimal.valueOf(max)) > 0) {
        throw new IllegalArgumentException();
      }
      return switch (width) {
        case INT -> number.intValueExact();
        case LONG -> number.longValueExact();
        case DOUBLE -> number.doubleValue();
      };
    }
  }

  /**
   * A duration. A unitless number is in the unit that the key's suffix names, or else in
   * milliseconds.
   */
  record DurationType(String unit, String unitName) implements ValueType {
    private static final Pattern UNITLESS_NUMBER =
        Pattern.compile("\\+?[\\d.]{1,40}([eE][+-]?\\d{1,2})?");

    static DurationType forKey(String key) {
      if (key.endsWith("Seconds")) {
        return new DurationType("s", "seconds");
      }
      return key.endsWith("Minutes")
          ? new DurationType("m", "minutes")
          : new DurationType("ms", "milliseconds");
    }

    @Override
    public String describeExpected() {
      return "a duration such as \"2s\", or " + unitName;
    }

    @Override
    public Object parse(String text, Path baseDirectory) {
      String input = text.strip();
      return Durations.parse(
              UNITLESS_NUMBER.matcher(input).matches()
                  ? new BigDecimal(input).toPlainString() + unit
                  : input)
          .orElseThrow(IllegalArgumentException::new);
    }
  }

  /**
   * An enum constant, or one of a list of strings. Parsing ignores case, hyphens, underscores and
   * whitespace.
   */
  record EnumType(List<Object> constants) implements ValueType {
    public static String formatConstant(Object constant) {
      return constant instanceof Enum<?> value
          ? value.name().toLowerCase(Locale.ROOT).replace('_', '-')
          : constant.toString();
    }

    public List<String> listNames() {
      return constants.stream().map(EnumType::formatConstant).toList();
    }

    @Override
    public String describeExpected() {
      return "one of " + String.join(", ", listNames());
    }

    @Override
    public Object parse(String text, Path baseDirectory) {
      String input = text.replaceAll("[-_\\s]", "");
      return constants.stream()
          .filter(constant -> formatConstant(constant).replace("-", "").equalsIgnoreCase(input))
          .findFirst()
          .orElseThrow(IllegalArgumentException::new);
    }
  }
}
