package dev.laneway.embedded.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.embedded.model.ModelTexts;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.Tool;
import io.modelcontextprotocol.spec.McpSchema;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Converts the result of an MCP tool call to the output that the model receives. */
final class McpResults {
  private static final int MAX_IMAGES = 4;

  /** Anthropic's limit for one image, the lowest among the providers. */
  private static final int MAX_IMAGE_BASE64_LENGTH = 5 << 20;

  private static final int SIGNATURE_LENGTH = 12;

  /** A provider rejects a request whose image does not have its declared type. */
  private static final Map<String, Pattern> SIGNATURES =
      Map.of(
          "png", Pattern.compile("\\x89PNG"),
          "jpeg", Pattern.compile("\\xFF\\xD8\\xFF"),
          "gif", Pattern.compile("GIF8"),
          "webp", Pattern.compile("(?s)RIFF....WEBP"));

  private McpResults() {}

  /** Returns the output, with its text truncated to {@code maxChars}. */
  static Tool.Output toOutput(McpSchema.CallToolResult result, int maxChars) {
    List<String> texts = new ArrayList<>();
    List<FileData> images = new ArrayList<>();
    for (McpSchema.Content content : result.content()) {
      texts.add(convertContent(content, images));
    }
    if (result.structuredContent() != null) {
      JsonNode structured = ModelJson.MAPPER.valueToTree(result.structuredContent());
      if (texts.stream().noneMatch(text -> isCopyOf(structured, text))) {
        texts.add(structured.toString());
      }
    }
    return new Tool.Output(
        ModelTexts.truncateMiddle(String.join("\n", texts), maxChars),
        Boolean.TRUE.equals(result.isError()),
        images);
  }

  /** The Python SDK wraps a result that is not an object as {@code {"result": value}}. */
  private static boolean isCopyOf(JsonNode structured, String text) {
    return (structured.size() == 1 && text.equals(structured.path("result").textValue()))
        || ModelJson.parseObject(text).filter(structured::equals).isPresent();
  }

  private static String convertContent(McpSchema.Content content, List<FileData> images) {
    return switch (content) {
      case McpSchema.TextContent part -> part.text();
      case McpSchema.ImageContent image -> addImage(image.data(), images);
      case McpSchema.EmbeddedResource part
          when part.resource() instanceof McpSchema.TextResourceContents resource ->
          resource.text();
      case McpSchema.EmbeddedResource part
          when part.resource() instanceof McpSchema.BlobResourceContents blob
              && String.valueOf(blob.mimeType()).startsWith("image/") ->
          addImage(blob.blob(), images);
      case McpSchema.ResourceLink link -> "[Link to " + link.uri() + "]";
      default -> "[Content of the type " + content.type() + ", which you cannot see]";
    };
  }

  /** Adds an acceptable image to {@code images}, and returns its placeholder in the text. */
  private static String addImage(String base64, List<FileData> images) {
    if (images.size() == MAX_IMAGES) {
      return "[Image omitted: a result may have at most " + MAX_IMAGES + " images]";
    }
    if (base64.length() > MAX_IMAGE_BASE64_LENGTH) {
      return "[Image omitted: it exceeds " + MAX_IMAGE_BASE64_LENGTH + " bytes in Base64]";
    }
    byte[] bytes;
    try {
      bytes = Base64.getMimeDecoder().decode(base64);
    } catch (IllegalArgumentException _) {
      return "[Image omitted: its data is not valid Base64]";
    }
    var header =
        new String(bytes, 0, Math.min(bytes.length, SIGNATURE_LENGTH), StandardCharsets.ISO_8859_1);
    for (Map.Entry<String, Pattern> signature : SIGNATURES.entrySet()) {
      if (signature.getValue().matcher(header).lookingAt()) {
        String format = signature.getKey();
        int number = images.size() + 1;
        images.add(new FileData("image-" + number + "." + format, "image/" + format, bytes));
        return "[Image " + number + ": image/" + format + "]";
      }
    }
    return "[Image omitted: it is not a PNG, JPEG, GIF or WebP file]";
  }
}
