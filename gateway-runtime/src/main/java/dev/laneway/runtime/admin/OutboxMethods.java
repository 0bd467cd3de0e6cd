package dev.laneway.runtime.admin;

import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Serves {@code outbox.list}, {@code outbox.retry} and {@code outbox.discard}. */
final class OutboxMethods implements GatewayComponent {
  private static final int DEFAULT_LIMIT = 100;
  private static final int MAX_LIMIT = 1000;

  record PageParams(long after, int limit) {}

  private final AdminMethodRegistrar methods;
  private final TransactionLoop loop;
  private final OutboxControl outbox;

  OutboxMethods(AdminMethodRegistrar methods, TransactionLoop loop, OutboxControl outbox) {
    this.methods = methods;
    this.loop = loop;
    this.outbox = outbox;
  }

  @Override
  public void registerEndpoints() {
    methods.registerMethod(
        "outbox.list",
        PageParams.class,
        page -> {
          int limit = AdminMethodRegistrar.resolveLimit(page.limit(), DEFAULT_LIMIT, MAX_LIMIT);
          return methods.readAsync(
              tables -> Map.of("sends", AdminViews.listOutboxEntries(tables, page.after(), limit)));
        });
    methods.registerMethod(
        "outbox.retry",
        AdminMethodRegistrar.NumberParams.class,
        send -> applyChange(send, outbox::retry));
    methods.registerMethod(
        "outbox.discard",
        AdminMethodRegistrar.NumberParams.class,
        send -> applyChange(send, outbox::discard));
  }

  private CompletableFuture<AdminMethodRegistrar.NumberParams> applyChange(
      AdminMethodRegistrar.NumberParams send,
      BiFunction<Transaction, Long, OutboxControl.Result> change) {
    long number = send.number();
    return loop.call(transaction -> change.apply(transaction, number))
        .thenApply(result ->
            switch (result) {
              case DONE -> send;
              case NOT_FOUND ->
                  throw AdminMethodRegistrar.createInvalidRequest(
                      "There is no send " + number + "; `laneway outbox list` shows them.");
              case ALREADY_SENT ->
                  throw AdminMethodRegistrar.createInvalidRequest(
                      "Send " + number + " has already been delivered.");
              case IN_FLIGHT ->
                  throw AdminMethodRegistrar.createInvalidRequest(
                      "Send " + number + " is in flight. Retry when the attempt has finished.");
            });
  }
}
