package dev.laneway.plugin.server;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An event for many clients of one server, which serializes it once. It is thread-safe. */
public final class SharedEvent {
  private final String name;
  private final Object payload;
  private volatile byte @Nullable [] frame;

  /** Creates an event with the arguments of {@link Client#emit(String, Object)}. */
  public SharedEvent(String name, Object payload) {
    this.name = name;
    this.payload = payload;
  }

  public String getName() {
    return name;
  }

  public Object getPayload() {
    return payload;
  }

  /** Returns the cached result of {@code encoder}, which the caller must not modify. */
  public byte[] encodeOnce(Function<SharedEvent, byte[]> encoder) {
    byte[] bytes = frame;
    if (bytes == null) {
      bytes = encoder.apply(this);
      frame = bytes;
    }
    return bytes;
  }
}
