package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.laneway.fakes.telegram.BotApiError;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Draft;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import java.util.Optional;
import org.junit.jupiter.api.Test;

final class TelegramDraftsTest extends TelegramFixture {
  private Optional<Draft> createDraft(Address address) {
    if (channel == null) {
      telegram.deliverMessage(telegram.createTopicMessage(USER_ID, 55, USER_ID, "hi"));
      createChannel(createPollingConfig());
    }
    return channel
        .outlet()
        .flatMap(Outlet::drafts)
        .orElseThrow()
        .createDraft(new DraftRequest(address, "key", null, null));
  }

  @Test
  void createDraft_groupChat_isDeclined() {
    assertThat(createDraft(Address.of(Long.toString(GROUP_ID)))).isEmpty();
  }

  @Test
  void update_inTopic_reusesIdAndSendsNoMessage() throws Exception {
    Draft draft = createDraft(new Address("7", "55")).orElseThrow();
    draft.update(new DraftContent("**a**", null));
    draft.update(new DraftContent("**a** b", "search"));

    assertThat(telegram.getChats().findDraft(USER_ID, 55)).hasValue("a b\n\nRunning search…");
    assertThat(
            telegram.getCalls("sendMessageDraft").stream()
                .map(call -> call.path("draft_id"))
                .distinct())
        .hasSize(1);
    assertThat(telegram.getChats().getSentMessages()).isEmpty();
  }

  @Test
  void update_longTextWithMarkup_displaysItsEnd() throws Exception {
    createDraft(Address.of("7"))
        .orElseThrow()
        .update(new DraftContent("a<b ".repeat(2000) + "end", null));

    assertThat(telegram.getChats().findDraft(USER_ID, 0).orElseThrow()).endsWith("a<b end");
  }

  @Test
  void update_markupRejected_displaysPlainText() throws Exception {
    telegram.failNext("sendMessageDraft", BotApiError.badRequest("can't parse entities"));
    createDraft(Address.of("7")).orElseThrow().update(new DraftContent("**a**", null));

    assertThat(telegram.getCalls("sendMessageDraft").getLast().has("parse_mode")).isFalse();
    assertThat(telegram.getChats().findDraft(USER_ID, 0)).hasValue("a");
  }

  @Test
  void update_serverWithoutDrafts_declinesAllLaterDrafts() {
    telegram.failNext("sendMessageDraft", new BotApiError(404, "Not Found: method not found"));
    Draft draft = createDraft(Address.of("7")).orElseThrow();

    assertThat(
            catchThrowableOfType(
                    ChannelException.class, () -> draft.update(new DraftContent("a", null)))
                .failure())
        .isEqualTo(new Failure.Rejected());
    assertThat(createDraft(Address.of("7"))).isEmpty();
  }
}
