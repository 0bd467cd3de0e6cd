package dev.laneway.pipeline.api;

import dev.laneway.pipeline.api.settings.PipelineSettings;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** The lifecycle of the reply pipeline. Thread-safe. */
public interface Pipeline extends AutoCloseable {
  /** The start of the reason for which a message is rejected when the backlog is full. */
  String BACKLOG_FULL_REASON = "the gateway has too much unfinished work";

  /** Recovers the unfinished messages and unsent replies that an earlier process left. */
  CompletableFuture<Void> start();

  /**
   * Applies the current {@link PipelineSettings#queue} to the lanes, and resets the circuit
   * breakers, because the models may have changed. All other settings are read from the bound
   * supplier on each use.
   */
  void applySettings();

  /** Starts no more runs, and waits up to {@code timeout} for the active runs and their replies. */
  void drain(Duration timeout) throws InterruptedException;

  /**
   * Closes the channels and leaves unfinished messages for the next start. The store stays open.
   */
  @Override
  void close();
}
