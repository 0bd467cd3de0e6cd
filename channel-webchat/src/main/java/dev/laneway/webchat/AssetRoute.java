package dev.laneway.webchat;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Serves the web app and its libraries from the class path. Each file is loaded on first request
 * and cached.
 */
final class AssetRoute implements Endpoints.Route {
  /** Allows only same-origin scripts, styles and connections, and same-origin or blob images. */
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'"
          + " blob:; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors"
          + " 'none'";

  private static final Pattern PATH_PATTERN =
      Pattern.compile("/(?:app|lib/([a-z-]+))((?:/[\\w-][\\w.-]*){1,4}\\.(js|css|svg|html))");
  private static final Map<String, String> LIBRARY_GROUPS =
      Map.of(
          "lit-html", "org.webjars.npm", "marked", "org.webjars.npm", "highlightjs", "org.webjars");
  private static final Map<String, String> MEDIA_TYPES =
      Map.of(
          "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml", "html", "text/html");
  private static final WebResponse NOT_FOUND = WebResponse.text(404, "Not found.");

  private final Map<String, WebResponse> cache = new ConcurrentHashMap<>();

  @Override
  public CompletableFuture<WebResponse> handle(WebRequest request) {
    String path = request.path().equals("/") ? "/app/index.html" : request.path();
    WebResponse cachedResponse = cache.get(path);
    CompletableFuture<WebResponse> response =
        cachedResponse != null
            ? completedFuture(cachedResponse)
            : CompletableFuture.supplyAsync(
                () ->
                    requireNonNullElse(
                        cache.computeIfAbsent(path, AssetRoute::loadAsset), NOT_FOUND),
                Thread::startVirtualThread);
    String clientEtag = request.headers().get("if-none-match");
    return response.thenApply(file ->
        clientEtag != null && clientEtag.equals(file.headers().get("etag"))
            ? new WebResponse(304, file.headers(), new byte[0])
            : file);
  }

  private static @Nullable WebResponse loadAsset(String path) {
    Matcher matcher = PATH_PATTERN.matcher(path);
    if (!matcher.matches()
        || (matcher.group(1) != null && !LIBRARY_GROUPS.containsKey(matcher.group(1)))) {
      return null;
    }
    try (InputStream in =
        AssetRoute.class.getResourceAsStream(
            resolveResourceDirectory(matcher.group(1)) + matcher.group(2))) {
      if (in == null) {
        return null;
      }
      byte[] body = in.readAllBytes();
      var checksum = new CRC32();
      checksum.update(body);
      return new WebResponse(
          200,
          Map.of(
              "content-type",
              MEDIA_TYPES.get(matcher.group(3)) + "; charset=utf-8",
              "content-security-policy",
              CONTENT_SECURITY_POLICY,
              "referrer-policy",
              "no-referrer",
              "cross-origin-resource-policy",
              "same-origin",
              "cache-control",
              "no-cache",
              "etag",
              "\"%x-%x\"".formatted(checksum.getValue(), body.length)),
          body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A WebJar's resource path includes its version, which is read from its Maven metadata. */
  private static String resolveResourceDirectory(@Nullable String library) throws IOException {
    if (library == null) {
      return "app";
    }
    var metadata = new Properties();
    try (InputStream in =
        AssetRoute.class.getResourceAsStream(
            "/META-INF/maven/%s/%s/pom.properties"
                .formatted(LIBRARY_GROUPS.get(library), library))) {
      metadata.load(requireNonNull(in, library + " is not on the class path"));
    }
    return "/META-INF/resources/webjars/" + library + "/" + metadata.getProperty("version");
  }
}
