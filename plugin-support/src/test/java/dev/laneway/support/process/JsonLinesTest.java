package dev.laneway.support.process;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

final class JsonLinesTest {
  /** Returns a stream that yields at most {@code readSize} bytes per read, like a pipe. */
  private static InputStream createChunkedStream(byte[] bytes, int readSize) {
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read(byte[] buffer, int offset, int length) {
        return super.read(buffer, offset, Math.min(length, readSize));
      }
    };
  }

  private static List<JsonNode> read(ByteArrayOutputStream encoded, int readSize, int maxLineBytes)
      throws IOException {
    List<JsonNode> messages = new ArrayList<>();
    JsonLines.readMessages(
        "test", createChunkedStream(encoded.toByteArray(), readSize), maxLineBytes, messages::add);
    return messages;
  }

  @Provide
  Arbitrary<List<String>> generateTexts() {
    return Arbitraries.oneOf(
            Arbitraries.strings().ofMaxLength(40),
            Arbitraries.of("\n", "\r\n", "\u2028", "\u0085", "😀", "\"}\n{", "x".repeat(9000)))
        .list()
        .ofMaxSize(8);
  }

  @Property(seed = "1")
  void readMessages_anyReadSize_roundTripsText(
      @ForAll("generateTexts") List<String> texts,
      @ForAll @IntRange(min = 1, max = 9000) int readSize)
      throws IOException {
    var encoded = new ByteArrayOutputStream();
    for (String text : texts) {
      encoded.write(JsonLines.encodeLine(JsonLines.toObjectNode(Map.of("text", text))));
    }
    assertThat(read(encoded, readSize, 20_000))
        .map(json -> json.path("text").asText())
        .isEqualTo(texts);
  }

  @Property(seed = "2")
  void readMessages_malformedLine_readsNextMessage(
      @ForAll byte[] randomBytes, @ForAll @IntRange(min = 1, max = 50) int readSize)
      throws IOException {
    var encoded = new ByteArrayOutputStream();
    encoded.write(randomBytes);
    encoded.write("\n{\"last\":true}\r\n".getBytes(StandardCharsets.UTF_8));
    assertThat(read(encoded, readSize, 100).getLast())
        .isEqualTo(JsonLines.toObjectNode(Map.of("last", true)));
  }

  @Property(seed = "3")
  void readLine_overLimit_truncatesAtLimit(
      @ForAll List<@IntRange(min = 1, max = 60) Integer> lengths,
      @ForAll @IntRange(min = 1, max = 60) int maxLineBytes,
      @ForAll @IntRange(min = 1, max = 200) int readSize)
      throws IOException {
    String encoded = lengths.stream().map("x"::repeat).collect(joining("\n"));
    var lines =
        new LineReader(
            createChunkedStream(encoded.getBytes(StandardCharsets.UTF_8), readSize), maxLineBytes);
    for (int length : lengths) {
      LineReader.Line line = lines.readLine();
      assertThat(line.bytes()).hasSize(Math.min(length, maxLineBytes));
      assertThat(line.truncated()).isEqualTo(length > maxLineBytes);
    }
    assertThat(lines.readLine()).isNull();
  }

  @Property(seed = "4", tries = 20)
  void readMessages_deepNesting_skipsLine(@ForAll @IntRange(min = 1001, max = 100_000) int depth)
      throws IOException {
    var encoded = new ByteArrayOutputStream();
    String nestedJson = "{\"a\":".repeat(depth) + "1" + "}".repeat(depth);
    encoded.write((nestedJson + "\n{}").getBytes(StandardCharsets.UTF_8));
    assertThat(read(encoded, 8192, 1 << 20)).containsExactly(JsonLines.toObjectNode(Map.of()));
  }
}
