package dev.laneway.runtime.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.text.Excerpts;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The {@code messages} of a Chat Completions request.
 *
 * @param instructions the system and developer messages
 * @param transcript the turns before the last assistant message, inclusive
 * @param text the user messages after it
 * @param attachments the images and files of those user messages
 */
record CompletionPrompt(
    String instructions, String transcript, String text, List<Attachment> attachments) {
  private static final Pattern DATA_URL =
      Pattern.compile("data:([\\w.+-]{1,64}/[\\w.+-]{1,100})(?:;[^,]{0,100})?;base64,");
  private static final int MAX_FILE_NAME_LENGTH = 200;

  static CompletionPrompt parse(JsonNode messages) throws RequestException {
    if (!messages.isArray()) {
      throw new RequestException(400, "messages must be an array");
    }
    int turnStart = 0;
    for (int index = 0; index < messages.size(); index++) {
      if (messages.get(index).path("role").asText().matches("assistant|tool|function")) {
        turnStart = index + 1;
      }
    }
    var instructions = new StringJoiner("\n\n");
    var transcript = new StringJoiner("\n");
    var text = new StringJoiner("\n\n");
    List<Attachment> attachments = new ArrayList<>();
    for (int index = 0; index < messages.size(); index++) {
      String role = messages.get(index).path("role").asText();
      JsonNode content = messages.get(index).path("content");
      if (role.matches("system|developer")) {
        instructions.add(extractText(content));
      } else if (!role.matches("user|assistant|tool|function")) {
        throw new RequestException(
            400, "messages[" + index + "].role must be system, developer, user, assistant or tool");
      } else if (index < turnStart) {
        // The indentation keeps a text from imitating another turn.
        transcript.add(role + ": " + extractText(content).replaceAll("\\R", "\n  "));
      } else {
        text.add(extractText(content));
        addAttachments(content, attachments);
      }
    }
    if (text.toString().isBlank() && attachments.isEmpty()) {
      throw new RequestException(400, "messages must end with a user message that has content");
    }
    return new CompletionPrompt(
        instructions.toString(), transcript.toString(), text.toString(), attachments);
  }

  /** Returns the text of the message for the agent. */
  String formatText(boolean includesTranscript) {
    String context =
        (instructions.isBlank()
                ? ""
                : "[Instructions of the calling application]\n" + instructions + "\n\n")
            + (transcript.isEmpty() || !includesTranscript
                ? ""
                : "[Earlier messages of this conversation]\n" + transcript + "\n\n");
    return context.isEmpty() ? text : context + "[Current message]\n" + text;
  }

  private static String extractText(JsonNode content) {
    return content.isTextual()
        ? content.asText()
        : content
            .valueStream()
            .filter(part -> part.path("text").isTextual())
            .map(part -> part.path("text").asText())
            .collect(Collectors.joining("\n"));
  }

  private static void addAttachments(JsonNode content, List<Attachment> attachments)
      throws RequestException {
    for (JsonNode part : content) {
      switch (part.path("type").asText()) {
        case "text" -> {}
        case "image_url" ->
            attachments.add(
                decodeDataUrl(
                    part.at("/image_url/url").asText(), "image-" + (attachments.size() + 1)));
        case "file" ->
            attachments.add(
                decodeDataUrl(
                    part.at("/file/file_data").asText(), part.at("/file/filename").asText("file")));
        default ->
            throw new RequestException(
                400, "a content part must have the type text, image_url or file");
      }
    }
  }

  private static Attachment decodeDataUrl(String url, String name) throws RequestException {
    Matcher matcher = DATA_URL.matcher(url);
    if (!matcher.lookingAt()) {
      throw new RequestException(
          400, "an image or file must be a base64 data: URL; other URLs are never fetched");
    }
    try {
      return new Attachment.Inline(
          new FileData(
              Excerpts.truncateToLine(
                  name.replace('/', '_').replace('\\', '_'), MAX_FILE_NAME_LENGTH),
              matcher.group(1).toLowerCase(Locale.ROOT),
              Base64.getDecoder().decode(url.substring(matcher.end()))));
    } catch (IllegalArgumentException e) {
      throw new RequestException(400, "a data: URL is not valid base64", e);
    }
  }
}
