package dev.laneway.discord;

import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Routes;
import dev.laneway.testkit.Trait;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
final class DiscordContractTest extends ChannelContract {
  @Override
  protected Set<Trait> traits() {
    return EnumSet.of(
        Trait.THREADS, Trait.BUTTONS, Trait.SEND_CALLS, Trait.CONNECTION, Trait.PIPELINED_DELIVERY);
  }

  @Override
  protected PlatformDriver<?> newDriver() {
    return new DiscordDriver(new FakeDiscord(), new Routes(), false);
  }
}
