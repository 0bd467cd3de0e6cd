package dev.laneway.embedded.model;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.session.ToolCall;
import java.util.List;

/** One message of a model request. */
public sealed interface ModelMessage {
  String text();

  /** Returns the files that are sent as binary input: images, and PDFs if the model reads them. */
  default List<FileData> images() {
    return List.of();
  }

  /** User input. */
  record User(String text, List<FileData> images) implements ModelMessage {
    public User(String text) {
      this(text, List.of());
    }
  }

  /** A model response, with the opaque {@code providerData} of its reply. */
  record Assistant(String text, List<ToolCall> calls, String providerData) implements ModelMessage {
    public Assistant(String text, List<ToolCall> calls) {
      this(text, calls, "");
    }
  }

  /** The result of a tool call. */
  record ToolResult(String callId, String tool, String text, boolean error, List<FileData> images)
      implements ModelMessage {
    public ToolResult(String callId, String tool, String text, boolean error) {
      this(callId, tool, text, error, List.of());
    }
  }
}
