package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import org.junit.jupiter.api.Test;

final class TelegramFilesTest extends TelegramFixture {
  @Test
  void download_transientGetFileError_isUnavailable() throws Exception {
    createChannel(createPollingConfig());
    telegram.addFile("f", new byte[] {1});
    telegram.failNextDownload("f");
    var file = new Attachment.Remote("a.txt", "text/plain", 1, "f");

    assertThat(
            catchThrowableOfType(ChannelException.class, () -> channel.download(file, 9)).failure())
        .isEqualTo(new Failure.Unavailable());
    assertThat(channel.download(file, 9)).containsExactly(1);
  }

  @Test
  void sendFile_unknownSubtypeInResponse_returnsMessageId() throws Exception {
    telegram.deliverMessage(telegram.createMessage(USER_ID, USER_ID, "hi"));

    String id =
        createChannel(createPollingConfig())
            .outlet()
            .orElseThrow()
            .sendFile(
                new Envelope(Address.of("7"), "1000-1", "k", false),
                new FileData("a.txt", "text/plain", new byte[] {1}));

    assertThat(id).isEqualTo("1000-" + telegram.getChats().getSentMessages().getFirst().id());
  }
}
