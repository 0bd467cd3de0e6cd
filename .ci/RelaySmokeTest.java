import com.sun.net.httpserver.HttpServer;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

// Starts the gateway on a state directory that contains the example plugin, sends one message as
// the
// relay service, and verifies the reply.

static final String SECRET = "example-secret";
static final String QUESTION = "ping through the relay";

void main(String[] arguments) throws Exception {
  Path stateDirectory = Path.of(arguments[0]);
  var replies = new LinkedBlockingQueue<String>();
  var relay = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
  relay.createContext(
      "/",
      exchange -> {
        replies.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
        exchange.sendResponseHeaders(204, -1);
        exchange.close();
      });
  relay.start();
  int port = findFreePort();
  Files.writeString(
      stateDirectory.resolve("config.json5"),
      """
      {
        gateway: { port: %d },
        channels: { relay: { secret: "%s", replyUrl: "http://127.0.0.1:%d/", allowFrom: ["ann"] } },
      }
      """
          .formatted(port, SECRET, relay.getAddress().getPort()));
  var processBuilder = new ProcessBuilder("./laneway", "gateway").inheritIO();
  // Without the caller's tokens and keys, no other channel starts and the demo model answers.
  processBuilder.environment().keySet().retainAll(Set.of("PATH", "HOME", "JAVA_HOME"));
  processBuilder.environment().put("LANEWAY_STATE_DIR", stateDirectory.toString());
  Process gateway = processBuilder.start();
  try {
    sendMessage(port, gateway);
    // The demo model's text before its tool call is a separate message.
    String answer;
    do {
      answer = replies.poll(30, TimeUnit.SECONDS);
      if (answer == null) {
        throw new AssertionError("expected the demo model to repeat the question within 30 s");
      }
    } while (!answer.contains(QUESTION));
    IO.println("The example plugin answered: " + answer);
  } finally {
    gateway.destroy();
    gateway.waitFor();
    relay.stop(0);
  }
}

void sendMessage(int port, Process gateway) throws Exception {
  byte[] body =
      "{\"id\":\"1\",\"user\":\"ann\",\"text\":\"%s\"}"
          .formatted(QUESTION)
          .getBytes(StandardCharsets.UTF_8);
  Mac mac = Mac.getInstance("HmacSHA256");
  mac.init(new SecretKeySpec(SECRET.getBytes(StandardCharsets.UTF_8), mac.getAlgorithm()));
  var request =
      HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/relay"))
          .header("X-Signature", HexFormat.of().formatHex(mac.doFinal(body)))
          .POST(HttpRequest.BodyPublishers.ofByteArray(body))
          .build();
  Object lastResult = "no attempt";
  try (var http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
    for (int i = 0; i < 300 && !gateway.waitFor(100, TimeUnit.MILLISECONDS); i++) {
      try {
        var response = http.send(request, HttpResponse.BodyHandlers.discarding());
        if (response.statusCode() == 200) {
          return;
        }
        lastResult = response;
      } catch (IOException e) {
        lastResult = e;
      }
    }
  }
  throw new AssertionError("the gateway did not accept the message within 30 s: " + lastResult);
}

int findFreePort() throws IOException {
  try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
    return socket.getLocalPort();
  }
}
