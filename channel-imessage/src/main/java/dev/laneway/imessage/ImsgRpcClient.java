package dev.laneway.imessage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.process.JsonProcess;
import dev.laneway.support.process.RpcException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A client of the {@code imsg rpc} process, which it starts on demand and restarts after an exit.
 */
final class ImsgRpcClient implements AutoCloseable {
  private static final int INVALID_PARAMS = -32602;
  private static final int SERVER_BUSY = -32000;
  private static final int DATABASE_UNAVAILABLE = -32002;

  /** An earlier send is still in flight. The process rejects every send until it is restarted. */
  private static final int SENDS_BLOCKED = -32004;

  private static final Duration CALL_TIMEOUT = Duration.ofMinutes(1);

  /**
   * imsg executes calls serially, so this bounds the queueing time that counts against {@link
   * #CALL_TIMEOUT}.
   */
  private static final int MAX_CONCURRENT_CALLS = 8;

  private final IMessageConfig config;
  private final BiConsumer<ImsgRpcClient, JsonNode> notificationListener;
  private final Semaphore callPermits = new Semaphore(MAX_CONCURRENT_CALLS, true);
  private @Nullable JsonProcess process;
  private boolean closed;

  ImsgRpcClient(IMessageConfig config, BiConsumer<ImsgRpcClient, JsonNode> notificationListener) {
    this.config = config;
    this.notificationListener = notificationListener;
  }

  static String getRemediation(IMessageConfig config) {
    return config.createCommand().locate().isEmpty()
        ? "Install it with `brew install steipete/tap/imsg`, or set channels.imessage.cliPath."
        : "Grant Full Disk Access to the application that starts Laneway, under Privacy & Security"
            + " in System Settings.";
  }

  synchronized JsonProcess getOrStartProcess() throws ChannelException {
    if (closed) {
      throw new ChannelException(new Failure.Unavailable(), "the channel is closed");
    }
    if (process == null || process.exit().isDone()) {
      try {
        process =
            JsonProcess.start(
                config.createCommand(),
                notification -> notificationListener.accept(this, notification));
      } catch (IOException e) {
        throw new ChannelException(new Failure.Unavailable(), String.valueOf(e.getMessage()), e);
      }
    }
    return process;
  }

  JsonNode callMethod(String method, Map<String, ?> params)
      throws ChannelException, InterruptedException {
    callPermits.acquire();
    try {
      return callProcess(getOrStartProcess(), method, params);
    } finally {
      callPermits.release();
    }
  }

  private JsonNode callProcess(JsonProcess target, String method, Map<String, ?> params)
      throws ChannelException, InterruptedException {
    try {
      return target.await(target.call(method, params), CALL_TIMEOUT);
    } catch (IOException e) {
      Failure failure = new Failure.Uncertain();
      if (e instanceof RpcException error) {
        failure = classifyError(error);
        if (error.code() == SENDS_BLOCKED) {
          discardProcess(target);
        }
      }
      throw new ChannelException(failure, method + " failed: " + e.getMessage(), e);
    }
  }

  private static Failure classifyError(RpcException error) {
    return switch (error.code()) {
      case INVALID_PARAMS -> new Failure.Rejected();
      case SERVER_BUSY, DATABASE_UNAVAILABLE, SENDS_BLOCKED -> new Failure.Unavailable();
      // Any other error can occur after Messages has sent the message.
      default -> error.isRetrySafe() ? new Failure.Unavailable() : new Failure.Uncertain();
    };
  }

  private synchronized void discardProcess(JsonProcess blockedProcess) {
    blockedProcess.close();
    if (blockedProcess.equals(process)) {
      process = null;
    }
  }

  /** Returns the most recently active chat, or a missing node. */
  JsonNode fetchLatestChat() throws ChannelException, InterruptedException {
    return callMethod("chats.list", Map.of("limit", 1)).path("chats").path(0);
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (process != null) {
      process.close();
    }
  }
}
