package dev.laneway.discord;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.InteractionIds;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.support.ButtonLabels;
import dev.laneway.support.Json;
import dev.laneway.support.PlatformHttp;
import java.util.List;
import net.dv8tion.jda.api.interactions.InteractionContextType;
import net.dv8tion.jda.api.interactions.InteractionType;
import net.dv8tion.jda.api.interactions.commands.OptionType;
import net.dv8tion.jda.api.interactions.commands.build.CommandData;
import net.dv8tion.jda.api.interactions.commands.build.Commands;
import net.dv8tion.jda.api.interactions.commands.build.SlashCommandData;
import net.dv8tion.jda.api.requests.Route;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Registers chat commands as slash commands, and maps their invocations and button presses. */
final class SlashCommands {

  private static final Logger log = LoggerFactory.getLogger(SlashCommands.class);

  private final DiscordRestClient rest;
  private final GuildMetadataCache metadataCache;

  SlashCommands(DiscordRestClient rest, GuildMetadataCache metadataCache) {
    this.rest = rest;
    this.metadataCache = metadataCache;
  }

  /** Replaces the application's commands. Returns true on success. */
  boolean registerCommands(List<CommandInfo> commands) throws InterruptedException {
    try {
      String applicationId =
          rest.callWithRetry(Route.Applications.GET_BOT_APPLICATION.compile()).path("id").asText();
      rest.callWithRetry(
          Route.Interactions.UPDATE_COMMANDS.compile(applicationId),
          PlatformHttp.json(commands.stream().map(SlashCommands::toCommandJson).toList()));
      return true;
    } catch (ChannelException e) {
      log.warn(
          "Slash command registration failed; text commands remain available: {}", e.getMessage());
      return false;
    }
  }

  static boolean isButtonPress(JsonNode interaction) {
    return interaction.path("type").asInt() == InteractionType.COMPONENT.getKey();
  }

  static boolean isCommand(JsonNode interaction) {
    return interaction.path("type").asInt() == InteractionType.COMMAND.getKey();
  }

  /** Maps a command or a press. A press has a private reply only on an ephemeral message. */
  InboundMessage toInboundMessage(JsonNode interaction)
      throws ChannelException, InterruptedException {
    DiscordChatRef chat = DiscordChatRef.of(interaction);
    JsonNode member = interaction.path("member");
    JsonNode data = interaction.path("data");
    Sender sender =
        DiscordMessageMapper.parseSender(
            (member.isObject() ? member : interaction).path("user"), member);
    Address address = metadataCache.resolveAddress(chat);
    Conversation conversation = metadataCache.resolveConversation(chat);
    String platformId = interaction.path("id").asText();
    String privateId = InteractionIds.formatId(sender.id(), platformId);
    if (isButtonPress(interaction)) {
      return new ButtonPress(
              DiscordInteractions.isOnEphemeralMessage(interaction) ? privateId : platformId,
              address,
              conversation,
              sender,
              data.path("custom_id").asText())
          .toMessage();
    }
    String arguments =
        data.path("options")
            .valueStream()
            .map(option -> " " + option.path("value").asText())
            .collect(joining());
    return InboundMessage.text(
        privateId,
        address,
        conversation,
        sender,
        "/" + data.path("name").asText() + arguments,
        true);
  }

  private static JsonNode toCommandJson(CommandInfo command) {
    SlashCommandData data =
        Commands.slash(command.name(), truncateDescription(command.description()))
            .setContexts(InteractionContextType.GUILD, InteractionContextType.BOT_DM);
    if (!command.arguments().isEmpty()) {
      data.addOption(OptionType.STRING, "input", truncateDescription(command.arguments()));
    }
    return Json.MAPPER.convertValue(data.toData().toMap(), JsonNode.class);
  }

  private static String truncateDescription(String description) {
    return ButtonLabels.truncateLabel(description, CommandData.MAX_DESCRIPTION_LENGTH);
  }
}
