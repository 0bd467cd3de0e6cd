package dev.laneway.pipeline.run;

import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.outage.SuspensionManager;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.queue.Dispatcher;

/** The collaborators that every {@link AsyncAgentRun} uses. */
public record RunServices(
    TransactionLoop loop,
    Dispatcher<MessageGroup> dispatcher,
    SessionCache sessions,
    ApprovalService approvals,
    RunTerminator terminator,
    SuspensionManager suspensions) {}
