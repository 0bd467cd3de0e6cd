package dev.laneway.app.tui;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.config.source.ConfigException;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.AttributedString;

/**
 * The terminal client's event loop. Input, gateway events and reconnections are queued as tasks for
 * one thread, which updates the {@link TuiController} and redraws once for each batch.
 */
public final class Tui {
  private static final Duration RECONNECT_DELAY = Duration.ofMillis(500);
  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(2);
  private static final List<String> LOCAL_COMMANDS =
      List.of("/sessions", "/session", "/exit", "/quit");

  private final Installation installation;
  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
  private final List<AttributedString> finalLines = new ArrayList<>();
  private final TuiController controller;
  private int columns;

  public Tui(Installation installation, String session) {
    this.installation = installation;
    this.controller = new TuiController(session, finalLines::add, () -> columns);
  }

  /** Blocks until the user exits. */
  public void run() throws IOException {
    AdminClient initialClient = connect();
    List<String> commands = listCommands(initialClient.call("chat.info", Map.of()));
    try (Terminal terminal =
        TerminalBuilder.builder()
            .system(true)
            .dumb(true)
            .encoding(StandardCharsets.UTF_8)
            .build()) {
      if (terminal.getType().startsWith(Terminal.TYPE_DUMB)) {
        throw new OperatorException(
            "tui needs a terminal, with TERM set. From a script, use: laneway send");
      }
      var editor = new LineEditor(terminal);
      Thread renderThread = Thread.ofPlatform().daemon().start(() -> runRenderLoop(editor));
      Thread connectionThread = Thread.startVirtualThread(() -> maintainConnection(initialClient));
      editor.readLines(
          this::handleInput, () -> tasks.add(controller::abortSession), () -> commands);
      var flushed = new CompletableFuture<Boolean>();
      tasks.add(() -> flushed.complete(true));
      flushed.completeOnTimeout(false, FLUSH_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).join();
      connectionThread.interrupt();
      renderThread.interrupt();
    }
  }

  private static List<String> listCommands(JsonNode info) {
    return Stream.concat(
            LOCAL_COMMANDS.stream(),
            info.path("commands").valueStream().map(command -> "/" + command.path("name").asText()))
        .toList();
  }

  private boolean handleInput(String line) {
    if (line.equalsIgnoreCase("/exit") || line.equalsIgnoreCase("/quit")) {
      return false;
    }
    return tasks.add(() -> controller.handleInput(line));
  }

  private AdminClient connect() {
    return AdminClient.connect(
        installation,
        List.of("laneway.session-events"),
        (event, payload) -> {
          if (event.equals("session")) {
            tasks.add(() -> controller.handleEvent(payload));
          }
        });
  }

  private void maintainConnection(AdminClient initialClient) {
    try {
      for (AdminClient next = initialClient; ; next = reconnect()) {
        try (AdminClient client = next) {
          tasks.add(() -> controller.onConnected(client));
          client.getCloseFuture().get();
        }
        // An empty task triggers a redraw with the disconnected state.
        tasks.add(() -> {});
      }
    } catch (InterruptedException | ExecutionException _) {
      // Interrupted on exit.
    }
  }

  private AdminClient reconnect() throws InterruptedException {
    while (true) {
      Thread.sleep(RECONNECT_DELAY);
      try {
        return connect();
      } catch (OperatorException | ConfigException _) {
        // Retry: the gateway is still down, or its configuration file is temporarily invalid.
      }
    }
  }

  private void runRenderLoop(LineEditor editor) {
    try {
      while (true) {
        List<Runnable> batch = new ArrayList<>(List.of(tasks.take()));
        tasks.drainTo(batch);
        columns = editor.getColumnCount();
        batch.forEach(Runnable::run);
        editor.redraw(finalLines, controller.renderLiveArea());
        finalLines.clear();
      }
    } catch (InterruptedException _) {
      // Interrupted on exit.
    }
  }
}
