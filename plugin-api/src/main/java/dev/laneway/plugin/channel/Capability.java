package dev.laneway.plugin.channel;

/** An optional feature of an {@link Outlet}. */
public enum Capability {
  TYPING,
  EDITS,
  REACTIONS,
  FILES,
  THREADS
}
