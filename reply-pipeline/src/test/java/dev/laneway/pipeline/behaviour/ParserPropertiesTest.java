package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.command.CommandRegistry;
import dev.laneway.pipeline.command.QueueDirective;
import dev.laneway.plugin.config.Durations;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.ResolvedSettings;
import dev.laneway.store.model.SettingSource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

final class ParserPropertiesTest {
  @Provide
  Arbitrary<String> generateDirectiveLikeStrings() {
    Arbitrary<String> tokens =
        Arbitraries.of(
            "collect",
            "reset",
            "cap",
            "drop",
            "debounce",
            "old",
            ":",
            "=",
            " ",
            "\n",
            "5",
            "0.5",
            "s",
            "-",
            ",",
            "\u00a0",
            "99999999999999999999");
    return Arbitraries.oneOf(tokens, tokens, Arbitraries.strings().ofMaxLength(3))
        .list()
        .ofMaxSize(12)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "1")
  void parseDirective_remainingTextIsSuffixOfInput(
      @ForAll("generateDirectiveLikeStrings") String arguments) {
    switch (QueueDirective.parse(arguments)) {
      case QueueDirective.Show _ -> assertThat(arguments).isBlank();
      case QueueDirective.ParseError(String errorMessage) ->
          assertThat(errorMessage).hasSizeBetween(10, 400);
      case QueueDirective.Settings settings -> {
        assertThat(arguments.strip()).endsWith(settings.text()).isNotEqualTo(settings.text());
        assertThat(
                ResolvedSettings.BUILT_IN
                    .withOverride(settings.override(), SettingSource.INLINE)
                    .toQueueSettings()
                    .cap())
            .isBetween(1, 1000);
      }
    }
  }

  @Property(seed = "2")
  void parseDirective_roundTripsSettings(
      @ForAll Mode mode,
      @ForAll @LongRange(max = 604_800_000) long millis,
      @ForAll @IntRange(min = 1, max = 1000) int cap,
      @ForAll DropPolicy drop,
      @ForAll @AlphaChars String word) {
    Duration debounce = Duration.ofMillis(millis);
    String text = "Please " + word + "\n  keep:this";
    String input =
        "%s debounce:%s cap:%d drop:%s %s"
            .formatted(mode, Durations.format(debounce), cap, drop, text);
    assertThat(QueueDirective.parse(input))
        .isEqualTo(
            new QueueDirective.Settings(
                new QueueOverride(mode, debounce, cap, drop), false, text, ""));
  }

  @Property(seed = "3")
  void parseDuration_roundTripsThroughFormat(@ForAll("generateDirectiveLikeStrings") String text) {
    Optional<Duration> parsed = Durations.parse(text);
    assertThat(parsed.map(Durations::format).flatMap(Durations::parse)).isEqualTo(parsed);
  }

  @Property(seed = "4")
  void findMatch_requiresLeadingSlash(@ForAll String prefix, @ForAll String suffix) {
    CommandRegistry commands =
        new CommandRegistry(() ->
            Set.of(() -> List.of(ChatCommand.of("stop", "", "", _ -> new ChatCommand.Reply("")))));
    assertThat(commands.findMatch("x" + prefix + "/stop " + suffix)).isEmpty();
    assertThat(commands.findMatch(" /Stop x" + suffix).orElseThrow().arguments())
        .isEqualTo(("x" + suffix).strip());
  }
}
