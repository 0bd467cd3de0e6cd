package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One or more stored messages that are queued as a unit: a single message, or the fragments of a
 * paste, album or burst.
 */
public final class MessageGroup {
  private final Session session;
  private final long number;
  private final List<StoredMessage> fragments = new ArrayList<>(1);
  private @Nullable Registration typing;
  private List<Consumer<Transaction>> endHooks = List.of();

  MessageGroup(Session session, long number) {
    this.session = session;
    this.number = number;
  }

  public Session session() {
    return session;
  }

  /** Returns the number of its first fragment. */
  public long number() {
    return number;
  }

  /** Returns its id in the dispatcher. */
  public String id() {
    return Long.toString(number);
  }

  public List<StoredMessage> fragments() {
    return fragments;
  }

  public Optional<StoredMessage> findFragment(long number) {
    return fragments.stream().filter(fragment -> fragment.number() == number).findFirst();
  }

  public StoredMessage first() {
    return fragments.getFirst();
  }

  public MessageSource source() {
    return first().source();
  }

  public ProcessingState state() {
    return first().state();
  }

  public ExecutionOptions.Kind kind() {
    return first().options().kind();
  }

  /** Returns a short quotation that identifies it in a notice. */
  public String formatExcerpt() {
    return Excerpts.toCodeSpan(first().content().text());
  }

  public DeliveryTarget toTarget() {
    return DeliveryTarget.of(first());
  }

  /** Returns the estimated heap size of its fragments. */
  public long estimateBytes() {
    long bytes = 0;
    for (StoredMessage fragment : fragments) {
      bytes += fragment.content().estimateBytes();
    }
    return bytes;
  }

  /** Runs {@code hook} in the transaction that ends the group. A reload discards all hooks. */
  public void addEndHook(Consumer<Transaction> hook) {
    endHooks = Stream.concat(endHooks.stream(), Stream.of(hook)).toList();
  }

  void runEndHooks(Transaction transaction) {
    endHooks.forEach(hook -> hook.accept(transaction));
  }

  void replaceFragment(StoredMessage fragment) {
    fragments.replaceAll(previous -> previous.number() == fragment.number() ? fragment : previous);
  }

  void startTyping(DeliveryService delivery) {
    if (state().phase() != Phase.ENDED && kind() != ExecutionOptions.Kind.BACKGROUND) {
      typing = delivery.startTyping(toTarget());
    }
  }

  void stopTyping() {
    if (typing != null) {
      typing.close();
      typing = null;
    }
  }
}
