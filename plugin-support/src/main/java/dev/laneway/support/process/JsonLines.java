package dev.laneway.support.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.support.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Encodes and decodes newline-delimited JSON objects. */
final class JsonLines {
  private static final Logger log = LoggerFactory.getLogger(JsonLines.class);

  private JsonLines() {}

  static ObjectNode toObjectNode(Map<String, ?> fields) {
    return Json.MAPPER.valueToTree(fields);
  }

  static byte[] encodeLine(JsonNode message) {
    byte[] json = Json.bytes(message);
    byte[] line = Arrays.copyOf(json, json.length + 1);
    line[json.length] = '\n';
    return line;
  }

  /**
   * Reads {@code input} to its end, skipping lines that exceed {@code maxLineBytes} or are not JSON
   * objects.
   */
  static void readMessages(
      String source, InputStream input, int maxLineBytes, Consumer<JsonNode> listener)
      throws IOException {
    var lines = new LineReader(input, maxLineBytes);
    for (var line = lines.readLine(); line != null; line = lines.readLine()) {
      if (line.truncated()) {
        log.warn("Skipped a line from {} that is longer than {} bytes", source, maxLineBytes);
      } else if (Json.parseOrMissing(line.bytes()) instanceof ObjectNode message) {
        listener.accept(message);
      } else {
        log.debug("Skipped a line from {} that is not a JSON object", source);
      }
    }
  }
}
