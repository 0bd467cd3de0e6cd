package dev.laneway.runtime.livecheck;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Draft;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftOutlet;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Streams a short text as a draft, or as a message and its edits. */
final class StreamCheck {
  private static final List<String> STAGES =
      List.of(
          "**Stream:** this text",
          "**Stream:** this text appears in stages",
          "**Stream:** this text appears in stages, and ends here.");

  private final ChatSender sender;
  private final Outlet outlet;

  StreamCheck(ChatSender sender) {
    this.sender = sender;
    this.outlet = sender.getOutlet();
  }

  /** Streams a draft to the chat. Returns empty if the platform has no drafts there. */
  Optional<Finding> checkDraft() throws ChannelException, InterruptedException {
    return checkDraft(new DraftRequest(sender.getAddress(), sender.createKey(), null, null));
  }

  /** Like {@link #checkDraft()}, as the answer to {@code message}. */
  Optional<Finding> checkDraft(InboundMessage message)
      throws ChannelException, InterruptedException {
    return checkDraft(
        new DraftRequest(
            message.address(), sender.createKey(), message.id(), message.sender().id()));
  }

  private Optional<Finding> checkDraft(DraftRequest request)
      throws ChannelException, InterruptedException {
    DraftOutlet drafts = outlet.drafts().orElse(null);
    Draft draft = drafts == null ? null : drafts.createDraft(request).orElse(null);
    if (drafts == null || draft == null) {
      return Optional.empty();
    }
    var draftId = new AtomicReference<@Nullable String>();
    Chunk answer = sender.renderMarkdown(STAGES.getLast()).getFirst();
    try {
      for (String stage : STAGES.subList(0, STAGES.size() - 1)) {
        sender.executeCall(() -> draftId.set(draft.update(new DraftContent(stage, null))));
      }
      sender.sendMessage(envelope ->
          switch (draft) {
            case Draft.Ephemeral _ ->
                outlet.send(
                    new Envelope(request.address(), null, envelope.idempotencyKey(), false),
                    answer);
            case Draft.Persistent persistent -> persistent.complete(answer, STAGES.getLast());
          });
      return Optional.of(Finding.ok("a native draft was updated and became a message"));
    } catch (ChannelException e) {
      if (draft instanceof Draft.Persistent) {
        drafts.deleteDraft(request.address(), request.key(), draftId.get());
      }
      return Optional.of(
          Finding.warning(
              "the platform declined a native draft: " + e.getMessage(),
              "Answers stream as edits instead. See the channel's page for what drafts require."));
    }
  }

  Finding checkEdits() throws ChannelException, InterruptedException {
    String id = sender.sendMarkdown(STAGES.getFirst()).getFirst();
    for (String stage : STAGES.subList(1, STAGES.size())) {
      Chunk chunk = sender.renderMarkdown(stage).getFirst();
      sender.executeCall(() -> outlet.edit(sender.getAddress(), id, chunk));
    }
    String temporaryId = sender.sendMarkdown("This message is about to be deleted.").getFirst();
    sender.executeCall(() -> outlet.delete(sender.getAddress(), temporaryId));
    return Finding.ok("a message was edited twice, and another was deleted");
  }

  Finding checkBlocks() throws ChannelException, InterruptedException {
    sender.sendMarkdown("**Stream:** this is the first block.");
    sender.sendMarkdown("This is the last block.");
    return Finding.ok("two blocks were sent; this platform streams only with streaming: \"block\"");
  }
}
