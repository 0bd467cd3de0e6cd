package dev.laneway.runtime.livecheck;

import dev.laneway.plugin.Finding;
import dev.laneway.support.Scrubber;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The results of one live check so far, with secrets redacted. Thread-safe. */
final class LiveCheckReport {
  record Result(String capability, String level, String message, String fix) {}

  /**
   * The payload of {@code channels.check.status}.
   *
   * @param prompt what the operator must do now; empty if nothing
   */
  record Status(List<Result> results, String prompt, boolean finished) {}

  private final Scrubber scrubber;
  private final List<Result> results = new ArrayList<>();
  private String prompt = "";
  private boolean finished;

  LiveCheckReport(Scrubber scrubber) {
    this.scrubber = scrubber;
  }

  synchronized void addResult(String capability, Finding finding) {
    results.add(
        new Result(
            capability,
            finding.level().name().toLowerCase(Locale.ROOT),
            scrubber.scrub(finding.message()),
            scrubber.scrub(finding.fix())));
  }

  synchronized void showPrompt(String text) {
    prompt = text;
  }

  synchronized void markFinished() {
    prompt = "";
    finished = true;
  }

  synchronized Status getStatus() {
    return new Status(List.copyOf(results), prompt, finished);
  }
}
