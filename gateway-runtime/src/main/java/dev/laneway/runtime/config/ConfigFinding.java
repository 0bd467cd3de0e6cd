package dev.laneway.runtime.config;

import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigNode;

/** A part of the configuration that has no effect in Laneway. */
public record ConfigFinding(Kind kind, ConfigDiagnostic diagnostic) {
  /** What the operator loses. */
  public enum Kind {
    /** Behaviour that OpenClaw has for this configuration, and Laneway does not. */
    LOST_FEATURE,
    IRRELEVANT_KEY,
    /** A key that is misspelled, or whose effect is not known. */
    UNKNOWN_KEY
  }

  static ConfigFinding of(Kind kind, ConfigNode node, String key, String message) {
    return new ConfigFinding(kind, new ConfigDiagnostic(node.location(), key, message));
  }

  /** Returns a diagnostic whose message states the kind too. */
  public ConfigDiagnostic toWarning() {
    String prefix =
        switch (kind) {
          case LOST_FEATURE -> "lost feature: ";
          case IRRELEVANT_KEY -> "ignored: ";
          case UNKNOWN_KEY -> "";
        };
    return new ConfigDiagnostic(
        diagnostic.origin(), diagnostic.key(), prefix + diagnostic.message());
  }
}
