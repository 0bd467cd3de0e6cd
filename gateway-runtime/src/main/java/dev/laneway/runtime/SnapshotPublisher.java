package dev.laneway.runtime;

import dev.laneway.config.source.ConfigException;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.runtime.snapshot.ConfigSnapshot;
import dev.laneway.runtime.snapshot.LiveConfig;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The commit point of a reload. It publishes a snapshot and the accounts' access rules in one task
 * of the writer thread, so that no message is admitted under a mix of two configurations.
 */
final class SnapshotPublisher {
  private final LiveConfig config;
  private final TransactionLoop loop;
  private final Pipeline pipeline;
  private final ChannelManager channels;

  SnapshotPublisher(
      LiveConfig config, TransactionLoop loop, Pipeline pipeline, ChannelManager channels) {
    this.config = config;
    this.loop = loop;
    this.pipeline = pipeline;
    this.channels = channels;
  }

  /**
   * Publishes {@code next}, blocking until it is in effect. If this throws, nothing has changed.
   *
   * @throws ConfigException if {@code next} removes an agent that has unfinished messages
   */
  void publishSnapshot(ConfigSnapshot next) {
    Runnable applyAccountSettings = channels.prepareAccountSettings(next.config().channels());
    // The task writes no rows, so it completes the result itself and a later rollback has no
    // effect.
    var blockingAgentIds = new CompletableFuture<List<String>>();
    loop.postIsolated(transaction -> {
      transaction.onRollback(blockingAgentIds::completeExceptionally);
      List<String> agentIds = findRemovedAgentsInUse(transaction, next);
      if (agentIds.isEmpty()) {
        config.publishSnapshot(next);
        applyAccountSettings.run();
        pipeline.applySettings();
      }
      blockingAgentIds.complete(agentIds);
    });
    List<String> agentIds = blockingAgentIds.join();
    if (!agentIds.isEmpty()) {
      throw next.loaded()
          .createException(
              "agents.list",
              "cannot remove or rename an agent that has unfinished messages: %s. The change is applied automatically once they finish or are cancelled."
                  .formatted(String.join(", ", agentIds)));
    }
  }

  private List<String> findRemovedAgentsInUse(Transaction transaction, ConfigSnapshot next) {
    var removedIds = new HashSet<>(config.getSnapshot().agents().getDefinitions().keySet());
    removedIds.removeAll(next.agents().getDefinitions().keySet());
    if (removedIds.isEmpty()) {
      return List.of();
    }
    return transaction.tables().messages().listSessionsWithUnfinished().stream()
        .flatMap(key -> SessionKey.parse(key).stream())
        .map(SessionKey::agentId)
        .filter(removedIds::contains)
        .distinct()
        .sorted()
        .toList();
  }
}
