package dev.laneway.benchmarks.media;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes minimal Office Open XML and OpenDocument files. The worker's class path has no schemas
 * with which POI could.
 */
final class OfficePackages {
  private static final String SCHEMAS = "http://schemas.openxmlformats.org/";
  private static final String RELATIONSHIPS = SCHEMAS + "officeDocument/2006/relationships";

  /**
   * A part of a package. {@code type} is the end of its content type, and {@code relation} that of
   * its relationship type.
   */
  private record Part(String name, String type, String relation, String xml) {}

  private OfficePackages() {}

  static void writeDocx(List<String> lines, OutputStream output) throws IOException {
    String xml =
        "<document xmlns='%swordprocessingml/2006/main'><body>%s</body></document>"
            .formatted(SCHEMAS, formatEach("<p><r><t>%s</t></r></p>", lines));
    writePackage("wordprocessingml.document", xml, List.of(), output);
  }

  static void writeXlsx(List<String> lines, OutputStream output) throws IOException {
    String namespaces =
        "xmlns='%sspreadsheetml/2006/main' xmlns:r='%s'".formatted(SCHEMAS, RELATIONSHIPS);
    String sheet =
        "<worksheet %s><sheetData>%s</sheetData></worksheet>"
            .formatted(
                namespaces,
                formatEach("<row><c t='inlineStr'><is><t>%s</t></is></c></row>", lines));
    writePackage(
        "spreadsheetml.sheet",
        "<workbook %s><sheets><sheet name='Lease' sheetId='1' r:id='sheet'/></sheets></workbook>"
            .formatted(namespaces),
        List.of(new Part("sheet", "spreadsheetml.worksheet", "worksheet", sheet)),
        output);
  }

  static void writePptx(List<List<String>> pages, OutputStream output) throws IOException {
    String namespaces =
        "xmlns='%1$spresentationml/2006/main' xmlns:a='%1$sdrawingml/2006/main' xmlns:r='%2$s'"
            .formatted(SCHEMAS, RELATIONSHIPS);
    List<Part> slides = new ArrayList<>();
    for (List<String> lines : pages) {
      String xml =
          "<sld %s><cSld><spTree><sp><txBody>%s</txBody></sp></spTree></cSld></sld>"
              .formatted(namespaces, formatEach("<a:p><a:r><a:t>%s</a:t></a:r></a:p>", lines));
      slides.add(new Part("slide" + slides.size(), "presentationml.slide", "slide", xml));
    }
    String slideIds = formatEach("<sldId r:id='%s'/>", slides.stream().map(Part::name).toList());
    writePackage(
        "presentationml.presentation",
        "<presentation %s><sldIdLst>%s</sldIdLst></presentation>".formatted(namespaces, slideIds),
        slides,
        output);
  }

  static void writeOdt(List<String> lines, OutputStream output) throws IOException {
    String content =
        """
        <document-content xmlns='urn:oasis:names:tc:opendocument:xmlns:office:1.0'
          xmlns:t='urn:oasis:names:tc:opendocument:xmlns:text:1.0'><body><text>%s</text></body></document-content>
        """
            .formatted(formatEach("<t:p>%s</t:p>", lines));
    writeZip(
        Map.of("mimetype", "application/vnd.oasis.opendocument.text", "content.xml", content),
        output);
  }

  private static void writePackage(
      String mainType, String mainXml, List<Part> children, OutputStream output)
      throws IOException {
    var main = new Part("main", mainType + ".main", "officeDocument", mainXml);
    Map<String, String> entries = new LinkedHashMap<>();
    var types =
        new StringBuilder(
            "<Default Extension='rels'"
                + " ContentType='application/vnd.openxmlformats-package.relationships+xml'/>");
    for (Part part : Stream.concat(Stream.of(main), children.stream()).toList()) {
      types.append(
          "<Override PartName='/%s.xml' ContentType='application/vnd.openxmlformats-officedocument.%s+xml'/>"
              .formatted(part.name(), part.type()));
      entries.put(part.name() + ".xml", part.xml());
    }
    entries.put(
        "[Content_Types].xml",
        "<Types xmlns='%spackage/2006/content-types'>%s</Types>".formatted(SCHEMAS, types));
    entries.put("_rels/.rels", formatRelationships(List.of(main)));
    entries.put("_rels/main.xml.rels", formatRelationships(children));
    writeZip(entries, output);
  }

  private static String formatRelationships(List<Part> parts) {
    return parts.stream()
        .map(part ->
            "<Relationship Id='%s' Target='%1$s.xml' Type='%2$s/%3$s'/>"
                .formatted(part.name(), RELATIONSHIPS, part.relation()))
        .collect(
            Collectors.joining(
                "",
                "<Relationships xmlns='" + SCHEMAS + "package/2006/relationships'>",
                "</Relationships>"));
  }

  private static String formatEach(String template, List<String> values) {
    return values.stream().map(template::formatted).collect(Collectors.joining());
  }

  private static void writeZip(Map<String, String> entries, OutputStream output)
      throws IOException {
    try (var zip = new ZipOutputStream(output)) {
      for (Map.Entry<String, String> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue().getBytes(StandardCharsets.UTF_8));
      }
    }
  }
}
