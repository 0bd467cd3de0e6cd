package dev.laneway.fakes.process;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A real child process whose output the test supplies. The process only connects its standard
 * streams to a loopback socket, so it starts in milliseconds. Requires {@code bash}.
 */
public final class ScriptedProcess implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 20_000;

  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

  public ScriptedProcess() throws IOException {
    server.setSoTimeout(TIMEOUT_MILLIS);
  }

  /** Returns the command line that starts the process. Callers may append arguments. */
  public List<String> getCommand() {
    String script =
        "exec 3<>/dev/tcp/127.0.0.1/%d; echo \"$*\" >&3; cat <&0 >&3 & exec cat <&3"
            .formatted(server.getLocalPort());
    return List.of("bash", "-c", script, "scripted-process");
  }

  /** Waits for the next process to start. */
  public Instance awaitStart() throws IOException {
    return new Instance(server.accept());
  }

  @Override
  public void close() throws IOException {
    server.close();
  }

  /** One running process, which exits when it is closed. */
  public static final class Instance implements AutoCloseable {
    private final Socket socket;
    private final BufferedReader input;
    private final String arguments;

    private Instance(Socket socket) throws IOException {
      this.socket = socket;
      socket.setSoTimeout(TIMEOUT_MILLIS);
      socket.setTcpNoDelay(true);
      input =
          new BufferedReader(
              new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
      arguments = input.readLine();
    }

    public String getArguments() {
      return arguments;
    }

    /** Returns the next message, or null if the process has exited. */
    public @Nullable JsonNode readMessage() throws IOException {
      String line = input.readLine();
      return line == null ? null : Json.parse(line);
    }

    /**
     * Returns the next message, and asserts that its {@code method} or {@code type} is {@code
     * name}.
     */
    public JsonNode expectMessage(String name) throws IOException {
      JsonNode message = readMessage();
      if (message == null
          || !message.path("method").asText(message.path("type").asText()).equals(name)) {
        throw new AssertionError("Expected " + name + " but got " + message);
      }
      return message;
    }

    /** Writes {@code lines} to standard output, replacing single quotes with double quotes. */
    public void writeLines(String... lines) throws IOException {
      String text = String.join("\n", lines).replace('\'', '"') + "\n";
      socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
    }

    /**
     * Expects the request {@code name}, responds with its id and {@code fields}, and returns the
     * request.
     */
    public JsonNode expectAndRespond(String name, String fields) throws IOException {
      JsonNode request = expectMessage(name);
      sendResponse(request, fields);
      return request;
    }

    public void sendResponse(JsonNode request, String fields) throws IOException {
      writeLines("{'id':" + request.path("id") + "," + fields + "}");
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }
}
