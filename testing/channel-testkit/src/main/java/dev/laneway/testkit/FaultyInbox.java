package dev.laneway.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Receipt;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An inbox decorator that injects write delays and failures. */
public final class FaultyInbox implements Inbox {
  private final Inbox delegate;
  private final AtomicInteger receiveCount = new AtomicInteger();
  private final AtomicInteger remainingFailures = new AtomicInteger();
  private final Queue<Runnable> deferredWrites = new ArrayDeque<>();
  private boolean deferring;
  private @Nullable InboundMessage lastMessage;

  public FaultyInbox(Inbox delegate) {
    this.delegate = delegate;
  }

  /** Defers all {@link #receive} calls until {@link #release}. */
  public synchronized void hold() {
    deferring = true;
  }

  public synchronized void release() {
    deferring = false;
    while (!deferredWrites.isEmpty()) {
      deferredWrites.remove().run();
    }
  }

  /** Makes the next {@link #receive} call fail. */
  public void failNext() {
    remainingFailures.incrementAndGet();
  }

  /** Returns the number of {@link #receive} calls, including duplicates and failures. */
  public int offered() {
    return receiveCount.get();
  }

  /** Returns the argument of the latest {@link #receive} call. */
  synchronized InboundMessage getLastMessage() {
    return requireNonNull(lastMessage, "receive was not called");
  }

  @Override
  public synchronized CompletableFuture<Receipt> receive(InboundMessage message) {
    lastMessage = message;
    receiveCount.incrementAndGet();
    if (remainingFailures.getAndUpdate(remaining -> Math.max(0, remaining - 1)) > 0) {
      return failedFuture(new IOException("the disk is full"));
    }
    if (!deferring) {
      return delegate.receive(message);
    }
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    deferredWrites.add(() -> released.complete(true));
    return released.thenCompose(_ -> delegate.receive(message));
  }

  @Override
  public CompletableFuture<Boolean> edit(String chat, String messageId, String text) {
    return delegate.edit(chat, messageId, text);
  }

  @Override
  public CompletableFuture<Boolean> delete(String chat, String messageId) {
    return delegate.delete(chat, messageId);
  }

  @Override
  public CompletableFuture<Void> chatMoved(String oldChat, String newChat) {
    return delegate.chatMoved(oldChat, newChat);
  }

  @Override
  public CompletableFuture<Void> deliveryFailed(String sentMessageId, String reason) {
    return delegate.deliveryFailed(sentMessageId, reason);
  }

  @Override
  public boolean isGroupAllowed(List<String> path) {
    return delegate.isGroupAllowed(path);
  }
}
