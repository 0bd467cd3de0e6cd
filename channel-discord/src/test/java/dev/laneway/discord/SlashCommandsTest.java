package dev.laneway.discord;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.List;
import org.junit.jupiter.api.Test;

final class SlashCommandsTest {
  @Test
  void registerCommands_duplicateNames_returnsFalse() throws InterruptedException {
    try (var discord = new FakeDiscord();
        var rest =
            new DiscordRestClient(
                DiscordFixture.createConfig(discord), NetworkSettings.DEFAULT, Time.system())) {
      var slashCommands = new SlashCommands(rest, new GuildMetadataCache(rest, FakeDiscord.BOT));
      var command = new CommandInfo("stop", "Stops the run", "Stops the run");

      assertThat(slashCommands.registerCommands(List.of(command, command))).isFalse();
      assertThat(discord.getRegisteredCommands()).isEmpty();
      assertThat(discord.violations())
          .singleElement()
          .asString()
          .contains("duplicate command name");
    }
  }
}
