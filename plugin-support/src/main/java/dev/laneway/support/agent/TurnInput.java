package dev.laneway.support.agent;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.StoredFile;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The input of a turn: one text, with text attachments inlined, and images. */
public record TurnInput(String text, List<Image> images) {
  private static final String STOPPED_PREFACE =
      "[The previous request was stopped or superseded. Continue it only if this message asks for"
          + " that.]";

  public record Image(String mediaType, String base64) {
    /** Returns the image content block that both Pi and ACP use. */
    public Map<String, String> toContentBlock() {
      return Map.of("type", "image", "mimeType", mediaType, "data", base64);
    }
  }

  /** Makes an agent that accepts it call the model again without adding a message. */
  public static final TurnInput EMPTY = new TurnInput("", List.of());

  public boolean isEmpty() {
    return equals(EMPTY);
  }

  public static TurnInput of(List<Entry.User> messages, AgentRun run) {
    var text = new StringJoiner("\n\n");
    List<Image> images = new ArrayList<>();
    for (Entry.User message : messages) {
      text.add(message.prompt());
      for (StoredFile file : message.files()) {
        byte[] bytes = run.readFile(file.toTextFile()).map(FileData::bytes).orElse(null);
        if (bytes == null) {
          text.add("[The attachment " + file.name() + " is no longer stored.]");
        } else if (file.isImage()) {
          text.add("[Picture: " + file.name() + "]");
          images.add(new Image(file.mediaType(), Base64.getEncoder().encodeToString(bytes)));
        } else {
          text.add("[File: " + file.name() + "]\n" + new String(bytes, StandardCharsets.UTF_8));
        }
      }
    }
    var input = new TurnInput(text.toString(), images);
    // The agent would interpret a leading slash as one of its own commands, such as /logout.
    return input.text.stripLeading().startsWith("/") ? input.withPreface("Message:") : input;
  }

  /**
   * Prepends what the agent's own thread lacks: the chat's instructions, preceding posts and a
   * preceding stop.
   */
  public TurnInput withRunContext(AgentRun run) {
    TurnInput input = run.followsStoppedRequest() ? withPreface(STOPPED_PREFACE) : this;
    for (String post : run.listPrecedingPosts().reversed()) {
      input =
          input.withPreface(
              "[Posted to this chat as your message]\n" + post + "\n[End of the post]");
    }
    String instructions = run.chatInstructions().formatText();
    return instructions.isEmpty()
        ? input
        : input.withPreface(
            "[Instructions for this chat]\n" + instructions + "\n[End of the instructions]");
  }

  public TurnInput withPreface(String preface) {
    return new TurnInput(preface + "\n\n" + text, images);
  }
}
