package dev.laneway.runtime.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.support.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;

/** Writes a message's deltas and outcome as server-sent events. */
final class CompletionStream implements WebResponse.StreamedBody {
  private static final String DRAFT_SEPARATOR = "\n\n";

  private final MessageSubmitter.Watch watch;
  private final CompletionEncoder encoder;
  private final boolean cancelsOnDisconnect;
  private final boolean includesUsage;

  /** The part of the current draft that was sent. */
  private final StringBuilder draft = new StringBuilder();

  /** False after a gap in the current draft, whose later deltas are then skipped. */
  private boolean inSequence = true;

  CompletionStream(
      MessageSubmitter.Watch watch,
      CompletionEncoder encoder,
      boolean cancelsOnDisconnect,
      boolean includesUsage) {
    this.watch = watch;
    this.encoder = encoder;
    this.cancelsOnDisconnect = cancelsOnDisconnect;
    this.includesUsage = includesUsage;
  }

  @Override
  public void writeTo(OutputStream output) throws IOException, InterruptedException {
    try (watch) {
      writeEvents(output);
    } catch (IOException e) {
      if (cancelsOnDisconnect) {
        watch.cancelMessage();
      }
      throw e;
    }
  }

  private void writeEvents(OutputStream output) throws IOException, InterruptedException {
    writeData(output, encoder.encodeChunk(Map.of("role", "assistant", "content", ""), null));
    try {
      MessageStatus ended = null;
      while (ended == null) {
        switch (watch.takeProgress()) {
          // The comment keeps proxies from timing out, and detects a disconnected client.
          case MessageSubmitter.Progress.Idle() -> output.write(":\n\n".getBytes(UTF_8));
          case MessageSubmitter.Progress.Streamed(var delta) ->
              writeContent(output, appendDelta(delta));
          case MessageSubmitter.Progress.Ended(var event) -> {
            writeContent(output, findRemainder(CompletionEncoder.extractContent(event)));
            ended = event.status();
          }
        }
      }
      writeData(output, encoder.encodeChunk(Map.of(), "stop"));
      Optional<TokenUsage> usage = includesUsage ? watch.readUsage(ended) : Optional.empty();
      if (usage.isPresent()) {
        writeData(output, encoder.encodeUsageChunk(usage.get()));
      }
    } catch (RequestException e) {
      writeData(output, CompletionEncoder.encodeError(e));
    }
    output.write("data: [DONE]\n\n".getBytes(UTF_8));
  }

  /**
   * Returns the text to send for {@code delta}. Sent text cannot be replaced, so a new draft starts
   * a paragraph.
   */
  private String appendDelta(SessionEvent.Delta delta) {
    String separator = "";
    if (delta.offset() == 0) {
      separator = draft.isEmpty() ? "" : DRAFT_SEPARATOR;
      draft.setLength(0);
      inSequence = true;
    }
    inSequence &= delta.offset() == draft.length();
    if (!inSequence) {
      return "";
    }
    draft.append(delta.text());
    return separator + delta.text();
  }

  /** Returns what must follow the sent text so that the stream ends with {@code content}. */
  private String findRemainder(String content) {
    String sent = draft.toString();
    if (content.startsWith(sent)) {
      return content.substring(sent.length());
    }
    if (content.strip().startsWith(sent.strip())) {
      return content.strip().substring(sent.strip().length());
    }
    return content.isBlank() ? "" : DRAFT_SEPARATOR + content;
  }

  private void writeContent(OutputStream output, String content) throws IOException {
    if (!content.isEmpty()) {
      writeData(output, encoder.encodeChunk(Map.of("content", content), null));
    }
  }

  private static void writeData(OutputStream output, JsonNode data) throws IOException {
    // The UTF-8 generator escapes surrogates, so a pair that is split across deltas survives.
    output.write(("data: " + new String(Json.bytes(data), UTF_8) + "\n\n").getBytes(UTF_8));
  }
}
