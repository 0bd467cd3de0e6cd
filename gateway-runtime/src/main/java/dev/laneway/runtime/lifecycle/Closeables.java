package dev.laneway.runtime.lifecycle;

import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes groups of resources. */
public final class Closeables {
  private static final Logger log = LoggerFactory.getLogger(Closeables.class);

  private Closeables() {}

  /** Closes {@code resources} in reverse order. A failure is logged and does not skip the rest. */
  public static void closeInReverse(List<? extends AutoCloseable> resources) {
    for (AutoCloseable resource : resources.reversed()) {
      try {
        resource.close();
      } catch (Exception e) {
        log.warn("Failed to close {}", resource.getClass().getSimpleName(), e);
      }
    }
  }
}
