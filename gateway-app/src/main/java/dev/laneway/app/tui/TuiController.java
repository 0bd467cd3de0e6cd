package dev.laneway.app.tui;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.app.terminal.TerminalSanitizer;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.why.TextFormats;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;

/**
 * Holds the connection, the current session and the unsent requests. Confined to the render thread.
 */
final class TuiController {
  private static final int INITIAL_HISTORY_LIMIT = 30;
  private static final int RESYNC_HISTORY_LIMIT = 1000;
  private static final int SESSION_LIST_LIMIT = 15;
  private static final Pattern SWITCH_COMMAND =
      Pattern.compile(
          "/session\\s+(\\S.*)", Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);
  private static final String KEY_HELP =
      "Esc stops · Alt-Enter adds a line · /sessions · /session NAME · /help · Ctrl-D exits";

  /** The parameters of {@code chat.send}. {@code idempotencyKey} deduplicates a resend. */
  record SendRequest(String sessionKey, String message, String idempotencyKey) {}

  private final Consumer<AttributedString> printer;
  private final IntSupplier columns;
  private final Queue<SendRequest> pendingRequests = new ArrayDeque<>();
  private @Nullable AdminClient client;
  private String session;
  private Transcript transcript;
  private List<String> listedSessionKeys = List.of();

  TuiController(String session, Consumer<AttributedString> printer, IntSupplier columns) {
    this.columns = columns;
    this.printer = printer;
    this.session = session;
    this.transcript = new Transcript(printer, columns);
    printer.accept(TuiStyle.FAINT.apply(KEY_HELP));
  }

  void onConnected(AdminClient connection) {
    client = connection;
    openSession(transcript.getPosition() == 0 ? INITIAL_HISTORY_LIMIT : RESYNC_HISTORY_LIMIT);
    flushPendingRequests();
  }

  void handleEvent(JsonNode event) {
    if (!event.path("sessionKey").asText().equals(session)) {
      return;
    }
    transcript.handleEvent(event);
    // A chat command may have changed the queue mode.
    if (event.at("/message/outcome").asText().equals("handled")) {
      openSession(RESYNC_HISTORY_LIMIT);
    }
  }

  void handleInput(String line) {
    Matcher target = SWITCH_COMMAND.matcher(line);
    if (target.matches()) {
      switchSession(target.group(1));
    } else if (line.equalsIgnoreCase("/sessions") || line.equalsIgnoreCase("/session")) {
      listSessions();
    } else if (line.equalsIgnoreCase("/stop") && !isConnected()) {
      abortSession();
    } else {
      pendingRequests.add(new SendRequest(session, line, UUID.randomUUID().toString()));
      flushPendingRequests();
    }
  }

  /** Cancels the session's unsent requests, queued messages and active run. */
  void abortSession() {
    pendingRequests.removeIf(message -> message.sessionKey().equals(session));
    var response = call("chat.abort", Map.of("sessionKey", session));
    int discardedCount =
        response.map(result -> result.path("discardedChunkCount").asInt()).orElse(0);
    if (response.isEmpty()) {
      printer.accept(
          TuiStyle.ERROR.apply(
              "Not connected: messages that the gateway has received were not cancelled."));
    } else if (discardedCount > 0) {
      printer.accept(
          new AttributedString("Unsent answer parts discarded: " + discardedCount + "."));
    }
  }

  private void flushPendingRequests() {
    while (!pendingRequests.isEmpty() && isConnected()) {
      if (call("chat.send", pendingRequests.element()).isPresent() || isConnected()) {
        pendingRequests.remove();
      }
    }
  }

  private void openSession(int limit) {
    call("session.open", Map.of("sessionKey", session, "limit", limit))
        .ifPresent(view -> {
          session = view.path("sessionKey").asText();
          transcript.applySnapshot(view);
        });
  }

  private void switchSession(String name) {
    int ordinal = name.matches("\\d{1,2}") ? Integer.parseInt(name) : 0;
    session =
        ordinal >= 1 && ordinal <= listedSessionKeys.size()
            ? listedSessionKeys.get(ordinal - 1)
            : name;
    transcript = new Transcript(printer, columns);
    printer.accept(TuiStyle.FAINT.apply("\n── " + TerminalSanitizer.sanitizeLine(session) + " ──"));
    openSession(INITIAL_HISTORY_LIMIT);
  }

  private void listSessions() {
    List<JsonNode> rows =
        call("sessions.list", Map.of("limit", SESSION_LIST_LIMIT)).stream()
            .flatMap(list -> list.path("sessions").valueStream())
            .toList();
    listedSessionKeys = rows.stream().map(row -> row.path("key").asText()).toList();
    printer.accept(AttributedString.EMPTY);
    for (int i = 0; i < rows.size(); i++) {
      printer.accept(
          TuiStyle.PLAIN.apply(
              "%3d  %s  %s%s"
                  .formatted(
                      i + 1,
                      TerminalSanitizer.sanitizeLine(listedSessionKeys.get(i)),
                      Excerpts.truncateToLine(rows.get(i).path("derivedTitle").asText(), 40),
                      rows.get(i).path("hasActiveRun").asBoolean() ? "  (working)" : "")));
    }
    printer.accept(
        TuiStyle.FAINT.apply("/session NUMBER or /session NAME switches; a new name starts one."));
  }

  /**
   * Returns the response, or empty if the client is disconnected or the call is rejected. A
   * rejection is printed.
   */
  private Optional<JsonNode> call(String method, Object params) {
    try {
      return Optional.ofNullable(client)
          .filter(_ -> isConnected())
          .map(connection -> connection.call(method, params));
    } catch (OperatorException e) {
      if (isConnected()) {
        printer.accept(TuiStyle.ERROR.apply("✗ " + e.getMessage()));
      }
      return Optional.empty();
    }
  }

  private boolean isConnected() {
    return client != null && !client.getCloseFuture().isDone();
  }

  /** Returns the lines between the final output and the cursor. */
  List<AttributedString> renderLiveArea() {
    List<AttributedString> lines = new ArrayList<>(transcript.renderLiveArea());
    if (isConnected()) {
      lines.add(
          TuiStyle.FAINT.apply(
              TerminalSanitizer.sanitizeLine(session) + " · " + transcript.formatState()));
    } else {
      lines.add(
          TuiStyle.ERROR.apply(
              "Disconnected from the gateway; reconnecting…"
                  + (pendingRequests.isEmpty()
                      ? ""
                      : " "
                          + TextFormats.formatCount(pendingRequests.size(), "message")
                          + " to send after reconnecting.")));
    }
    lines.add(TuiStyle.USER.apply("> "));
    return lines;
  }
}
