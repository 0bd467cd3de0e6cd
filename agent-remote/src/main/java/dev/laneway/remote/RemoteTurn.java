package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.RunOrigin;
import dev.laneway.plugin.config.Durations;
import dev.laneway.plugin.session.Entry;
import dev.laneway.support.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt to get a turn answered: its stored state, its calls and its output limits. One thread
 * at a time uses it, unless a method says otherwise.
 */
final class RemoteTurn {
  private static final Logger log = LoggerFactory.getLogger(RemoteTurn.class);
  private static final long MAX_CONTENT_CHARS = 16 << 20;
  private static final int MAX_EVENTS_WITHOUT_CONTENT = 10_000;
  private static final int MAX_ID_LENGTH = 1024;
  private static final String REPEAT_NOTICE =
      "The connection to the agent was interrupted, so your request is being sent again. The agent"
          + " may already have acted on it.";

  private final AgentRun run;
  private final RemoteClient client;
  private final Instant deadline;
  private final long messageNumber;
  private final List<RemoteCall> calls = new CopyOnWriteArrayList<>();
  private final @Nullable ProviderCall providerCall;
  private volatile boolean cancelled;
  private RemoteState state;

  /** True if the server may be executing this message because of an earlier attempt. */
  private boolean mayHaveStarted;

  private boolean sent;
  private boolean receivedEvent;
  private long contentChars;
  private int eventsWithoutContent;

  /** Creates a turn; {@code providerCall} is null if the circuit breaker is open. */
  RemoteTurn(AgentRun run, RemoteClient client, @Nullable ProviderCall providerCall) {
    this.run = run;
    this.client = client;
    this.providerCall = providerCall;
    this.deadline = client.getTime().steady().instant().plus(client.getTurnTimeout());
    this.messageNumber = run.getOrigin().map(RunOrigin::messageNumber).orElse(0L);
    this.state = RemoteState.load(run, client.computeEndpointId());
    this.mayHaveStarted = run.isResumed() && !getAttempt().isIdle();
  }

  AgentRun getRun() {
    return run;
  }

  long getMessageNumber() {
    return messageNumber;
  }

  RemoteState getState() {
    return state;
  }

  boolean mayHaveStarted() {
    return mayHaveStarted;
  }

  void saveState(RemoteState next) throws InterruptedException {
    if (!next.equals(state)) {
      run.saveState(next.encodeJson());
      state = next;
    }
  }

  private RemoteState.Attempt getAttempt() {
    return state.attempt().messageNumber() == messageNumber
        ? state.attempt()
        : new RemoteState.Attempt(messageNumber, false, false, 0);
  }

  /** Returns an id that is the same in every attempt, so that a server can deduplicate. */
  String computeRequestId() {
    Entry.User first = run.getPrompt().getFirst();
    return UUID.nameUUIDFromBytes(
            Json.bytes(
                List.of(
                    run.getSessionKey(),
                    messageNumber,
                    getAttempt().failureCount(),
                    first.messageId(),
                    first.text())))
        .toString();
  }

  /** Describes the session, the chat and the sender to the agent. Thread-safe. */
  ObjectNode describeOrigin() {
    ObjectNode json = Json.MAPPER.createObjectNode().put("sessionKey", run.getSessionKey());
    ObjectNode sender =
        json.putObject("sender")
            .put("id", run.getRequester().id())
            .put("isOwner", run.getRequester().owner());
    run.getOrigin()
        .ifPresent(origin -> {
          sender.put("name", origin.senderName());
          json.putObject("chat")
              .put("channel", origin.channel())
              .put("account", origin.account())
              .put("id", origin.chat())
              .put("thread", origin.thread())
              .put("isGroup", origin.isGroup());
        });
    return json;
  }

  /** Call before the request that starts remote work. It records a possible repetition first. */
  void beginSend() throws InterruptedException {
    RemoteState.Attempt attempt = getAttempt();
    if (mayHaveStarted) {
      log.warn(
          "Repeating the request of message {} in {}, which the remote agent may have started",
          messageNumber,
          run.getSessionKey());
      if (!attempt.isRepeatReported()) {
        run.sendNotice(REPEAT_NOTICE);
      }
    }
    if (mayHaveStarted || attempt.isIdle()) {
      saveState(
          state.withAttempt(
              new RemoteState.Attempt(
                  messageNumber,
                  false,
                  attempt.isRepeatReported() || mayHaveStarted,
                  attempt.failureCount())));
    }
    mayHaveStarted = false;
    sent = true;
  }

  /** Stores what the next attempt needs to know about {@code failure}. */
  void recordFailure(RemoteFailure failure) throws InterruptedException {
    RemoteState.Attempt attempt = getAttempt();
    RemoteState.Task task = state.task();
    boolean ownsTask = task != null && task.messageNumber() == messageNumber;
    if (!failure.isTransient()) {
      saveState(
          state
              .withAttempt(
                  new RemoteState.Attempt(messageNumber, true, false, attempt.failureCount() + 1))
              .withTask(ownsTask ? null : task));
    } else if (task != null && ownsTask) {
      saveState(
          state.withTask(
              new RemoteState.Task(messageNumber, task.id(), RemoteState.Phase.DETACHED)));
    } else if (!mayHaveStarted && (!sent || failure.getKind() == RemoteFailure.Kind.UNAVAILABLE)) {
      saveState(
          state.withAttempt(
              new RemoteState.Attempt(
                  messageNumber, true, attempt.isRepeatReported(), attempt.failureCount())));
    }
  }

  /** Creates a call that ends at the turn's deadline or at {@link #cancelCalls}. Thread-safe. */
  RemoteCall createCall(Request.Builder request) {
    run.getTraceParent().ifPresent(value -> request.header("traceparent", value));
    var call =
        new RemoteCall(
            client.createCall(
                request,
                Duration.between(client.getTime().steady().instant(), deadline).plusMillis(50)));
    calls.removeIf(RemoteCall::isClosed);
    calls.add(call);
    if (cancelled) {
      call.cancel();
    }
    return call;
  }

  /** Closes the turn's connections. Thread-safe. */
  void cancelCalls() {
    cancelled = true;
    calls.forEach(RemoteCall::cancel);
  }

  /** Returns the timeout's failure instead of {@code failure}, if the timeout has caused it. */
  RemoteFailure applyDeadline(RemoteFailure failure) {
    return failure.getKind() == RemoteFailure.Kind.DISCONNECTED && isOverdue()
        ? RemoteFailure.ofRequest(
            "the remote agent did not finish in time",
            "The turn exceeded runtime.turnTimeout ("
                + Durations.format(client.getTurnTimeout())
                + ").")
        : failure;
  }

  boolean isOverdue() {
    return !client.getTime().steady().instant().isBefore(deadline);
  }

  /** Counts an event with {@code charCount} characters of new content against the output limits. */
  void countEvent(long charCount) throws RemoteFailure {
    if (!receivedEvent && providerCall != null) {
      receivedEvent = true;
      providerCall.reportSuccess();
    }
    contentChars += charCount;
    eventsWithoutContent = charCount > 0 ? 0 : eventsWithoutContent + 1;
    if (contentChars > MAX_CONTENT_CHARS) {
      throw RemoteFailure.ofExcessiveOutput(
          "The turn's output exceeds " + MAX_CONTENT_CHARS + " characters.");
    }
    if (eventsWithoutContent > MAX_EVENTS_WITHOUT_CONTENT) {
      throw RemoteFailure.ofExcessiveOutput(
          "The agent sent more than "
              + MAX_EVENTS_WITHOUT_CONTENT
              + " consecutive events without content.");
    }
  }

  /** Returns the string {@code field} of {@code parent}, which must be a non-empty id. */
  static String requireId(JsonNode parent, String field) throws RemoteFailure {
    String id = parent.path(field).textValue();
    if (id == null || id.isEmpty() || id.length() > MAX_ID_LENGTH) {
      throw RemoteFailure.ofMalformedOutput(
          field
              + " must be a string of 1 to "
              + MAX_ID_LENGTH
              + " characters in "
              + RemoteFailure.quoteText(parent.toString()));
    }
    return id;
  }
}
