package dev.laneway.slack;

import static com.slack.api.methods.RequestFormBuilder.toForm;
import static java.util.Objects.requireNonNullElse;

import com.slack.api.methods.Methods;
import com.slack.api.methods.request.files.FilesCompleteUploadExternalRequest;
import com.slack.api.methods.request.files.FilesCompleteUploadExternalRequest.FileDetails;
import com.slack.api.methods.request.files.FilesGetUploadURLExternalRequest;
import com.slack.api.methods.request.files.FilesInfoRequest;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.Downloads;
import dev.laneway.support.PlatformHttp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Uploads and downloads files. The token and file content are sent only to Slack's hosts. */
final class SlackFiles {
  private static final Duration TRANSFER_TIMEOUT = Duration.ofMinutes(5);
  private static final String FILE_ID_PREFIX = "file:";

  private record FileInfo(SlackMessage.SharedFile file) {}

  private record UploadTarget(String uploadUrl, String fileId) {}

  private final SlackApiClient api;

  SlackFiles(SlackApiClient api) {
    this.api = api.withTimeout(TRANSFER_TIMEOUT);
  }

  static Attachment toAttachment(SlackMessage.SharedFile file) {
    return new Attachment.Remote(
        requireNonNullElse(file.name(), file.id()),
        requireNonNullElse(file.mimetype(), "application/octet-stream"),
        file.size(),
        requireNonNullElse(file.urlPrivate(), FILE_ID_PREFIX + file.id()));
  }

  byte[] downloadFile(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    Request request =
        api.createAuthorizedRequest(requireSlackUrl(resolveDownloadUrl(attachment.locator())))
            .build();
    try (Response response = api.getHttpClient().newCall(request).execute()) {
      // Without access to the file, Slack returns or redirects to its sign-in page.
      boolean isHtml =
          requireNonNullElse(response.header("Content-Type"), "").startsWith("text/html");
      if (response.isRedirect()
          || (response.isSuccessful() && isHtml && !attachment.mediaType().equals("text/html"))) {
        throw new ChannelException(
            new Failure.Rejected(),
            "Slack denied access to the file; check that the app has the scope files:read");
      }
      PlatformHttp.requireSuccess("Slack", "a download", response);
      return Downloads.read(
          response.body().byteStream(), response.body().contentLength(), maxBytes);
    } catch (IOException e) {
      throw PlatformHttp.failed("Slack", e);
    }
  }

  void uploadFile(String channel, @Nullable String thread, FileData file)
      throws ChannelException, InterruptedException {
    var uploadUrlRequest =
        FilesGetUploadURLExternalRequest.builder()
            .filename(file.name())
            .length(file.bytes().length);
    UploadTarget target =
        api.callMethod(
            Methods.FILES_GET_UPLOAD_URL_EXTERNAL,
            toForm(uploadUrlRequest.build()),
            UploadTarget.class);
    Request uploadRequest =
        new Request.Builder()
            .url(requireSlackUrl(target.uploadUrl()))
            .post(RequestBody.create(file.bytes()))
            .build();
    try (Response response = api.getHttpClient().newCall(uploadRequest).execute()) {
      PlatformHttp.requireSuccess("Slack", "an upload", response);
    } catch (IOException e) {
      throw PlatformHttp.failed("Slack", e);
    }
    var completeRequest =
        FilesCompleteUploadExternalRequest.builder()
            .files(List.of(FileDetails.builder().id(target.fileId()).title(file.name()).build()))
            .channelId(channel)
            .threadTs(thread);
    api.callMethod(Methods.FILES_COMPLETE_UPLOAD_EXTERNAL, toForm(completeRequest.build()));
  }

  private String resolveDownloadUrl(String locator) throws ChannelException, InterruptedException {
    if (!locator.startsWith(FILE_ID_PREFIX)) {
      return locator;
    }
    var request =
        FilesInfoRequest.builder().file(locator.substring(FILE_ID_PREFIX.length())).build();
    FileInfo info = api.callMethod(Methods.FILES_INFO, toForm(request), FileInfo.class);
    return requireNonNullElse(info.file().urlPrivate(), "");
  }

  private HttpUrl requireSlackUrl(String url) throws ChannelException {
    return PlatformHttp.ownUrl("Slack", url, api.getApiRoot(), List.of("slack.com"));
  }
}
