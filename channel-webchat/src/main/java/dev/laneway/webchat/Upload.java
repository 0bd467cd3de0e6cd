package dev.laneway.webchat;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.server.MethodException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An attachment as a client sends it: base64, a {@code data:} URL, or a {@code source}. */
record Upload(
    @Nullable String mimeType,
    @Nullable String fileName,
    @Nullable String content,
    @Nullable Source source) {
  static final int MAX_FILE_COUNT = 10;
  static final int MAX_TOTAL_BYTES = 10 << 20;

  private static final Pattern DATA_URL = Pattern.compile("data:([^;,]{0,255})[^,]{0,255};base64,");
  private static final Pattern MEDIA_TYPE = Pattern.compile("[\\w.+-]{1,127}/[\\w.+-]{1,127}");
  private static final int MAX_NAME_LENGTH = 255;

  record Source(@Nullable String media_type, @Nullable String data) {}

  static List<Attachment> decodeAll(List<Upload> uploads) {
    if (uploads.size() > MAX_FILE_COUNT) {
      throw createInvalidRequestError(
          "a message may have at most " + MAX_FILE_COUNT + " attachments");
    }
    var attachments = new ArrayList<Attachment>();
    long totalBytes = 0;
    for (Upload upload : uploads) {
      FileData file = upload.toFileData("attachment-" + (attachments.size() + 1));
      totalBytes += file.bytes().length;
      if (totalBytes > MAX_TOTAL_BYTES) {
        throw createInvalidRequestError(
            "the attachments exceed the total limit of " + (MAX_TOTAL_BYTES >> 20) + " MiB");
      }
      attachments.add(new Attachment.Inline(file));
    }
    return attachments;
  }

  private FileData toFileData(String defaultName) {
    String name =
        fileName == null
            ? ""
            : fileName.substring(
                Math.max(fileName.lastIndexOf('/'), fileName.lastIndexOf('\\')) + 1);
    if (name.length() > MAX_NAME_LENGTH || name.chars().anyMatch(Character::isISOControl)) {
      throw createInvalidRequestError(
          "fileName must be a single line of at most " + MAX_NAME_LENGTH + " characters");
    }
    name = name.isBlank() ? defaultName : name;
    String encoded = content == null && source != null ? source.data() : content;
    String type = mimeType == null && source != null ? source.media_type() : mimeType;
    if (encoded == null) {
      throw createInvalidRequestError(
          name + " has no content; attachments are sent as base64, never fetched");
    }
    Matcher dataUrlMatcher = DATA_URL.matcher(encoded);
    if (dataUrlMatcher.lookingAt()) {
      type = requireNonNullElse(type, dataUrlMatcher.group(1));
      encoded = encoded.substring(dataUrlMatcher.end());
    }
    Matcher typeMatcher = MEDIA_TYPE.matcher(requireNonNullElse(type, ""));
    try {
      // The base64 command inserts line breaks.
      return new FileData(
          name,
          typeMatcher.lookingAt()
              ? typeMatcher.group().toLowerCase(Locale.ROOT)
              : "application/octet-stream",
          Base64.getDecoder().decode(encoded.replace("\n", "").replace("\r", "")));
    } catch (IllegalArgumentException e) {
      throw createInvalidRequestError("the content of " + name + " is not valid base64");
    }
  }

  private static MethodException createInvalidRequestError(String message) {
    return new MethodException(MethodException.Code.INVALID_REQUEST, message);
  }
}
