package dev.laneway.telegram;

import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Routes;
import dev.laneway.testkit.Trait;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
final class TelegramContractTest extends ChannelContract {
  @Override
  protected Set<Trait> traits() {
    return EnumSet.allOf(Trait.class);
  }

  @Override
  protected PlatformDriver<?> newDriver() {
    var telegram = new FakeTelegram();
    return new TelegramDriver(
        telegram,
        new Routes(),
        TelegramFixture.createPollingConfig(FakeTelegram.TOKEN, telegram.url(), 30));
  }
}
