package dev.laneway.whatsapp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.Button;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class InteractiveMessagesTest {
  @Test
  void writeContent_threeShortLabels_usesReplyButtons() {
    assertThat(createContent("a", "b", "c").at("/action/buttons")).hasSize(3);
  }

  @Test
  void writeContent_fourLabels_usesList() {
    assertThat(createContent("a", "b", "c", "d").at("/action/sections/0/rows")).hasSize(4);
  }

  @Test
  void writeContent_longLabels_keepsThemDistinguishable() {
    String prefix = "openrouter/anthropic/claude-";
    ObjectNode content = createContent(prefix + "large", prefix + "small");

    assertThat(content.findValuesAsText("title"))
        .hasSize(2)
        .allMatch(title -> title.length() <= 24);
    assertThat(content.findValuesAsText("description"))
        .containsExactly(prefix + "large", prefix + "small");
  }

  @Test
  void findButtonId_listReply_ignoresOtherAppsIds() {
    ObjectNode message = JsonNodeFactory.instance.objectNode();
    ObjectNode reply =
        message.putObject("interactive").put("type", "list_reply").putObject("list_reply");

    reply.put("id", createContent("a").findPath("id").asText());
    assertThat(InteractiveMessages.findButtonId(message)).contains("id-a");
    reply.put("id", "id-a");
    assertThat(InteractiveMessages.findButtonId(message)).isEmpty();
  }

  private static ObjectNode createContent(String... labels) {
    ObjectNode content = JsonNodeFactory.instance.objectNode();
    InteractiveMessages.writeContent(
        content,
        "text",
        Stream.of(labels)
            .map(label -> new Button("id-" + label, label, Button.Style.DEFAULT))
            .toList());
    return content;
  }
}
