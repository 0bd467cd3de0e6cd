package dev.laneway.mediaworker;

import dev.laneway.media.WorkerProtocol.Kind;
import dev.laneway.media.WorkerProtocol.Response;
import dev.laneway.plugin.FileData;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.apache.tika.detect.Detector;
import org.apache.tika.exception.TikaException;
import org.apache.tika.extractor.EmbeddedDocumentExtractor;
import org.apache.tika.io.TikaInputStream;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.metadata.PDF;
import org.apache.tika.metadata.PagedText;
import org.apache.tika.mime.MediaType;
import org.apache.tika.parser.AutoDetectParser;
import org.apache.tika.parser.ParseContext;
import org.apache.tika.parser.epub.EpubParser;
import org.apache.tika.parser.html.JSoupParser;
import org.apache.tika.parser.microsoft.OfficeParser;
import org.apache.tika.parser.microsoft.OfficeParserConfig;
import org.apache.tika.parser.microsoft.OldExcelParser;
import org.apache.tika.parser.microsoft.ooxml.OOXMLParser;
import org.apache.tika.parser.microsoft.rtf.RTFParser;
import org.apache.tika.parser.odf.FlatOpenDocumentParser;
import org.apache.tika.parser.odf.OpenDocumentParser;
import org.apache.tika.parser.pdf.PDFParser;
import org.apache.tika.sax.BodyContentHandler;
import org.xml.sax.ContentHandler;
import org.xml.sax.SAXException;

/** Extracts the text of documents with Tika. Embedded files and images are skipped. */
final class DocumentExtractor {
  /** Providers also render each page as an image, so a longer PDF would fill the context window. */
  private static final int MAX_NATIVE_PDF_PAGES = 30;

  private static final int MAX_NATIVE_PDF_BYTES = 8 << 20;

  private static final EmbeddedDocumentExtractor SKIP_EMBEDDED =
      new EmbeddedDocumentExtractor() {
        @Override
        public boolean shouldParseEmbedded(Metadata metadata, ParseContext context) {
          return false;
        }

        @Override
        public void parseEmbedded(
            TikaInputStream input,
            ContentHandler handler,
            Metadata metadata,
            ParseContext context,
            boolean outputHtml) {}
      };

  private final AutoDetectParser parser;

  DocumentExtractor(Detector detector) {
    parser =
        new AutoDetectParser(
            detector,
            new PDFParser(),
            new OfficeParser(),
            new OOXMLParser(),
            new OldExcelParser(),
            new RTFParser(),
            new OpenDocumentParser(),
            new FlatOpenDocumentParser(),
            new EpubParser(),
            new JSoupParser());
  }

  /** Returns true for a subtype of plain text whose markup is not meant to be read. */
  static boolean isTextBasedDocument(MediaType type) {
    return Set.of("html", "xhtml+xml", "rtf").contains(type.getSubtype())
        || type.getSubtype().contains("opendocument");
  }

  boolean supportsType(MediaType type) {
    return parser.getSupportedTypes(new ParseContext()).contains(type.getBaseType());
  }

  Response extractText(FileData file, MediaType type)
      throws IOException, TikaException, SAXException {
    var context = new ParseContext();
    context.set(EmbeddedDocumentExtractor.class, SKIP_EMBEDDED);
    var officeConfig = new OfficeParserConfig();
    officeConfig.setIncludeSlideMasterContent(false);
    // Excel's default date format would otherwise be rendered in the ambiguous m/d/yy form.
    officeConfig.setDateOverrideFormat("yyyy-mm-dd");
    context.set(OfficeParserConfig.class, officeConfig);
    Metadata metadata = FileConverter.createMetadata(file);
    var excerpt = new ExcerptWriter();
    try (TikaInputStream input = TikaInputStream.get(file.bytes())) {
      parser.parse(input, new BodyContentHandler(excerpt), metadata, context);
    }

    String text = excerpt.getText().stripTrailing();
    boolean isPdf = type.getSubtype().equals("pdf");
    Integer pageCount = metadata.getInt(PagedText.N_PAGES);
    boolean isNative =
        isPdf
            && pageCount != null
            && pageCount <= MAX_NATIVE_PDF_PAGES
            && file.bytes().length <= MAX_NATIVE_PDF_BYTES
            && !Boolean.parseBoolean(metadata.get(PDF.IS_ENCRYPTED));
    String notice = excerpt.describeOmission();
    if (text.isEmpty()) {
      if (!isNative) {
        return Response.ofUnreadable(isPdf ? "it has no text layer" : "it contains no text");
      }
      text = "[This PDF has no text layer]";
      notice = "it has no text layer, so only a model with PDF input sees its pages";
    }
    return new Response(
        isNative ? Kind.PDF : Kind.TEXT,
        "text/plain",
        text.getBytes(StandardCharsets.UTF_8),
        notice);
  }
}
