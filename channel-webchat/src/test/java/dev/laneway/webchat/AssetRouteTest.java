package dev.laneway.webchat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class AssetRouteTest {
  private final AssetRoute assets = new AssetRoute();

  private WebResponse requestAsset(String path, Map<String, String> headers) {
    return assets.handle(new WebRequest(path, Map.of(), headers, new byte[0])).join();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/",
        "/app/main.js",
        "/lib/lit-html/lit-html.js",
        "/lib/marked/lib/marked.esm.js",
        "/lib/highlightjs/highlight.min.js"
      })
  void handle_existingAsset_setsPolicyAndEtag(String path) {
    WebResponse response = requestAsset(path, Map.of());

    assertThat(response.body()).isNotEmpty();
    assertThat(response.headers().get("content-security-policy"))
        .contains("default-src 'none'")
        .doesNotContain("unsafe");
    assertThat(requestAsset(path, Map.of("if-none-match", response.headers().get("etag"))).status())
        .isEqualTo(304);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/app/../app/main.js",
        "/app/../Assets.class",
        "/app/",
        "/app/missing.js",
        "/lib/other/a.js",
        "/lib/marked/package.json"
      })
  void handle_otherResource_returns404(String path) {
    assertThat(requestAsset(path, Map.of()).status()).isEqualTo(404);
  }

  @Test
  void indexPage_preloadsExactlyTheImportedModules() {
    var imported = new TreeSet<String>();
    addImports("/app/main.js", imported);
    assertThat(findMatches("modulepreload\" href=\"(.*?)\"", "/"))
        .containsExactlyInAnyOrderElementsOf(imported);
  }

  private void addImports(String module, Set<String> importedPaths) {
    for (String name : findMatches("(?:from|import) ?\"([./][^\"]*)\";", module)) {
      String path = URI.create(module).resolve(name).getPath();
      if (importedPaths.add(path)) {
        addImports(path, importedPaths);
      }
    }
  }

  private List<String> findMatches(String regex, String path) {
    return Pattern.compile(regex)
        .matcher(new String(requestAsset(path, Map.of()).body(), StandardCharsets.UTF_8))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
