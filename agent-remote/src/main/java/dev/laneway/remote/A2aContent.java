package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.text.Excerpts;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** The accumulated parts of an A2A artifact or message. */
final class A2aContent {
  private static final int MAX_FILE_NAME_LENGTH = 200;

  private final StringBuilder text = new StringBuilder();
  private final List<FileData> files = new ArrayList<>();
  private long size;

  static A2aContent parse(JsonNode holder) throws RemoteFailure {
    var content = new A2aContent();
    content.appendParts(holder);
    return content;
  }

  /** Appends the {@code parts} of {@code holder}. */
  void appendParts(JsonNode holder) throws RemoteFailure {
    JsonNode parts = holder.path("parts");
    if (!parts.isArray() && !parts.isMissingNode()) {
      throw RemoteFailure.ofMalformedOutput(
          "parts must be an array in " + RemoteFailure.quoteText(holder.toString()));
    }
    int initialLength = text.length();
    for (JsonNode part : parts) {
      if (part.path("text").isTextual()) {
        text.append(part.path("text").asText());
      } else if (part.path("raw").isTextual()) {
        files.add(decodeFile(part));
        size += 1 + part.path("raw").asText().length();
      } else if (part.path("url").isTextual()) {
        appendParagraph(part.path("url").asText());
      } else if (part.has("data")) {
        appendParagraph("```json\n" + part.path("data") + "\n```");
      } else {
        throw RemoteFailure.ofMalformedOutput(
            "A part has no text, raw, url or data: " + RemoteFailure.quoteText(part.toString()));
      }
    }
    size += text.length() - initialLength;
  }

  private void appendParagraph(String paragraph) {
    text.append(text.isEmpty() ? "" : "\n\n").append(paragraph).append("\n\n");
  }

  private static FileData decodeFile(JsonNode part) throws RemoteFailure {
    String name =
        Excerpts.truncateToLine(
            part.path("filename").asText().replaceAll("[/\\\\\\p{Cntrl}]", "_"),
            MAX_FILE_NAME_LENGTH);
    String mediaType =
        part.path("mediaType").asText().split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    try {
      return new FileData(
          name.isBlank() ? "file" : name,
          mediaType.matches("[\\w.+-]{1,64}/[\\w.+-]{1,100}")
              ? mediaType
              : "application/octet-stream",
          Base64.getDecoder()
              .decode(part.path("raw").asText().replace('-', '+').replace('_', '/')));
    } catch (IllegalArgumentException e) {
      throw RemoteFailure.ofMalformedOutput("The raw field of a part is not base64.");
    }
  }

  CharSequence getText() {
    return text;
  }

  List<FileData> getFiles() {
    return files;
  }

  /** Returns the number of characters received. */
  long getSize() {
    return size;
  }

  String computeDigest() {
    return UUID.nameUUIDFromBytes((size + ":" + text).getBytes(StandardCharsets.UTF_8)).toString();
  }
}
