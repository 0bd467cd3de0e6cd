package dev.laneway.whatsappweb;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelLogin;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.PhoneNumbers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The WhatsApp Web channel plugin, which links an ordinary account as a device. */
public final class WhatsAppWebPlugin implements ChannelPlugin<WhatsAppWebConfig> {
  private final @Nullable Path directory;

  /** Creates a plugin that needs {@link #withDirectory} before it can start the sidecar. */
  public WhatsAppWebPlugin() {
    this(null);
  }

  private WhatsAppWebPlugin(@Nullable Path directory) {
    this.directory = directory;
  }

  @Override
  public String id() {
    return "whatsappweb";
  }

  @Override
  public String getConfigKey() {
    return "whatsappWeb";
  }

  @Override
  public Class<WhatsAppWebConfig> configType() {
    return WhatsAppWebConfig.class;
  }

  @Override
  public ChannelPlugin<WhatsAppWebConfig> withDirectory(Path directory) {
    return new WhatsAppWebPlugin(directory);
  }

  @Override
  public Channel create(WhatsAppWebConfig config, ChannelContext context) {
    return new WhatsAppWebChannel(config, context, createInstaller(config, context.network()));
  }

  @Override
  public Optional<ChannelLogin> createLogin(WhatsAppWebConfig config) {
    return Optional.of(request ->
        new DeviceLinker(config, createInstaller(config, request.network()), request, Time.system())
            .linkDevice());
  }

  /** Reduces a phone number to its digits. A LID keeps its {@code @lid} suffix. */
  @Override
  public String normalizeSenderId(String configuredId) {
    return PhoneNumbers.normalizeWhatsAppId(configuredId);
  }

  @Override
  public Set<String> findSenderStateKeys(
      String senderId, Function<String, Map<String, String>> stateReader) {
    return ContactKeys.findKeys(senderId, stateReader.apply(DeviceState.VALUE_PREFIX));
  }

  @Override
  public List<Finding> diagnose(
      WhatsAppWebConfig config, boolean running, NetworkSettings network) {
    try {
      return List.of(createInstaller(config, network).diagnoseInstallation());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return List.of();
    }
  }

  private SidecarInstaller createInstaller(WhatsAppWebConfig config, NetworkSettings network) {
    return new SidecarInstaller(
        config.nodePath(), requireNonNull(directory, "withDirectory has not been called"), network);
  }
}
