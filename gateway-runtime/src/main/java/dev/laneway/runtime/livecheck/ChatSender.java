package dev.laneway.runtime.livecheck;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Makes a live check's platform calls one at a time, within the chat's rate limit. */
final class ChatSender {
  private static final Duration MAX_RETRY_AFTER = Duration.ofSeconds(30);
  private static final Duration MAX_CALL_INTERVAL = Duration.ofSeconds(3);

  /** A blocking platform call. */
  @FunctionalInterface
  interface Call {
    void run() throws ChannelException, InterruptedException;
  }

  /** A platform call that creates a message and returns its id. */
  @FunctionalInterface
  interface SendCall {
    String send(Envelope envelope) throws ChannelException, InterruptedException;
  }

  private final Outlet outlet;
  private final Address address;
  private final Time time;
  private final Duration callInterval;
  private final List<String> sentIds = new ArrayList<>();
  private int keyCount;

  ChatSender(Outlet outlet, Address address, Time time, boolean pacing) {
    this.outlet = outlet;
    this.address = address;
    this.time = time;
    this.callInterval =
        pacing
            ? Collections.min(
                List.of(outlet.chatRate(address.chat()).interval(), MAX_CALL_INTERVAL))
            : Duration.ZERO;
  }

  Outlet getOutlet() {
    return outlet;
  }

  Address getAddress() {
    return address;
  }

  List<String> listSentIds() {
    return List.copyOf(sentIds);
  }

  List<Chunk> renderMarkdown(String markdown) {
    return outlet.render(markdown, outlet.capabilities().textLimit());
  }

  String createKey() {
    return Long.toString(time.millis(), Character.MAX_RADIX) + "L" + ++keyCount;
  }

  /** Sends the chunks of {@code markdown}, and returns their message ids. */
  List<String> sendMarkdown(String markdown) throws ChannelException, InterruptedException {
    List<String> ids = new ArrayList<>();
    for (Chunk chunk : renderMarkdown(markdown)) {
      ids.add(sendMessage(envelope -> outlet.send(envelope, chunk)));
    }
    return ids;
  }

  String sendMessage(SendCall call) throws ChannelException, InterruptedException {
    var envelope = new Envelope(address, null, createKey(), false);
    executeCall(() -> sentIds.add(call.send(envelope)));
    return sentIds.getLast();
  }

  /** Executes {@code call}, and repeats it once after a short Retry-After. */
  void executeCall(Call call) throws ChannelException, InterruptedException {
    try {
      call.run();
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.RateLimited(Duration retryAfter, _))
          || retryAfter.compareTo(MAX_RETRY_AFTER) > 0) {
        throw e;
      }
      time.sleep(retryAfter);
      call.run();
    }
    time.sleep(callInterval);
  }
}
