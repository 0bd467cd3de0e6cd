package dev.laneway.runtime.config;

import dev.laneway.config.source.ConfigDiagnostic;
import java.util.List;

/**
 * The result of {@link ConfigLoader#check}. Every part is complete even if there are errors.
 *
 * @param differences the defaults that differ from OpenClaw's, if the file is an OpenClaw file
 */
public record ConfigReport(
    List<ConfigDiagnostic> errors, List<ConfigFinding> findings, List<String> differences) {
  public List<ConfigDiagnostic> listDiagnostics(ConfigFinding.Kind kind) {
    return findings.stream()
        .filter(finding -> finding.kind() == kind)
        .map(ConfigFinding::diagnostic)
        .toList();
  }
}
