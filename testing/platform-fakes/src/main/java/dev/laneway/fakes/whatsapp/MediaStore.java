package dev.laneway.fakes.whatsapp;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Stores files by media id and serves them at URLs that expire. */
final class MediaStore {
  private static final Duration URL_TTL = Duration.ofMinutes(5);
  private static final Pattern UPLOADABLE_TYPES =
      Pattern.compile(
          "image/(jpeg|png|webp)|audio/.*|video/(mp4|3gpp)|text/plain|application/(pdf|msword|vnd\\..*)");

  private record Media(String type, byte[] bytes) {}

  private final Map<String, Media> files = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong(9000);
  private final InstantSource clock;
  volatile URI host;

  MediaStore(URI host, InstantSource clock) {
    this.host = host;
    this.clock = clock;
  }

  String addMedia(String type, byte[] bytes) {
    String id = String.valueOf(lastId.incrementAndGet());
    files.put(id, new Media(type, bytes));
    return id;
  }

  ObjectNode handleUpload(FakeRequest request) {
    Map<String, FakeRequest.Part> parts = request.parseMultipart();
    GraphError.throwUnless(
        parts.containsKey("messaging_product"), 100, "messaging_product is required");
    String type = requireNonNull(parts.get("type")).text();
    byte[] bytes = requireNonNull(parts.get("file")).bytes();
    GraphError.throwUnless(
        UPLOADABLE_TYPES.matcher(type).matches(), 100, "Unsupported file type " + type);
    int maxBytes = type.startsWith("image/") ? 5 << 20 : 100 << 20;
    GraphError.throwUnless(bytes.length <= maxBytes, 100, "The file is too large");
    return Json.createObject().put("id", addMedia(type, bytes));
  }

  ObjectNode describeMedia(String id) {
    Media media = getMedia(id);
    long expiryEpochSecond = clock.instant().plus(URL_TTL).getEpochSecond();
    return Json.createObject()
        .put("id", id)
        .put("mime_type", media.type())
        .put("file_size", media.bytes().length)
        .put("url", host + "/attachments?mid=" + id + "&ext=" + expiryEpochSecond);
  }

  FakeResponse handleDownload(Map<String, String> query) {
    Media media = getMedia(query.getOrDefault("mid", ""));
    return Long.parseLong(query.getOrDefault("ext", "0")) < clock.instant().getEpochSecond()
        ? FakeResponse.empty(404)
        : FakeResponse.ofBytes(200, media.type(), media.bytes());
  }

  byte[] getBytes(String id) {
    return getMedia(id).bytes();
  }

  private Media getMedia(String id) {
    Media media = files.get(id);
    if (media == null) {
      throw new GraphError(100, "Object with ID '" + id + "' does not exist");
    }
    return media;
  }
}
