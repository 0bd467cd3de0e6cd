package dev.laneway.app.cli;

import static java.util.stream.Collectors.joining;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.plugin.text.Excerpts;
import java.util.List;
import java.util.stream.Stream;

/**
 * A history entry for {@code sessions show} and {@code export}. The components are JSON fields.
 *
 * @param by the name of the sender or tool; otherwise empty
 */
record ExportedHistoryEntry(
    long position,
    long at,
    String kind,
    String by,
    String text,
    List<ToolCall> calls,
    List<ExportedHistoryEntry.FileMetadata> files) {
  record FileMetadata(String id, String name, String mediaType, long size) {}

  static ExportedHistoryEntry of(HistoryItem item) {
    return switch (item.entry()) {
      case Entry.User entry -> of(item, "user", entry.senderName(), entry.prompt(), entry.files());
      case Entry.Assistant entry -> of(item, "assistant", "", entry.text(), entry.files());
      case Entry.ToolResult entry ->
          of(item, entry.error() ? "failed-tool" : "tool", entry.tool(), entry.text(), List.of());
      case Entry.Unfinished entry -> of(item, "unfinished", "", entry.text(), List.of());
      case Entry.Compaction entry -> of(item, "compaction", "", entry.summary(), List.of());
      case Entry.Reset _ -> of(item, "reset", "", "", List.of());
    };
  }

  private static ExportedHistoryEntry of(
      HistoryItem item, String kind, String by, String text, List<StoredFile> files) {
    return new ExportedHistoryEntry(
        item.position(),
        item.at().toEpochMilli(),
        kind,
        by,
        text,
        item.entry() instanceof Entry.Assistant assistant ? assistant.calls() : List.of(),
        files.stream()
            .map(file -> new FileMetadata(file.id(), file.name(), file.mediaType(), file.size()))
            .toList());
  }

  void appendTo(TerminalReport report) {
    report
        .endLine()
        .add(TerminalReport.Style.BOLD, formatSpeaker())
        .add(TerminalReport.Style.FAINT, "  " + TerminalReport.formatTimestamp(at))
        .endLine();
    streamLines().forEach(line -> report.add("  " + line).endLine());
  }

  /** Returns the entry with its text in a block quote, so that the text cannot forge a heading. */
  String toMarkdown() {
    return "\n## %s, %s\n\n%s"
        .formatted(
            formatSpeaker(),
            TerminalReport.formatTimestamp(at),
            streamLines().map(line -> "> " + line).collect(joining("\n")));
  }

  private String formatSpeaker() {
    return by.isEmpty() ? kind : kind + " " + Excerpts.truncateToLine(by, 80);
  }

  private Stream<String> streamLines() {
    return Stream.of(
            Stream.of(text),
            calls.stream().map(call -> "[calls " + call.name() + " " + call.arguments() + "]"),
            files.stream().map(file -> "[file " + file.name() + ", " + file.size() + " bytes]"))
        .flatMap(parts -> parts)
        .flatMap(String::lines);
  }
}
