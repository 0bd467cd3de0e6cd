package dev.laneway.fakes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.MediaType;
import okhttp3.MultipartReader;
import okio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP request received by a fake.
 *
 * @param headers keyed by lower-case name
 */
public record FakeRequest(
    String method,
    String path,
    Map<String, String> query,
    Map<String, String> headers,
    byte[] body) {
  private static final Pattern NAME_PATTERN = Pattern.compile("; name=\"([^\"]*)\"");
  private static final Pattern FILE_NAME_PATTERN = Pattern.compile("; filename=\"([^\"]*)\"");

  /** A part of a multipart body. {@code fileName} is null unless the part is a file. */
  public record Part(@Nullable String fileName, byte[] bytes) {
    public String text() {
      return new String(bytes, StandardCharsets.UTF_8);
    }
  }

  static FakeRequest from(HttpExchange exchange) throws IOException {
    Map<String, String> headers = new HashMap<>();
    exchange
        .getRequestHeaders()
        .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.getFirst()));
    return new FakeRequest(
        exchange.getRequestMethod(),
        exchange.getRequestURI().getPath(),
        decodeForm(requireNonNullElse(exchange.getRequestURI().getRawQuery(), "")),
        headers,
        exchange.getRequestBody().readAllBytes());
  }

  /** Returns the header's value, or an empty string if it is absent. */
  public String header(String lowerCaseName) {
    return headers.getOrDefault(lowerCaseName, "");
  }

  public String text() {
    return new String(body, StandardCharsets.UTF_8);
  }

  public JsonNode json() {
    return Json.parse(text());
  }

  /** Parses a URL-encoded body. */
  public Map<String, String> parseForm() {
    return decodeForm(text());
  }

  public boolean isMultipart() {
    return header("content-type").startsWith("multipart/");
  }

  /** Parses a multipart body into parts keyed by field name. */
  public Map<String, Part> parseMultipart() {
    String boundary = requireNonNull(MediaType.get(header("content-type")).parameter("boundary"));
    Map<String, Part> parts = new LinkedHashMap<>();
    try (MultipartReader reader = new MultipartReader(new Buffer().write(body), boundary)) {
      for (var part = reader.nextPart(); part != null; part = reader.nextPart()) {
        String disposition = requireNonNull(part.headers().get("Content-Disposition"));
        parts.put(
            requireNonNull(findFirstGroup(NAME_PATTERN, disposition)),
            new Part(findFirstGroup(FILE_NAME_PATTERN, disposition), part.body().readByteArray()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return parts;
  }

  private static @Nullable String findFirstGroup(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    return matcher.find() ? matcher.group(1) : null;
  }

  private static Map<String, String> decodeForm(String encoded) {
    Map<String, String> fields = new LinkedHashMap<>();
    for (String field : encoded.split("&", -1)) {
      String[] pair = field.split("=", 2);
      if (pair.length == 2) {
        fields.put(
            URLDecoder.decode(pair[0], StandardCharsets.UTF_8),
            URLDecoder.decode(pair[1], StandardCharsets.UTF_8));
      }
    }
    return fields;
  }
}
