package dev.laneway.slack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** Connects a channel to a fake Slack and a recording gateway context. */
abstract class SlackFixture {
  final RecordingContext gateway = RecordingContext.create();
  final FakeSlack slack = new FakeSlack(gateway.time());
  Channel channel;

  void startChannel() {
    startChannel(
        new SlackPlugin().create(SlackTestConfigs.createSocketConfig(slack), gateway.context()));
  }

  void startChannel(Channel newChannel) {
    gateway.health().failing("not started", "");
    channel = newChannel;
    channel.start();
    Polling.waitUntil("the channel is alive", gateway.health()::isAlive);
  }

  /** Waits until {@code posted} is acknowledged, and returns the stored message. */
  InboundMessage awaitStored(FakeSlack.PostedMessage posted) {
    posted.acknowledged().join();
    return gateway.inbox().messages().stream()
        .filter(message -> message.id().equals(posted.ts()))
        .findFirst()
        .orElseThrow();
  }

  List<String> awaitTexts(int count) {
    return gateway.awaitMessages(count).stream().map(InboundMessage::text).toList();
  }

  @AfterEach
  void tearDown() {
    channel.close();
    slack.close();
    assertThat(slack.violations()).isEmpty();
  }
}
