package dev.laneway.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.laneway.plugin.channel.ChannelException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class PlatformHttpTest {
  private static final HttpUrl API_ROOT = HttpUrl.get("http://127.0.0.1:8080/api/");

  @ParameterizedTest
  @ValueSource(
      strings = {"https://chat.test/f", "https://files.chat.test/f", "http://127.0.0.1:8080/f"})
  void ownUrl_trustedOrigin_returnsUrl(String url) throws Exception {
    assertThat(parseOwnUrl(url)).hasToString(url);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://files.chat.test/f",
        "https://otherchat.test/f",
        "https://chat.test.other.test/f",
        "https://chat.test@other.test/f",
        "http://127.0.0.1:8081/f",
        "file:///f",
        ""
      })
  void ownUrl_untrustedOrigin_throws(String url) {
    assertThatThrownBy(() -> parseOwnUrl(url)).hasMessage("the file is not stored at Chat");
  }

  @ParameterizedTest
  @CsvSource({
    "400, Rejected",
    "401, Unavailable",
    "403, Rejected",
    "408, Unavailable",
    "429, RateLimited",
    "500, Uncertain",
    "502, Uncertain",
    "503, Uncertain",
    "504, Uncertain"
  })
  void classifyStatus_errorResponse_returnsFailureAfterOneRequest(
      int status, String expectedFailure) throws IOException {
    AtomicInteger requestCount = new AtomicInteger();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requestCount.incrementAndGet();
          exchange.getResponseHeaders().set("Retry-After", "0");
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });
    server.start();
    OkHttpClient client = PlatformHttp.client().build();
    Request request =
        new Request.Builder()
            .url("http://127.0.0.1:" + server.getAddress().getPort())
            .post(PlatformHttp.json("text"))
            .build();

    try (Response response = client.newCall(request).execute()) {
      assertThat(PlatformHttp.classifyStatus(response).getClass().getSimpleName())
          .isEqualTo(expectedFailure);
      assertThat(requestCount).hasValue(1);
    } finally {
      PlatformHttp.close(client);
      server.stop(0);
    }
  }

  private static HttpUrl parseOwnUrl(String url) throws ChannelException {
    return PlatformHttp.ownUrl("Chat", url, API_ROOT, List.of("chat.test"));
  }
}
