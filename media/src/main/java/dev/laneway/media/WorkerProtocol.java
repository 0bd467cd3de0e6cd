package dev.laneway.media;

import dev.laneway.plugin.FileData;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** The messages on a worker's standard input and output: one response for each file. */
public final class WorkerProtocol {
  private static final int MAX_RESPONSE_BYTES = 16 << 20;
  private static final int MAX_LABEL_CHARS = 1000;

  private WorkerProtocol() {}

  /** What a file turned out to be. */
  public enum Kind {
    /** The content is its text, in UTF-8. */
    TEXT,
    /** As {@link #TEXT}, for a PDF that is within the providers' limits for native input. */
    PDF,
    /** The content is the image to send, or empty if the original can be sent. */
    IMAGE,
    AUDIO,
    UNREADABLE
  }

  /**
   * A worker's result.
   *
   * @param notice why the file is unreadable, or what was omitted from it; may be empty
   */
  public record Response(Kind kind, String mediaType, byte[] content, String notice) {
    public static Response ofUnreadable(String reason) {
      return new Response(Kind.UNREADABLE, "", new byte[0], reason);
    }
  }

  public static void writeRequest(DataOutputStream output, FileData file) throws IOException {
    // The end of a name has the extension.
    output.writeUTF(file.name().substring(Math.max(0, file.name().length() - MAX_LABEL_CHARS)));
    output.writeUTF(file.mediaType().length() > MAX_LABEL_CHARS ? "" : file.mediaType());
    writeBytes(output, file.bytes());
  }

  public static FileData readRequest(DataInputStream input) throws IOException {
    return new FileData(input.readUTF(), input.readUTF(), readBytes(input, Integer.MAX_VALUE));
  }

  public static void writeResponse(DataOutputStream output, Response response) throws IOException {
    output.writeUTF(response.kind().name());
    output.writeUTF(response.mediaType());
    writeBytes(output, response.content());
    output.writeUTF(response.notice());
    output.flush();
  }

  public static Response readResponse(DataInputStream input) throws IOException {
    return new Response(
        Kind.valueOf(input.readUTF()),
        input.readUTF(),
        readBytes(input, MAX_RESPONSE_BYTES),
        input.readUTF());
  }

  private static void writeBytes(DataOutputStream output, byte[] bytes) throws IOException {
    output.writeInt(bytes.length);
    output.write(bytes);
    output.flush();
  }

  private static byte[] readBytes(DataInputStream input, int maxBytes) throws IOException {
    int length = input.readInt();
    if (length < 0 || length > maxBytes) {
      throw new IOException("the content length " + length + " is not between 0 and " + maxBytes);
    }
    byte[] bytes = new byte[length];
    input.readFully(bytes);
    return bytes;
  }
}
