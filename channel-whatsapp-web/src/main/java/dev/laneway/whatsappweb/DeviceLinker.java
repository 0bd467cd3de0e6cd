package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelLogin;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.PhoneNumbers;
import dev.laneway.support.process.Command;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Links a new device by QR code or pairing code. Its keys stay in memory until it is linked. */
final class DeviceLinker {
  private static final Duration EVENT_TIMEOUT = Duration.ofMinutes(3);

  /** The phone reports the link as failed unless the device receives its initial sync. */
  private static final Duration INITIAL_SYNC_DURATION = Duration.ofSeconds(10);

  private static final int MAX_CONNECTIONS = 4;

  private final WhatsAppWebConfig config;
  private final SidecarInstaller installer;
  private final ChannelLogin.Request request;
  private final Time time;
  private final MemoryStorage storage = new MemoryStorage();
  private boolean codeShown;
  private boolean paired;

  DeviceLinker(
      WhatsAppWebConfig config,
      SidecarInstaller installer,
      ChannelLogin.Request request,
      Time time) {
    this.config = config;
    this.installer = installer;
    this.request = request;
    this.time = time;
  }

  ChannelLogin.Result linkDevice() throws ChannelException, InterruptedException {
    String phoneNumber =
        request.phoneNumber() == null ? null : parsePhoneNumber(request.phoneNumber());
    try {
      if (!installer.isInstalled()) {
        request
            .display()
            .showText("Installing Baileys " + SidecarInstaller.getBaileysVersion() + " with npm.");
      }
      Command command = installer.installSidecar();
      if (!request.force() && DeviceState.isLinked(request.stateReader())) {
        return new ChannelLogin.Result(
            "A device is already linked, and Baileys is installed. Use --force to link a new one.",
            Map.of());
      }
      request
          .display()
          .showText("This protocol is unofficial: WhatsApp can ban a number that uses it.");
      for (int i = 0; i < MAX_CONNECTIONS; i++) {
        Optional<String> selfJid = runConnection(command, phoneNumber);
        if (selfJid.isPresent()) {
          return new ChannelLogin.Result(
              "Linked +" + Jid.parse(selfJid.get()).user() + ".",
              Map.of(DeviceState.NEW_DEVICE_KEY, storage.toLinkedDevice().toJson()));
        }
      }
      throw createFailure(
          "WhatsApp closed " + MAX_CONNECTIONS + " connections before it confirmed the link.");
    } catch (ConnectionProblem problem) {
      throw createFailure(problem.getMessage() + ". " + problem.getRemediation());
    } catch (IOException e) {
      throw createFailure(String.valueOf(e.getMessage()));
    }
  }

  private static String parsePhoneNumber(String input) throws ChannelException {
    String digits = PhoneNumbers.normalizeWhatsAppId(input);
    if (!PhoneNumbers.isInternational("+" + digits)) {
      throw createFailure(
          "\"%s\" is not a phone number with a country code, such as +15551234567."
              .formatted(input));
    }
    return digits;
  }

  /** Returns the account's JID, or empty if the link needs another connection. */
  private Optional<String> runConnection(Command command, @Nullable String phoneNumber)
      throws IOException, ChannelException, InterruptedException {
    try (Sidecar sidecar = Sidecar.start(command, config, storage)) {
      while (true) {
        switch (sidecar.pollEvent(EVENT_TIMEOUT)) {
          case null ->
              throw createFailure(
                  "WhatsApp did not respond for " + EVENT_TIMEOUT.toMinutes() + " minutes.");
          case ConnectionEvent.QrCode(String content) -> showCode(sidecar, content, phoneNumber);
          case ConnectionEvent.Paired() -> {
            paired = true;
            request.display().showText("The phone accepted the code. Keep WhatsApp open there.");
          }
          case ConnectionEvent.Opened(String selfJid) -> {
            time.sleep(INITIAL_SYNC_DURATION);
            if (sidecar.pollEvent(Duration.ZERO) instanceof ConnectionEvent.Closed closed) {
              requireRetryable(closed);
            }
            return Optional.of(selfJid);
          }
          case ConnectionEvent.Closed closed -> {
            requireRetryable(closed);
            return Optional.empty();
          }
        }
      }
    }
  }

  private void requireRetryable(ConnectionEvent.Closed closed) throws ChannelException {
    if (!paired || closed.statusCode() == ConnectionEvent.Closed.LOGGED_OUT) {
      throw createFailure(
          "%s (%s). Run the command again."
              .formatted(
                  codeShown ? "the code expired or was rejected" : "cannot connect to WhatsApp",
                  closed.reason()));
    }
  }

  private void showCode(Sidecar sidecar, String qrContent, @Nullable String phoneNumber)
      throws IOException, InterruptedException {
    String menu = "In WhatsApp on the phone, open Linked devices, choose Link a device, and ";
    if (phoneNumber == null) {
      request.display().showText(menu + (codeShown ? "scan this new code:" : "scan this code:"));
      request.display().showQrCode(qrContent);
    } else if (!codeShown) {
      String code =
          sidecar
              .callMethod("requestPairingCode", Map.of("phoneNumber", phoneNumber))
              .path("code")
              .asText();
      request
          .display()
          .showText(
              menu
                  + "then Link with phone number instead. Enter: "
                  + code.replaceFirst("^.{4}", "$0-"));
    }
    codeShown = true;
  }

  private static ChannelException createFailure(String message) {
    return new ChannelException(new Failure.Rejected(), message);
  }

  private static final class MemoryStorage implements SidecarStorage {
    private final Map<String, String> values = new ConcurrentHashMap<>();
    private final List<JsonNode> messages = new CopyOnWriteArrayList<>();

    @Override
    public Map<String, String> readValues(List<String> names) {
      Map<String, String> matches = new HashMap<>();
      names.forEach(name -> matches.compute(name, (_, _) -> values.get(name)));
      return matches;
    }

    @Override
    public CompletableFuture<?> writeValues(Map<String, String> entries) {
      entries.forEach(
          (name, value) -> values.compute(name, (_, _) -> value.isEmpty() ? null : value));
      return CompletableFuture.allOf();
    }

    @Override
    public CompletableFuture<?> storeMessage(JsonNode event) {
      if (!event.at("/key/fromMe").asBoolean()) {
        messages.add(event);
      }
      return CompletableFuture.allOf();
    }

    LinkedDevice toLinkedDevice() {
      return new LinkedDevice(values, messages);
    }
  }
}
