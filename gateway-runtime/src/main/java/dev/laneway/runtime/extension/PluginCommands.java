package dev.laneway.runtime.extension;

import dev.laneway.pipeline.api.ChatCommand.Blocking;
import dev.laneway.pipeline.api.ChatCommand.Invocation;
import dev.laneway.pipeline.api.ChatCommand.Result;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.spi.ChatCommand;
import dev.laneway.plugin.spi.InterceptedText;
import dev.laneway.runtime.plugin.PluginInvoker;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import java.util.List;
import java.util.function.Supplier;

/** Adapts the plugins' commands, which run outside the transaction. */
final class PluginCommands implements ChatCommandSource {
  private final ActivePlugins plugins;
  private final Supplier<PipelineSettings> settings;

  PluginCommands(ActivePlugins plugins, Supplier<PipelineSettings> settings) {
    this.plugins = plugins;
    this.settings = settings;
  }

  @Override
  public List<dev.laneway.pipeline.api.ChatCommand> getCommands() {
    return plugins.getPlugins().stream()
        .flatMap(plugin ->
            plugin.extensions().commands().stream()
                .map(command ->
                    new dev.laneway.pipeline.api.ChatCommand(
                        command.info(),
                        List.of(),
                        invocation -> prepareCommand(plugin, command, invocation))))
        .toList();
  }

  private Result prepareCommand(ActivePlugin plugin, ChatCommand command, Invocation invocation) {
    MessageSource source = invocation.source();
    if (command.ownersOnly() && !source.role().isOwner()) {
      return invocation.createOwnersOnlyReply("`/" + command.info().name() + "`");
    }
    var pluginInvocation =
        new ChatCommand.Invocation(
            invocation.arguments(),
            invocation.session().key(),
            source.toRequester(),
            source.toOrigin());
    return new Blocking(() -> executeCommand(plugin, command, pluginInvocation, source));
  }

  private OutcomeRecord executeCommand(
      ActivePlugin plugin,
      ChatCommand command,
      ChatCommand.Invocation invocation,
      MessageSource source) {
    String subject = "the command /" + command.info().name();
    try {
      String reply =
          plugin.invokeWithTimeout(subject, () -> command.handler().executeCommand(invocation));
      int maxChars = settings.get().limits().answerChars();
      if (reply.length() > maxChars) {
        return OutcomeRecord.ofFailure(
            "the reply of %s has more than %d characters".formatted(subject, maxChars),
            "Raise limits.answerChars.");
      }
      return OutcomeRecord.of(Outcome.HANDLED, "it was " + subject)
          .withNotice(
              plugins
                  .getInterceptors()
                  .interceptText(InterceptedText.Kind.NOTICE, reply, source)
                  .strip());
    } catch (PluginInvoker.PluginCallException e) {
      return OutcomeRecord.ofFailure(e.getReason(), plugin.invoker().formatRemediation(e));
    } catch (InterceptorChain.RejectedTextException e) {
      return OutcomeRecord.ofFailure(e.getReason(), e.getDetail());
    } catch (InterruptedException _) {
      return OutcomeRecord.ofFailure("the gateway stopped during " + subject, "");
    }
  }
}
