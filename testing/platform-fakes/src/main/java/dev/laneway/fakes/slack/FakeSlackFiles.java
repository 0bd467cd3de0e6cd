package dev.laneway.fakes.slack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Stores shared files and implements Slack's upload protocol: reserve, upload, complete. */
final class FakeSlackFiles {
  private record WorkspaceFile(String name, String mediaType, int size, byte @Nullable [] bytes) {}

  private final Map<String, WorkspaceFile> files = new ConcurrentHashMap<>();
  private final AtomicInteger lastId = new AtomicInteger();
  private final URI baseUrl;

  FakeSlackFiles(URI baseUrl) {
    this.baseUrl = baseUrl;
  }

  ObjectNode shareFile(String name, String mediaType, byte[] bytes) {
    return getFileInfo(addFile(new WorkspaceFile(name, mediaType, bytes.length, bytes)));
  }

  ObjectNode reserveUpload(String name, int length) {
    WebApiError.require(length > 0, "invalid_arguments");
    String id = addFile(new WorkspaceFile(name, "application/octet-stream", length, null));
    return Json.createObject().put("file_id", id).put("upload_url", baseUrl + "/upload/" + id);
  }

  FakeResponse handleUpload(String id, byte[] bytes) {
    WorkspaceFile reserved = files.get(id);
    if (reserved == null || reserved.size() != bytes.length) {
      return FakeResponse.empty(400);
    }
    files.put(id, new WorkspaceFile(reserved.name(), reserved.mediaType(), reserved.size(), bytes));
    return FakeResponse.empty(200);
  }

  FakeResponse handleDownload(String id, boolean authorized) {
    if (!authorized) {
      return FakeResponse.ofBytes(
          200, "text/html; charset=utf-8", "<html>Sign in</html>".getBytes(StandardCharsets.UTF_8));
    }
    WorkspaceFile file = files.get(id);
    return file == null || file.bytes() == null
        ? FakeResponse.empty(404)
        : FakeResponse.ofBytes(200, file.mediaType(), file.bytes());
  }

  ObjectNode getFileInfo(String id) {
    WorkspaceFile file = files.get(id);
    if (file == null || file.bytes() == null) {
      throw new WebApiError("file_not_found");
    }
    return Json.createObject()
        .put("id", id)
        .put("name", file.name())
        .put("mimetype", file.mediaType())
        .put("size", file.size())
        .put("url_private", baseUrl + "/files/" + id);
  }

  private String addFile(WorkspaceFile file) {
    String id = "F" + lastId.incrementAndGet();
    files.put(id, file);
    return id;
  }
}
