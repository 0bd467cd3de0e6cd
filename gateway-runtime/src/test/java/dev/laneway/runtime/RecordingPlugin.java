package dev.laneway.runtime;

import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.config.Setting;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** A channel plugin that records when its channels start and close. Its token can make it fail. */
public final class RecordingPlugin implements ChannelPlugin<RecordingPlugin.Settings> {
  static final String FAIL_ON_CREATE = "fail on create";
  static final String FAIL_ON_START = "fail on start";

  /** The plugin-specific settings. */
  public record Settings(@Setting(value = "The token.", byDefault = "token") String token) {}

  final List<String> events = new CopyOnWriteArrayList<>();

  @Override
  public String id() {
    return "recording";
  }

  @Override
  public Class<Settings> configType() {
    return Settings.class;
  }

  @Override
  public Channel create(Settings settings, ChannelContext context) {
    if (settings.token().equals(FAIL_ON_CREATE)) {
      throw new NoClassDefFoundError("some/Sdk");
    }
    return new Channel() {
      @Override
      public void start() {
        if (settings.token().equals(FAIL_ON_START)) {
          throw new IllegalStateException("injected start failure");
        }
        events.add("start " + settings.token());
        context.health().alive();
      }

      @Override
      public Optional<Outlet> outlet() {
        return Optional.empty();
      }

      @Override
      public void close() {
        events.add("close " + settings.token());
      }
    };
  }
}
