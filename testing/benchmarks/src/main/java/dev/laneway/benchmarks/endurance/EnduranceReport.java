package dev.laneway.benchmarks.endurance;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Reports the result of an endurance run. The database and log are kept only on failure. */
final class EnduranceReport {
  private static final int MAX_PRINTED_VIOLATIONS = 50;

  private EnduranceReport() {}

  static void reportResult(List<String> violations, Path home) throws IOException {
    if (!violations.isEmpty()) {
      violations.stream().limit(MAX_PRINTED_VIOLATIONS).forEach(System.out::println);
      throw new AssertionError(
          violations.size() + " violations; the state and the log are in " + home);
    }
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
    System.out.println("Passed.");
  }
}
