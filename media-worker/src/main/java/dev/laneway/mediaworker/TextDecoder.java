package dev.laneway.mediaworker;

import dev.laneway.media.WorkerProtocol.Kind;
import dev.laneway.media.WorkerProtocol.Response;
import dev.laneway.plugin.FileData;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import org.apache.tika.detect.AutoDetectReader;
import org.apache.tika.detect.DefaultEncodingDetector;
import org.apache.tika.detect.EncodingDetector;
import org.apache.tika.detect.TextDetector;
import org.apache.tika.exception.TikaException;
import org.apache.tika.io.TikaInputStream;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.mime.MediaType;
import org.apache.tika.parser.ParseContext;

/** Decodes text files verbatim, in the encoding that Tika detects. */
final class TextDecoder {
  private final EncodingDetector detector = new DefaultEncodingDetector();

  Response decodeText(FileData file) throws IOException, TikaException {
    return decodeText(file, false);
  }

  /**
   * Like {@link #decodeText(FileData)}; {@code hasNulBytes} also requests the check for binary
   * data.
   */
  Response decodeText(FileData file, boolean hasNulBytes) throws IOException, TikaException {
    var excerpt = new ExcerptWriter();
    try (Reader reader =
        new AutoDetectReader(TikaInputStream.get(file.bytes()), new Metadata(), detector)) {
      reader.transferTo(excerpt);
    }
    String decoded = excerpt.getText();
    String text = decoded.replace("\0", "");
    if ((hasNulBytes || text.length() < decoded.length()) && isBinary(text)) {
      return Response.ofUnreadable("it contains binary data, not text");
    }
    return new Response(
        Kind.TEXT, "text/plain", text.getBytes(StandardCharsets.UTF_8), excerpt.describeOmission());
  }

  /** Classifies text without its NUL characters, which logs and fixed-width exports contain. */
  private static boolean isBinary(String decoded) throws IOException {
    byte[] bytes = decoded.getBytes(StandardCharsets.UTF_8);
    try (TikaInputStream input = TikaInputStream.get(bytes)) {
      return bytes.length == 0
          || !new TextDetector(bytes.length)
              .detect(input, new Metadata(), new ParseContext())
              .equals(MediaType.TEXT_PLAIN);
    }
  }
}
