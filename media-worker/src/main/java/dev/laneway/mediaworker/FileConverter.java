package dev.laneway.mediaworker;

import com.google.common.base.Suppliers;
import dev.laneway.media.WorkerProtocol.Kind;
import dev.laneway.media.WorkerProtocol.Response;
import dev.laneway.plugin.FileData;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import org.apache.tika.detect.DefaultDetector;
import org.apache.tika.detect.Detector;
import org.apache.tika.detect.TextDetector;
import org.apache.tika.exception.EncryptedDocumentException;
import org.apache.tika.exception.TikaException;
import org.apache.tika.io.TikaInputStream;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.metadata.TikaCoreProperties;
import org.apache.tika.mime.MediaType;
import org.apache.tika.mime.MimeTypes;
import org.apache.tika.parser.ParseContext;
import org.xml.sax.SAXException;

/** Detects a file's type with Tika, and converts it. The name is only a hint. */
final class FileConverter {
  private final MimeTypes mimeTypes = MimeTypes.getDefaultMimeTypes();
  private final Supplier<Detector> containerDetector =
      Suppliers.memoize(() -> new DefaultDetector(mimeTypes));
  private final Supplier<DocumentExtractor> documents =
      Suppliers.memoize(() -> new DocumentExtractor(containerDetector.get()));
  private final Supplier<TextDecoder> decoder = Suppliers.memoize(TextDecoder::new);

  Response convertFile(FileData file) {
    try {
      return convertByType(file);
    } catch (EncryptedDocumentException _) {
      return Response.ofUnreadable("it is protected by a password");
    } catch (IOException
        | TikaException
        | SAXException
        | InterruptedException
        | RuntimeException
        | StackOverflowError e) {
      System.err.println("Cannot convert a file: " + e);
      return Response.ofUnreadable("it is corrupt, or not a valid file of its type");
    }
  }

  private Response convertByType(FileData file)
      throws IOException, TikaException, SAXException, InterruptedException {
    MediaType type = detectType(mimeTypes, file);
    // A short signature such as "BM" or "ID3" can also be the start of a text file.
    MediaType typeByName = mimeTypes.detect(null, createMetadata(file), new ParseContext());
    boolean isNamedAsText =
        isText(typeByName) && !DocumentExtractor.isTextBasedDocument(typeByName);
    if (isNamedAsText
        && !type.getSubtype().equals("pdf")
        && !type.getSubtype().equals("rtf")
        && isText(detectType(new TextDetector(), file))) {
      return decoder.get().decodeText(file);
    }
    if (type.getType().equals("image") && !isText(type)) {
      return ImageScaler.scaleImage(file.bytes(), type.getBaseType().toString());
    }
    if (type.getType().equals("audio")) {
      return new Response(Kind.AUDIO, type.toString(), new byte[0], "");
    }
    type = detectType(containerDetector.get(), file);
    if (documents.get().supportsType(type)) {
      return documents.get().extractText(file, type);
    }
    if (isText(type)) {
      return decoder.get().decodeText(file);
    }
    if (type.equals(MediaType.OCTET_STREAM)) {
      // Tika counts NUL padding as binary data. It decodes the original, which may be UTF-16.
      FileData unpadded = removeNulBytes(file);
      if (unpadded.bytes().length > 0 && isText(detectType(mimeTypes, unpadded))) {
        return decoder.get().decodeText(file, true);
      }
    }
    return Response.ofUnreadable(
        "its type, "
            + type.getBaseType()
            + ", is not supported; send an image, a document, text or audio");
  }

  private static FileData removeNulBytes(FileData file) {
    String characters = new String(file.bytes(), StandardCharsets.ISO_8859_1).replace("\0", "");
    return new FileData(
        file.name(), file.mediaType(), characters.getBytes(StandardCharsets.ISO_8859_1));
  }

  private boolean isText(MediaType type) {
    return mimeTypes.getMediaTypeRegistry().isInstanceOf(type, MediaType.TEXT_PLAIN);
  }

  private static MediaType detectType(Detector detector, FileData file) throws IOException {
    try (TikaInputStream input = TikaInputStream.get(file.bytes())) {
      return detector.detect(input, createMetadata(file), new ParseContext());
    }
  }

  static Metadata createMetadata(FileData file) {
    var metadata = new Metadata();
    metadata.set(TikaCoreProperties.RESOURCE_NAME_KEY, file.name());
    return metadata;
  }
}
