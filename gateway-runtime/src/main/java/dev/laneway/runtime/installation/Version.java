package dev.laneway.runtime.installation;

import static java.util.Objects.requireNonNullElse;

/** The program's version, from its jar's manifest. */
public final class Version {
  private Version() {}

  public static String get() {
    return requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "development");
  }
}
