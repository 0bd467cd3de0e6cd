package dev.laneway.app.setup;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.text.EnumNames;

/** A finding and the component that it applies to. */
public record CheckResult(String subject, Finding finding) {
  public boolean isError() {
    return finding.level() == Finding.Level.ERROR;
  }

  /** Formats the finding, with any remediation on a second line. */
  public String render() {
    String line =
        "%-8s %s: %s".formatted(EnumNames.format(finding.level()), subject, finding.message());
    return finding.fix().isEmpty() ? line : line + "\n         Fix: " + finding.fix();
  }
}
