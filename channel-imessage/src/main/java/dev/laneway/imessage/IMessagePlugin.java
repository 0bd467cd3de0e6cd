package dev.laneway.imessage;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelPlugin;
import java.util.List;

/** The iMessage channel plugin. */
public final class IMessagePlugin implements ChannelPlugin<IMessageConfig> {
  @Override
  public String id() {
    return "imessage";
  }

  @Override
  public Class<IMessageConfig> configType() {
    return IMessageConfig.class;
  }

  @Override
  public Channel create(IMessageConfig config, ChannelContext context) {
    return new IMessageChannel(config, context);
  }

  @Override
  public String normalizeSenderId(String rawId) {
    return MessageRows.normalizeHandle(rawId.strip().replaceFirst("(?i)^imessage:", ""));
  }

  @Override
  public List<Finding> diagnose(IMessageConfig config, boolean running) {
    try (var client = new ImsgRpcClient(config, (_, _) -> {})) {
      return List.of(
          client.fetchLatestChat().isMissingNode()
              ? Finding.warning(
                  "the Messages database contains no chats",
                  "Sign in to Messages as this macOS user.")
              : Finding.ok("imsg can read the Messages database"));
    } catch (ChannelException e) {
      return List.of(Finding.error(e.getMessage(), ImsgRpcClient.getRemediation(config)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return List.of();
    }
  }
}
