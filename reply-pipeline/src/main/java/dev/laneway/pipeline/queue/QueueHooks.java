package dev.laneway.pipeline.queue;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.queue.DispatcherHooks;
import dev.laneway.queue.Message;
import dev.laneway.queue.WaitReason;

/** Makes lanes fair between senders, and reports why messages wait. */
public final class QueueHooks implements DispatcherHooks<MessageGroup> {
  private final TransactionLoop loop;
  private final PipelineListeners listeners;
  private final PermitGate gate;

  public QueueHooks(TransactionLoop loop, PipelineListeners listeners, PermitGate gate) {
    this.gate = gate;
    this.loop = loop;
    this.listeners = listeners;
  }

  @Override
  public Object getFairnessKey(Message<MessageGroup> message) {
    return message.sender();
  }

  @Override
  public boolean tryAdmit(String session, String lane) {
    return gate.tryAdmit(session, lane);
  }

  @Override
  public void onWait(Message<MessageGroup> message, WaitReason reason) {
    MessageGroup group = message.payload();
    Transaction transaction = loop.currentTransaction();
    if (!group.session().isDiscarded()) {
      transaction.runCatching(() -> listeners.onMessageWaiting(transaction, group.first(), reason));
    }
  }
}
