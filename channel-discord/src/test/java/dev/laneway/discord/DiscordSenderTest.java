package dev.laneway.discord;

import static dev.laneway.fakes.discord.FakeDiscord.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fake records a violation for each request that allows mentions or link previews. */
final class DiscordSenderTest {
  private static final Address CHAT = Address.of(CHANNEL);

  private final DiscordFixture fixture = new DiscordFixture();
  private final FakeDiscord discord = fixture.discord;
  private final Outlet outlet = fixture.getOutlet();

  @AfterEach
  void tearDown() {
    fixture.close();
  }

  @Test
  void outlet_channelNotStarted_sendsEditsReactsAndDeletes() throws Exception {
    String requestId = discord.postMessage(CHANNEL, DiscordFixture.USER_ID, "hi");
    outlet.typing(CHAT, requestId);
    outlet.react(CHAT, requestId, Outlet.Reaction.QUEUED);
    String id = outlet.send(new Envelope(CHAT, requestId, "k", false), Chunk.ofPlain("@everyone"));
    outlet.edit(CHAT, id, Chunk.ofPlain("*@here*"));

    assertThat(discord.getSentMessages())
        .containsExactly(
            new FakeDiscord.SentMessage(id, CHANNEL, "\\*@here\\*", requestId, null, List.of()));
    assertThat(discord.getReactions()).containsExactly(requestId + " ⏳");
    assertThat(discord.getCallCount("POST channels/#/typing")).isOne();

    outlet.delete(CHAT, id);
    outlet.delete(CHAT, id);
    assertThat(catchFailure(() -> outlet.edit(CHAT, id, Chunk.ofPlain("late"))))
        .isEqualTo(new Failure.MessageGone());
  }

  @Test
  void send_retryWithSameNonce_createsNoDuplicate() throws Exception {
    discord.failNextSend(FakeDiscord.lostResponse());

    assertThat(catchFailure(() -> sendText("k"))).isEqualTo(new Failure.Uncertain());
    String id = sendText("k");

    assertThat(outlet.locate(new Envelope(CHAT, null, "k", true))).isEqualTo(id);
    assertThat(discord.getSentMessages())
        .extracting(FakeDiscord.SentMessage::id)
        .containsExactly(id);
  }

  @Test
  void send_errorResponses_mapToFailuresWithoutRetry() {
    Map.of(
            FakeDiscord.rateLimit(Duration.ofMillis(1250), false),
            new Failure.RateLimited(Duration.ofMillis(1250), false),
            FakeDiscord.rateLimit(Duration.ofSeconds(35), true),
            new Failure.RateLimited(Duration.ofSeconds(35), true),
            (FakeDiscord.Fault) _ -> FakeResponse.empty(429).withHeader("Retry-After", "600"),
            new Failure.RateLimited(Duration.ofMinutes(10), true),
            FakeDiscord.error(502, 0, "Bad Gateway"),
            new Failure.Uncertain(),
            FakeDiscord.error(401, 0, "401: Unauthorized"),
            new Failure.Unavailable(),
            FakeDiscord.error(403, 50013, "Missing Permissions"),
            new Failure.Rejected())
        .forEach((fault, failure) -> {
          // A global rate limit would reject the later cases locally.
          fixture.recreateChannel();
          discord.failNextSend(fault);
          var envelope = new Envelope(Address.of(FakeDiscord.CHANNEL), null, "k", false);
          assertThat(catchFailure(() -> fixture.getOutlet().send(envelope, Chunk.ofPlain("a"))))
              .isEqualTo(failure);
        });
    assertThat(discord.getSentMessages()).isEmpty();
  }

  @Test
  void send_exhaustedBucket_rejectsLocallyForThatChatOnly() throws Exception {
    discord.failNextSend(call ->
        call.get()
            .withHeader("X-RateLimit-Remaining", "0")
            .withHeader("X-RateLimit-Reset-After", "3600.5"));
    sendText("a");

    assertThat(catchFailure(() -> sendText("b"))).isInstanceOf(Failure.RateLimited.class);
    outlet.send(
        new Envelope(Address.of(fixture.privateChatId), null, "c", false),
        Chunk.ofPlain("elsewhere"));

    assertThat(discord.getCallCount("POST channels/#/messages")).isEqualTo(2);
  }

  @Test
  void send_replyNotPermitted_omitsReference() throws Exception {
    discord.failNextSend(
        FakeDiscord.error(400, 160002, "Cannot reply without permission to read message history"));

    outlet.send(new Envelope(CHAT, "1", "k", false), Chunk.ofPlain("answer"));

    assertThat(discord.getSentMessages())
        .singleElement()
        .extracting(FakeDiscord.SentMessage::replyTo)
        .isNull();
  }

  @Test
  void sendFile_enforcesDiscordSizeLimit() throws Exception {
    var envelope = new Envelope(CHAT, null, "k", false);
    assertThat(
            catchFailure(
                () -> outlet.sendFile(envelope, new FileData("big", "?", new byte[11 << 20]))))
        .isEqualTo(new Failure.Rejected());

    outlet.sendFile(envelope, new FileData("résumé.txt", "text/plain", new byte[] {'h', 'i'}));

    FakeRequest.Part file = discord.getSentMessages().getFirst().file();
    assertThat(List.of(file.fileName(), file.text())).containsExactly("résumé.txt", "hi");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '→',
      quoteCharacter = '"',
      textBlock =
          """
          __bold__ _it_ ~~gone~~ `a_b` → **bold** *it* ~~gone~~ `a_b`
          a_b_c and 2 * 3 ||x|| → a\\_b\\_c and 2 \\* 3 \\|\\|x\\|\\|
          <@&1> <T> → \\<@&1> \\<T>
          https://example.com/a_b_c → https://example.com/a_b_c
          [docs](https://example.com/a_b) → [docs](<https://example.com/a_b>)
          \\# no heading → \\# no heading
          ``a`b`` → `` a`b ``
          """)
  void render_markdown_producesDiscordMarkup(String markdown, String expected) {
    assertThat(outlet.render(markdown, 2000))
        .extracting(Chunk::formatted)
        .containsExactly(expected);
  }

  @Test
  void render_longCodeBlock_keepsFencesAndLines() {
    String markdown = "````java\n" + "say(\"😀\"); // ```\n".repeat(500) + "````";

    List<String> chunks = outlet.render(markdown, 2000).stream().map(Chunk::formatted).toList();

    assertThat(chunks)
        .allSatisfy(chunk -> {
          assertThat(chunk)
              .hasSizeLessThanOrEqualTo(2000)
              .startsWith("```java\n")
              .endsWith("\n```");
          assertThat(chunk.split("```", -1)).hasSize(3);
        });
    assertThat(
            chunks.stream().flatMap(String::lines).filter(line -> line.startsWith("say(\"😀\");")))
        .hasSize(500);
  }

  private String sendText(String key) throws Exception {
    return outlet.send(new Envelope(CHAT, null, key, false), Chunk.ofPlain("text"));
  }

  private static Failure catchFailure(ThrowingCallable call) {
    return catchThrowableOfType(ChannelException.class, call).failure();
  }
}
