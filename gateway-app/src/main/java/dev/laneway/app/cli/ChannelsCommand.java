package dev.laneway.app.cli;

import dev.laneway.app.client.AdminClient;
import dev.laneway.app.terminal.QrCodeRenderer;
import dev.laneway.app.terminal.TerminalSanitizer;
import dev.laneway.pipeline.api.StoredChannelState;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelLogin;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.config.StoreFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "channels",
    description = "Log in to a channel that links a device.",
    synopsisSubcommandLabel = "COMMAND")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ChannelsCommand {
  private final Installation installation;

  @Spec CommandSpec spec;

  ChannelsCommand(Installation installation) {
    this.installation = installation;
  }

  @Command(description = "Link an account by QR code or pairing code. The gateway may be running.")
  void login(
      @Parameters(paramLabel = "CHANNEL", description = "The channel, such as whatsappWeb.")
          String channel,
      @Option(
              names = "--account",
              paramLabel = "NAME",
              defaultValue = ChannelAccount.DEFAULT_ACCOUNT,
              description = "The account's name in the configuration.")
          String accountName,
      @Option(
              names = "--phone",
              paramLabel = "NUMBER",
              description =
                  "The account's phone number, to get a pairing code instead of a QR code.")
          @Nullable String phoneNumber,
      @Option(names = "--force", description = "Replace a device that is already linked.")
          boolean force,
      @Mixin CommandOutput output)
      throws InterruptedException {
    ChannelPlugin<?> plugin =
        installation.getPlugins().getChannels().get(channel.toLowerCase(Locale.ROOT));
    if (plugin == null) {
      throw output.createUsageError("There is no channel \"" + channel + "\".");
    }
    String sectionKey = "channels." + plugin.getConfigKey();
    var accountId = new AccountId(plugin.id(), accountName);
    LoadedConfig loaded = new ConfigLoader(installation).load();
    boolean enabled = findAccount(loaded, accountId).isPresent();
    if (!enabled) {
      loaded =
          new ConfigLoader(installation)
              .withOverride("channels login", sectionKey + ".enabled", "true")
              .load();
    }
    ChannelAccount<?> account =
        findAccount(loaded, accountId)
            .orElseThrow(() ->
                new OperatorException(
                    "%s has no enabled account \"%s\". Name one of %s.accounts with --account."
                        .formatted(sectionKey, accountName, sectionKey)));
    ChannelLogin login =
        account
            .createLogin()
            .orElseThrow(() ->
                new OperatorException(
                    "%s has no login; its credentials are set in %s."
                        .formatted(channel, sectionKey)));
    String scope = StoredChannelState.getScope(accountId);
    var request =
        new ChannelLogin.Request(
            key ->
                ReadOnlyStore.read(installation, tables -> tables.keyValues().get(scope, key))
                    .flatMap(value -> value),
            account.networkOverride().applyTo(loaded.network()),
            new TerminalDisplay(spec.commandLine().getErr()),
            phoneNumber,
            force);
    installation.getStateDirectory().create();
    ChannelLogin.Result result;
    try {
      result = login.logIn(request);
    } catch (ChannelException e) {
      throw new OperatorException("The login failed: " + e.getMessage(), e);
    }
    storeEntries(accountId, result.stateEntries());
    output.print(
        Map.of("account", accountId.toString(), "summary", result.summary()), result.summary());
    if (!enabled) {
      output.printHint(
          "To use it, set %s.enabled to true in %s."
              .formatted(sectionKey, installation.getConfigFile()));
    }
  }

  private static Optional<ChannelAccount<?>> findAccount(LoadedConfig loaded, AccountId id) {
    return loaded.config().channels().stream()
        .filter(account -> account.toAccountId().equals(id))
        .findFirst();
  }

  /** A running gateway is the only writer of its database, so the entries go through it. */
  private void storeEntries(AccountId account, Map<String, String> entries) {
    if (entries.isEmpty()) {
      return;
    }
    if (installation.getStateDirectory().findRunningPort().isPresent()) {
      AdminClient.callOnce(
          installation,
          "channels.storeState",
          Map.of("channel", account.channel(), "account", account.name(), "entries", entries));
      return;
    }
    try (Store store = new StoreFactory(installation).openCommandStore()) {
      Store.WriteTransaction transaction = store.begin();
      entries.forEach((key, value) ->
          transaction.tables().keyValues().put(StoredChannelState.getScope(account), key, value));
      transaction.commit();
    }
  }

  private record TerminalDisplay(PrintWriter writer) implements ChannelLogin.Display {
    @Override
    public void showText(String text) {
      writer.println(TerminalSanitizer.sanitizeText(text));
    }

    @Override
    public void showQrCode(String content) {
      writer.println(QrCodeRenderer.renderQrCode(content, Help.Ansi.AUTO.enabled()));
    }
  }
}
