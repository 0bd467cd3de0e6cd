package dev.laneway.slack;

import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Trait;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
@Tag("e2e")
final class SlackHttpContractTest extends ChannelContract {
  @Override
  protected Set<Trait> traits() {
    return EnumSet.complementOf(EnumSet.of(Trait.CONNECTION));
  }

  @Override
  protected PlatformDriver<?> newDriver() {
    return new SlackDriver(SlackConfig.Mode.HTTP);
  }
}
