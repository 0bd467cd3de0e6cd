package dev.laneway.server;

import java.time.Duration;

/** The server's resource limits, documented in docs/protocol.md. Tests use smaller values. */
record ServerLimits(
    int maxFrameBytes,
    int maxHandshakeBytes,
    int maxBodyBytes,
    int maxClients,
    int maxConnectionsPerGuest,
    int maxAnonymousConnections,
    long maxBacklogBytes,
    long maxSharedBufferBytes,
    Duration handshakeTimeout,
    Duration tickInterval) {

  static final int MAX_JSON_DEPTH = 32;
  static final int MAX_JSON_TOKENS = 100_000;

  /**
   * A connection that buffers fewer bytes than this is never closed because the shared buffer is
   * full.
   */
  static final int GUARANTEED_BUFFER_BYTES = 64 << 10;

  static final ServerLimits DEFAULTS =
      new ServerLimits(
          16 << 20,
          64 << 10,
          4 << 20,
          16_384,
          32,
          512,
          16 << 20,
          48 << 20,
          Duration.ofSeconds(15),
          Duration.ofSeconds(30));
}
