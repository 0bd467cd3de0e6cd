package dev.laneway.mediaworker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.media.WorkerProtocol.Kind;
import dev.laneway.media.WorkerProtocol.Response;
import dev.laneway.plugin.FileData;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** LibreOffice 7.4 saved the files in {@code documents}. */
final class DocumentConversionTest {
  private static final FileConverter CONVERTER = new FileConverter();

  static FileData readFixture(String name) throws IOException {
    try (InputStream input =
        DocumentConversionTest.class.getResourceAsStream("/documents/" + name)) {
      return new FileData(name, "application/octet-stream", input.readAllBytes());
    }
  }

  private static Response convertBytes(String name, byte[] bytes) {
    return CONVERTER.convertFile(new FileData(name, "", bytes));
  }

  private static String getText(Response response) {
    return new String(response.content(), StandardCharsets.UTF_8);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pdf", "docx", "doc", "odt", "rtf", "html", "xlsx", "xls", "ods", "pptx", "ppt", "odp"
      })
  void convertFile_libreOfficeDocument_keepsTextWithOrWithoutExtension(String extension)
      throws IOException {
    FileData file = readFixture("report." + extension);
    for (String name : List.of(file.name(), "file")) {
      Response response = convertBytes(name, file.bytes());
      assertThat(response.notice()).isEmpty();
      assertThat(response.kind()).isEqualTo(extension.equals("pdf") ? Kind.PDF : Kind.TEXT);
      assertThat(getText(response).replaceAll("\\s+", " "))
          .contains("Jördis Bäumler pays 47 € for “Süd 4”.", "Грядка номер семь", "Leeks 12")
          .doesNotContain("<");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "UTF-8|Jördis Bäumler;Süd 4;🦔",
        "UTF-16|Jördis Bäumler;Süd 4",
        "x-UTF-16LE-BOM|Jördis Bäumler;Süd 4",
        "windows-1252|Jördis Bäumler;Süd 4",
        "windows-1251|Грядка номер семь;полить вечером и прополоть",
        "Shift_JIS|山田太郎;明日は畑に水をやってください",
        "GBK|张三;明天请给菜地浇水并且除草"
      })
  void convertFile_encodedText_isVerbatimWithoutBom(String charset, String row) {
    String text = "Name;Beet\r\n" + row + "\r\n";
    assertThat(getText(convertBytes("members.csv", text.getBytes(Charset.forName(charset)))))
        .isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a.csv|ID3,BMI",
        "a.txt|<html><b>source</b></html>",
        "a.json|{\"a\": 1}",
        "a.xml|<a>1</a>",
        "Makefile|all: build",
        "a.ts|let a = 1;",
        "a.svg|<svg/>",
        "a.txt|é"
      })
  void convertFile_textThatResemblesOtherType_isVerbatim(String name, String text) {
    assertThat(getText(convertBytes(name, text.getBytes(StandardCharsets.UTF_8)))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"a.csv, UTF-16LE", "a.csv, UTF-16BE", "file, UTF-16LE", "file, UTF-16BE"})
  void convertFile_utf16WithoutBom_isVerbatim(String name, String charset) {
    String text = "Name;Plot;Fee\r\nJördis Bäumler;Süd 4;47 €\r\nAda Lovelace;Nord 2;12 €\r\n";
    assertThat(getText(convertBytes(name, text.getBytes(Charset.forName(charset)))))
        .isEqualTo(text);
  }

  @Test
  void convertFile_strayNulInText_isRemoved() {
    String line = "Water the garden on Tuesday, says Ada.\n";
    assertThat(
            getText(convertBytes("a.log", (line + "\0" + line).getBytes(StandardCharsets.UTF_8))))
        .isEqualTo(line + line);
  }

  @ParameterizedTest
  @CsvSource({
    "a.csv, 1, UTF-8",
    "a.csv, 400, UTF-8",
    "file, 1, UTF-8",
    "file, 400, UTF-8",
    "a.txt, 1, windows-1252"
  })
  void convertFile_shortTextWithNulPadding_isRead(String name, int nulCount, String charset) {
    String text = "Name,Plot\nJördis Bäumler,Süd 4\n";
    byte[] bytes = (text + "\0".repeat(nulCount)).getBytes(Charset.forName(charset));
    assertThat(getText(convertBytes(name, bytes))).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.txt", "file"})
  void convertFile_binaryData_isUnreadable(String name) {
    byte[] bytes = new byte[300];
    assertThat(convertBytes(name, bytes).kind()).isEqualTo(Kind.UNREADABLE);
    new Random(1).nextBytes(bytes);
    assertThat(convertBytes(name, bytes).kind()).isEqualTo(Kind.UNREADABLE);
  }

  @Test
  void convertFile_utf8Bom_isRemoved() {
    assertThat(
            getText(
                convertBytes("a.txt", ((char) 0xFEFF + "née").getBytes(StandardCharsets.UTF_8))))
        .isEqualTo("née");
  }

  @Test
  void convertFile_firstNonAsciiCharacterAfterLongPrefix_isIntact() {
    String text = "plain line\n".repeat(20_000) + "Jördis 語\n";
    assertThat(getText(convertBytes("a.log", text.getBytes(StandardCharsets.UTF_8))))
        .endsWith("Jördis 語\n");
    String latinText = "plain line\n".repeat(20_000) + "Jördis Bäumler\n";
    assertThat(
            getText(convertBytes("a.log", latinText.getBytes(StandardCharsets.ISO_8859_1)))
                .substring(220_000))
        .isEqualTo("Jördis Bäumler\n");
  }

  @Test
  void convertFile_longText_keepsBeginningAndEnd() {
    Response response =
        convertBytes(
            "a.log", ("first" + "🦔".repeat(1_000_000) + "final").getBytes(StandardCharsets.UTF_8));
    assertThat(getText(response))
        .startsWith("first🦔")
        .contains("🦔\n[1000012 characters omitted]\n🦔")
        .endsWith("🦔final");
    assertThat(response.notice()).contains("beginning and its end");
  }

  @Test
  void convertFile_unreadableFile_namesCause() throws IOException {
    assertThat(CONVERTER.convertFile(readFixture("encrypted.pdf")).notice()).contains("password");
    assertThat(convertBytes("a.pdf", Arrays.copyOf(readFixture("report.pdf").bytes(), 40)).notice())
        .contains("corrupt");
    assertThat(convertBytes("a.txt", new byte[] {0, 0, 0, 1, 0, 2, 3, 0, 0, 0, 0}).kind())
        .isEqualTo(Kind.UNREADABLE);
    assertThat(convertBytes("a.bin", new byte[] {0, 0, 0, 1, 2}).notice())
        .contains("application/octet-stream");
  }

  @Test
  void convertFile_externalEntity_isNotResolved(@TempDir Path directory) throws IOException {
    Path target = Files.writeString(directory.resolve("entity.txt"), "entity content");
    String xml =
        """
        <?xml version="1.0"?><!DOCTYPE d [<!ENTITY e SYSTEM "%s">]>
        <office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
         xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
         office:mimetype="application/vnd.oasis.opendocument.text">
        <office:body><office:text><text:p>visible &e;</text:p></office:text></office:body></office:document>
        """
            .formatted(target.toUri());
    assertThat(getText(convertBytes("a.fodt", xml.getBytes(StandardCharsets.UTF_8))))
        .contains("visible")
        .doesNotContain("entity content", "office:body");
  }
}
