package dev.laneway.mediaworker;

import dev.laneway.media.WorkerProtocol;
import dev.laneway.plugin.FileData;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.Set;

/** Answers {@link WorkerProtocol} requests until standard input ends. */
public final class WorkerMain {
  private WorkerMain() {}

  public static void main(String[] arguments) throws IOException {
    var responses =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    // Otherwise a library that prints would corrupt the responses.
    System.setOut(System.err);
    disableNetworkUrls();
    var requests = new DataInputStream(System.in);
    var converter = new FileConverter();
    while (true) {
      FileData file;
      try {
        file = WorkerProtocol.readRequest(requests);
      } catch (EOFException _) {
        return;
      }
      WorkerProtocol.writeResponse(responses, converter.convertFile(file));
    }
  }

  /**
   * No parser is meant to open a URL; this enforces it. Class loading needs the local protocols.
   */
  private static void disableNetworkUrls() {
    URL.setURLStreamHandlerFactory(protocol ->
        Set.of("file", "jar", "jrt").contains(protocol)
            ? null
            : new URLStreamHandler() {
              @Override
              protected URLConnection openConnection(URL url) throws IOException {
                throw new IOException(
                    "the protocol " + protocol + " is disabled in the media worker");
              }
            });
  }
}
