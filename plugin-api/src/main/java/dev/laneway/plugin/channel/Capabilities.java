package dev.laneway.plugin.channel;

import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * The features and limits of a platform.
 *
 * @param textLimit the maximum length of an outbound message, in the unit of {@link Outlet#render}
 * @param pasteLimit the length at which the platform's clients split pasted text; 0 if they do not
 * @param typingInterval the interval at which the typing indicator must be renewed
 * @param commandSpellings what users type for each chat command, by its name, if that is not {@code
 *     /name}; the gateway's notices use it
 */
public record Capabilities(
    Set<Capability> supported,
    int textLimit,
    int pasteLimit,
    Duration typingInterval,
    Map<String, String> commandSpellings) {

  /** Creates the capabilities of a platform on which users type {@code /name}. */
  public Capabilities(
      Set<Capability> supported, int textLimit, int pasteLimit, Duration typingInterval) {
    this(supported, textLimit, pasteLimit, typingInterval, Map.of());
  }

  public boolean has(Capability capability) {
    return supported.contains(capability);
  }
}
