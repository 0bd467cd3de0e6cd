package dev.laneway.benchmarks.media;

import com.google.common.collect.Lists;
import dev.laneway.plugin.FileData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.PDPageContentStream;
import org.apache.pdfbox.pdmodel.font.PDType1Font;
import org.apache.pdfbox.pdmodel.font.Standard14Fonts;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.Sheet;

/**
 * Generates documents with 45 lines a page. Each line starts with its page, as in {@code Page 7,}.
 */
public final class SampleDocuments {
  private static final int LINES_PER_PAGE = 45;

  /** A format, named by its file extension. */
  public enum Format {
    PDF,
    DOCX,
    XLSX,
    XLS,
    PPTX,
    ODT,
    RTF,
    HTML,
    CSV
  }

  private SampleDocuments() {}

  public static FileData createDocument(Format format, int pageCount) throws IOException {
    List<String> lines =
        IntStream.range(0, pageCount * LINES_PER_PAGE)
            .mapToObj(index ->
                "Page %d, line %d: the tenant keeps the plot tidy and pays the fee by March."
                    .formatted(1 + index / LINES_PER_PAGE, 1 + index % LINES_PER_PAGE))
            .toList();
    var output = new ByteArrayOutputStream();
    switch (format) {
      case PDF -> writePdf(lines, output);
      case DOCX -> OfficePackages.writeDocx(lines, output);
      case XLSX -> OfficePackages.writeXlsx(lines, output);
      case XLS -> writeXls(lines, output);
      case PPTX -> OfficePackages.writePptx(Lists.partition(lines, LINES_PER_PAGE), output);
      case ODT -> OfficePackages.writeOdt(lines, output);
      case RTF -> writeText("{\\rtf1 " + String.join("\\par ", lines) + "}", output);
      case HTML -> writeText("<!DOCTYPE html><p>" + String.join("<p>", lines), output);
      case CSV -> writeText(String.join("\r\n", lines), output);
    }
    return new FileData(
        "lease." + format.name().toLowerCase(Locale.ROOT),
        "application/octet-stream",
        output.toByteArray());
  }

  private static void writePdf(List<String> lines, OutputStream output) throws IOException {
    try (var document = new PDDocument()) {
      var font = new PDType1Font(Standard14Fonts.FontName.HELVETICA);
      for (List<String> pageLines : Lists.partition(lines, LINES_PER_PAGE)) {
        var page = new PDPage();
        document.addPage(page);
        try (var content = new PDPageContentStream(document, page)) {
          content.beginText();
          content.setFont(font, 11);
          content.setLeading(15);
          content.newLineAtOffset(50, 740);
          for (String line : pageLines) {
            content.showText(line);
            content.newLine();
          }
          content.endText();
        }
      }
      document.save(output);
    }
  }

  private static void writeXls(List<String> lines, OutputStream output) throws IOException {
    try (var workbook = new HSSFWorkbook()) {
      Sheet sheet = workbook.createSheet();
      for (int index = 0; index < lines.size(); index++) {
        sheet.createRow(index).createCell(0).setCellValue(lines.get(index));
      }
      workbook.write(output);
    }
  }

  private static void writeText(String text, OutputStream output) throws IOException {
    output.write(text.getBytes(StandardCharsets.UTF_8));
  }
}
