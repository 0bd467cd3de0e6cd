package dev.laneway.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.laneway.plugin.config.Setting;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

final class SettingDefaultsTest {
  public record Scalars(
      @Setting(value = "", byDefault = "main") String name,
      @Setting(value = "", byDefault = "true") boolean enabled,
      @Setting(value = "", byDefault = "4") int count,
      @Setting(value = "", byDefault = "5000000000") long maxBytes,
      @Setting(value = "", byDefault = "half-days") ChronoUnit unit,
      @Setting(value = "", byDefault = "5m") Duration timeout) {}

  public record Section(
      @Setting("") Scalars scalars,
      @Setting("") List<String> ids,
      @Setting("") Map<String, String> labels,
      @Setting("") @Nullable Scalars optional) {}

  public record Required(@Setting("") String token) {}

  public record UnitlessDuration(@Setting(value = "", byDefault = "30") Duration timeoutSeconds) {}

  @Test
  void of_nestedRecord_appliesEveryDefault() {
    var expected =
        new Scalars("main", true, 4, 5_000_000_000L, ChronoUnit.HALF_DAYS, Duration.ofMinutes(5));

    assertThat(SettingDefaults.of(Section.class))
        .isEqualTo(new Section(expected, List.of(), Map.of(), null));
  }

  @Test
  void of_requiredComponent_throws() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SettingDefaults.of(Required.class))
        .withMessageContaining("Required.token");
  }

  @Test
  void of_unitlessDuration_throws() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SettingDefaults.of(UnitlessDuration.class))
        .withMessageContaining("timeoutSeconds");
  }
}
