package dev.laneway.runtime.privacy;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.agent.AgentWorkspaces;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.installation.StateDirectory;
import dev.laneway.store.SqliteBackup;
import dev.laneway.store.model.SenderMention;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files in the state directory, besides the database, that can contain a sender's text. */
record SenderFiles(StateDirectory state, SenderMention sender) {
  private static final int BUFFER_BYTES = 1 << 20;
  private static final Pattern THREAD_ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /**
   * Matches the log and its index, which are useless without their SQLite database and corrupt a
   * new one.
   */
  private static final String SQLITE_SUFFIX = "-(wal|shm)$";

  /**
   * Returns the gateway's own copies of the database that contain the sender, and the agents' files
   * that name the sender or a thread id in {@code runtimeStates}.
   */
  Set<Path> findCopies(List<String> runtimeStates) {
    List<String> markers =
        Stream.concat(
                Stream.of(sender.getLabel()),
                runtimeStates.stream()
                    .flatMap(runtimeState ->
                        THREAD_ID.matcher(runtimeState).results().map(MatchResult::group)))
            .toList();
    Set<Path> copies = new TreeSet<>();
    try {
      for (Path file : listDatabaseCopies()) {
        if (SqliteBackup.mayContainSender(file, sender.getSenderId())) {
          addWithCompanions(copies, file);
        }
      }
      for (Path agentDirectory : listChildren(state.resolve("agents"))) {
        for (Path child : listChildren(agentDirectory)) {
          if (!child.equals(AgentWorkspaces.resolveRoot(agentDirectory))) {
            addMatchingFiles(copies, child, markers);
          }
        }
      }
    } catch (IOException e) {
      throw new OperatorException(
          "Cannot search " + state.root() + " for the sender's files: " + e, e);
    }
    return copies;
  }

  private List<Path> listDatabaseCopies() throws IOException {
    List<Path> files = new ArrayList<>(listChildren(state.root()));
    if (Files.isSymbolicLink(state.getDatabaseFile())) {
      files.addAll(listChildren(requireNonNull(state.getDatabaseFile().toRealPath().getParent())));
    }
    Pattern name =
        Pattern.compile(
            "("
                + SqliteBackup.UPGRADE_BACKUP_PREFIX
                + "|"
                + StateDirectory.RESTORE_BACKUP_PREFIX
                + ").*\\.(db|new|tmp)");
    return files.stream()
        .filter(file -> name.matcher(String.valueOf(file.getFileName())).matches())
        .toList();
  }

  private static void addMatchingFiles(Set<Path> copies, Path path, List<String> markers)
      throws IOException {
    try {
      if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
        for (Path child : listChildren(path)) {
          addMatchingFiles(copies, child, markers);
        }
      } else if (Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
          && containsAny(path, markers)) {
        addWithCompanions(copies, path);
      }
    } catch (NoSuchFileException _) {
      // A running agent has deleted it.
    }
  }

  private static void addWithCompanions(Set<Path> copies, Path file) {
    String base = file.toString().replaceFirst(SQLITE_SUFFIX, "");
    Stream.of(base, base + "-wal", base + "-shm")
        .map(Path::of)
        .filter(Files::exists)
        .forEach(copies::add);
  }

  /** Searches bytes, by decoding both the file and the markers' UTF-8 as Latin-1. */
  private static boolean containsAny(Path file, List<String> markers) throws IOException {
    List<String> encodedMarkers =
        markers.stream()
            .map(marker ->
                new String(marker.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1))
            .toList();
    int overlap = encodedMarkers.stream().mapToInt(String::length).max().orElse(0);
    try (InputStream input = Files.newInputStream(file)) {
      String window = "";
      for (byte[] bytes = input.readNBytes(BUFFER_BYTES);
          bytes.length > 0;
          bytes = input.readNBytes(BUFFER_BYTES)) {
        window =
            window.substring(Math.max(0, window.length() - overlap))
                + new String(bytes, StandardCharsets.ISO_8859_1);
        if (encodedMarkers.stream().anyMatch(window::contains)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Deletes the working directory that an agent has for a deleted session. */
  void deleteWorkspaces(String sessionKey) {
    SessionKey.parse(sessionKey)
        .ifPresent(key ->
            deleteRecursively(
                AgentWorkspaces.resolveSessionDirectory(
                    state.resolve("agents").resolve(key.agentId()), sessionKey)));
  }

  /** Deletes a symbolic link itself, and never its target. */
  static void deleteRecursively(Path path) {
    try {
      if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
        listChildren(path).forEach(SenderFiles::deleteRecursively);
      }
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw new OperatorException("The erasure is incomplete: cannot delete " + path + ": " + e, e);
    }
  }

  private static List<Path> listChildren(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> children = Files.list(directory)) {
      return children.toList();
    }
  }
}
