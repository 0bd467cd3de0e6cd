package dev.laneway.config.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** Parses one JSON5 file into nodes with source locations. */
public final class Json5Parser {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_YAML_COMMENTS,
              JsonReadFeature.ALLOW_SINGLE_QUOTES,
              JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES,
              JsonReadFeature.ALLOW_TRAILING_COMMA,
              JsonReadFeature.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER,
              JsonReadFeature.ALLOW_LEADING_PLUS_SIGN_FOR_NUMBERS,
              JsonReadFeature.ALLOW_LEADING_DECIMAL_POINT_FOR_NUMBERS,
              JsonReadFeature.ALLOW_TRAILING_DECIMAL_POINT_FOR_NUMBERS)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(64).build())
          .build();

  private static final BigDecimal MAX_SAFE_INTEGER = BigDecimal.valueOf((1L << 53) - 1);

  private final JsonParser parser;
  private final Path file;

  private Json5Parser(JsonParser parser, Path file) {
    this.parser = parser;
    this.file = file;
  }

  /**
   * Returns the root node of {@code file}.
   *
   * @throws ConfigException with the line number, on a syntax error
   */
  public static ConfigNode read(Path file) {
    try (JsonParser parser =
        FACTORY.createParser(Json5Preprocessor.rewrite(ConfigFileReader.readBytes(file)))) {
      return new Json5Parser(parser, file).parseDocument();
    } catch (IOException e) {
      throw new ConfigException(
          SourceLocation.of(file.toString()), "", "not JSON5: " + e.getMessage());
    }
  }

  private ConfigNode parseDocument() throws IOException {
    try {
      ConfigNode root = parser.nextToken() == null ? null : parseValue(getCurrentLocation());
      if (parser.nextToken() != null) {
        throw new ConfigException(
            getCurrentLocation(), "", "unexpected content after the root value");
      }
      if (root == null) {
        // An empty file is usually a truncated write, which must not reset every setting.
        throw new ConfigException(
            SourceLocation.of(file.toString()), "", "the file is empty; write {} for no settings");
      }
      return root;
    } catch (JsonProcessingException e) {
      var location = new SourceLocation(file.toString(), parser.currentLocation().getLineNr());
      throw new ConfigException(location, "", "not JSON5: " + describeSyntaxError(e));
    }
  }

  private @Nullable ConfigNode parseValue(SourceLocation location) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> parseObject(location);
      case START_ARRAY -> parseArray(location);
      case VALUE_NULL -> null;
      case VALUE_NUMBER_FLOAT -> new ConfigNode.Scalar(normalizeFloatLiteral(), location, true);
      case VALUE_NUMBER_INT, VALUE_TRUE, VALUE_FALSE ->
          new ConfigNode.Scalar(parser.getText(), location, true);
      default -> new ConfigNode.Scalar(parser.getText(), location);
    };
  }

  /**
   * Returns the current literal as an integer if it is integral, so that {@code 12345.0} is the id
   * {@code 12345}. A literal whose exponent may hide rounded digits is returned unchanged.
   */
  private String normalizeFloatLiteral() throws IOException {
    String literal = parser.getText();
    BigDecimal number = parser.getDecimalValue();
    boolean isExact = number.scale() >= 0 || number.abs().compareTo(MAX_SAFE_INTEGER) <= 0;
    return isExact && number.stripTrailingZeros().scale() <= 0
        ? number.stripTrailingZeros().toPlainString()
        : literal;
  }

  private ConfigNode parseObject(SourceLocation location) throws IOException {
    var fields = new LinkedHashMap<String, ConfigNode>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      SourceLocation keyLocation = getCurrentLocation();
      parser.nextToken();
      ConfigNode value = parseValue(keyLocation);
      ConfigNode duplicate = value == null ? null : fields.put(key, value);
      if (duplicate != null) {
        throw new ConfigException(
            keyLocation,
            key,
            "is already set on line "
                + duplicate.location().line()
                + "; remove one of the duplicates");
      }
    }
    return new ConfigNode.Mapping(fields, location);
  }

  private ConfigNode parseArray(SourceLocation location) throws IOException {
    var items = new ArrayList<ConfigNode>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      ConfigNode item = parseValue(getCurrentLocation());
      if (item != null) {
        items.add(item);
      }
    }
    return new ConfigNode.Sequence(items, location);
  }

  private SourceLocation getCurrentLocation() {
    return new SourceLocation(file.toString(), parser.currentTokenLocation().getLineNr());
  }

  /**
   * Rewrites Jackson's message, which quotes an unrecognized token that could be an unquoted
   * secret.
   */
  private String describeSyntaxError(JsonProcessingException e) {
    String message = e.getOriginalMessage();
    // For a non-ASCII character, Jackson may report only the first byte.
    if (message.matches("(?s)Unrecognized token.*|Unexpected character \\('\\P{ASCII}.*")) {
      return parser.getParsingContext().inRoot()
          ? "the file must contain one object: { ... }"
          : "unquoted text; enclose strings in straight quotes, \"like this\"";
    }
    if (message.contains("UTF-8")) {
      return "the file is not UTF-8, or has a typographic quote or space outside a string";
    }
    return message
        .replaceAll(": enable `.*", "")
        .replaceAll("\\[Source: .*?; (line: \\d+).*?]", "$1");
  }
}
