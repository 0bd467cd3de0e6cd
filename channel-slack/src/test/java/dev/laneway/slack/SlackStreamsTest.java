package dev.laneway.slack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.laneway.fakes.slack.FakeSlack.Fault;
import dev.laneway.fakes.slack.FakeSlack.WorkspaceMessage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Draft;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftOutlet;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Outlet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class SlackStreamsTest extends SlackFixture {
  private Outlet outlet;
  private Address thread;

  @BeforeEach
  void connect() {
    startChannel();
    outlet = channel.outlet().orElseThrow();
    thread = new Address("C1", slack.postWithoutEvent("C1", null, "U1", "question"));
  }

  @Test
  void complete_extendedText_appendsDeltasWithoutEdit() throws Exception {
    Draft.Persistent draft = createDraft();
    String ts = draft.update(new DraftContent("# One", null));
    draft.update(new DraftContent("# One\ntwo", null));
    assertThat(slack.getMessage("C1", ts).streaming()).isTrue();

    assertThat(completeDraft(draft, "# One\ntwo three")).isEqualTo(ts);

    assertThat(slack.getSentMessages())
        .extracting(WorkspaceMessage::text, WorkspaceMessage::streaming)
        .containsExactly(tuple("# One\ntwo three", false));
    assertThat(slack.getCallCount("chat.update")).isZero();
  }

  @Test
  void update_toolCallAndNewText_showsTaskAndCompletesWithAnswerOnly() throws Exception {
    Draft.Persistent draft = createDraft();
    String ts = draft.update(new DraftContent("Looking", "search"));
    assertThat(slack.getMessage("C1", ts).tasks()).containsExactly("search: in_progress");
    draft.update(new DraftContent("Found", null));
    assertThat(slack.getMessage("C1", ts).tasks()).containsExactly("search: complete");
    assertThat(slack.getMessage("C1", ts).text()).isEqualTo("Looking\n\nFound");

    completeDraft(draft, "Found **it**");

    assertThat(slack.getMessage("C1", ts).text()).isEqualTo("Found *it*");
  }

  @Test
  void update_mentionSplitAcrossDeltas_notifiesNobody() throws Exception {
    slack.disableRateLimits();
    String answer = "😀 <!channel> <@U1> @everyone ![a](https://a.test) end";
    Draft.Persistent draft = createDraft();
    String ts = draft.update(new DraftContent("", null));
    for (int length = 1; length <= answer.length(); length++) {
      draft.update(new DraftContent(answer.substring(0, length), null));
    }

    String streamed = slack.getMessage("C1", ts).text();
    assertThat(streamed).doesNotContain("<!", "<@", "@everyone", "![");
    assertThat(streamed.replace("\u200b", "").strip()).isEqualTo(answer);
  }

  @Test
  void update_textBeyondSlackLimit_stopsAppending() throws Exception {
    Draft.Persistent draft = createDraft();
    String ts = draft.update(new DraftContent("word ".repeat(3000), null));
    draft.update(new DraftContent("word ".repeat(4000), null));

    assertThat(slack.getMessage("C1", ts).text()).hasSize(8000);
    assertThat(slack.getCallCount("chat.appendStream")).isZero();
  }

  @Test
  void complete_expiredStream_replacesText() throws Exception {
    Draft.Persistent draft = createDraft();
    String ts = draft.update(new DraftContent("one", null));
    slack.expireStreams("C1", thread.thread());

    completeDraft(draft, "one two");

    assertThat(slack.getMessage("C1", ts).text()).isEqualTo("one two");
  }

  @Test
  void deleteDraft_afterFailedReplacement_stopsStreamOnce() throws Exception {
    Draft.Persistent draft = createDraft();
    String ts = draft.update(new DraftContent("one", null));
    slack.failNext("chat.update", Fault.error("cant_update_message"));
    assertThatThrownBy(() -> completeDraft(draft, "two")).isInstanceOf(ChannelException.class);

    outlet.drafts().orElseThrow().deleteDraft(thread, "key", ts);

    assertThat(slack.getSentMessages()).isEmpty();
    assertThat(slack.getCallCount("chat.stopStream")).isEqualTo(1);
  }

  @Test
  void deleteDraft_unknownId_deletesOnlyOrphanedStream() throws Exception {
    Draft.Persistent answered = createDraft();
    answered.update(new DraftContent("earlier", null));
    completeDraft(answered, "earlier answer");
    outlet.send(new Envelope(thread, null, "notice", false), Chunk.ofPlain("notice"));
    slack.failNext("chat.startStream", Fault.LOST_RESPONSE);
    assertThatThrownBy(() -> createDraft().update(new DraftContent("orphan", null)))
        .isInstanceOf(ChannelException.class);
    createDraft().update(new DraftContent("running", null));

    outlet.drafts().orElseThrow().deleteDraft(thread, "key", null);

    assertThat(slack.getSentMessages())
        .extracting(WorkspaceMessage::text)
        .containsExactly("earlier answer", "notice", "running");
  }

  @Test
  void createDraft_noThreadOrDeclinedForApp_isEmpty() {
    DraftOutlet drafts = outlet.drafts().orElseThrow();
    assertThat(drafts.createDraft(new DraftRequest(Address.of("D1"), "key", "1.1", "U1")))
        .isEmpty();
    assertThat(drafts.createDraft(new DraftRequest(thread, "key", null, null))).isEmpty();

    slack.failNext("chat.startStream", Fault.error("missing_scope"));
    assertThatThrownBy(() -> createDraft().update(new DraftContent("one", null)))
        .hasMessageContaining("missing_scope");

    assertThat(drafts.createDraft(new DraftRequest(thread, "key", "1.1", "U1"))).isEmpty();
  }

  private Draft.Persistent createDraft() {
    return (Draft.Persistent)
        outlet
            .drafts()
            .orElseThrow()
            .createDraft(new DraftRequest(thread, "key", thread.thread(), "U1"))
            .orElseThrow();
  }

  private String completeDraft(Draft.Persistent draft, String markdown) throws Exception {
    return draft.complete(outlet.render(markdown, 4000).getFirst(), markdown);
  }
}
