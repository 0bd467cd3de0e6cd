package dev.laneway.embedded;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A part of the system prompt that is reloaded when its file's modification time changes.
 * Thread-safe.
 */
final class PromptFile {
  private static final Logger log = LoggerFactory.getLogger(PromptFile.class);
  private static final long MAX_FILE_BYTES = 1 << 20;

  /** How the file is configured. */
  enum Kind {
    /** The {@code systemPromptFile}, which must exist. */
    SYSTEM_PROMPT,
    /** A file of the workspace, which is empty while it does not exist. */
    WORKSPACE
  }

  /** The file's text. {@code lastModified} is null if the latest read has failed. */
  private record Snapshot(String text, @Nullable FileTime lastModified) {}

  private static final Snapshot MISSING = new Snapshot("", FileTime.fromMillis(Long.MIN_VALUE));

  private final Path file;
  private final Kind kind;
  private volatile Snapshot snapshot = MISSING;

  /**
   * Reads {@code file}.
   *
   * @throws IllegalArgumentException if it cannot be read
   */
  PromptFile(Path file, Kind kind) {
    this.file = file;
    this.kind = kind;
    try {
      reloadIfModified();
    } catch (IOException e) {
      throw new IllegalArgumentException(describeReadError(e), e);
    }
  }

  String getName() {
    return String.valueOf(file.getFileName());
  }

  /** Returns the current text, or the previous one if the file has become unreadable. */
  String getText() {
    try {
      reloadIfModified();
    } catch (IOException e) {
      if (snapshot.lastModified() != null) {
        log.warn("Using the previously loaded system prompt: {}", describeReadError(e));
        snapshot = new Snapshot(snapshot.text(), null);
      }
    }
    return snapshot.text();
  }

  private void reloadIfModified() throws IOException {
    if (kind == Kind.WORKSPACE && Files.notExists(file)) {
      snapshot = MISSING;
      return;
    }
    FileTime lastModified = Files.getLastModifiedTime(file);
    if (lastModified.equals(snapshot.lastModified())) {
      return;
    }
    if (Files.size(file) > MAX_FILE_BYTES) {
      throw new IOException("the file exceeds 1 MB");
    }
    String text = Files.readString(file);
    if (text.indexOf('\0') >= 0) {
      // UTF-16 without a byte order mark decodes as UTF-8 with NUL characters.
      throw new CharacterCodingException();
    }
    snapshot =
        new Snapshot(text.replace("\uFEFF", "").replaceAll("\r\n?", "\n").strip(), lastModified);
  }

  private String describeReadError(IOException e) {
    String cause =
        switch (e) {
          case NoSuchFileException _ -> "it does not exist";
          case AccessDeniedException _ -> "permission is denied";
          case CharacterCodingException _ -> "it is not UTF-8";
          default -> String.valueOf(e.getMessage());
        };
    return (kind == Kind.WORKSPACE ? "the workspace file " : "the systemPromptFile ")
        + file
        + " cannot be read: "
        + cause;
  }
}
