package dev.laneway.fakes;

import java.util.List;

/** A fake platform that records every protocol violation. */
public interface StrictFake extends AutoCloseable {
  /** Returns the protocol violations of clients. Tests assert that the list is empty. */
  List<String> violations();

  @Override
  void close();
}
