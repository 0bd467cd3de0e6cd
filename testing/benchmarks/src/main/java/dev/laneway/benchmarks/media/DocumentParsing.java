package dev.laneway.benchmarks.media;

import dev.laneway.media.MediaConfig;
import dev.laneway.media.WorkerPool;
import dev.laneway.media.WorkerProtocol.Response;
import dev.laneway.plugin.FileData;
import dev.laneway.support.SettingDefaults;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Measures the time to convert PDFs in a worker, and that worker's peak resident memory (Linux).
 */
public final class DocumentParsing {

  private static final int RUN_COUNT = 5;

  private DocumentParsing() {}

  public static void main(String[] arguments) throws Exception {
    MediaConfig.Parser limits = SettingDefaults.of(MediaConfig.Parser.class);
    for (int pageCount : List.of(100, 1000)) {
      FileData pdf = SampleDocuments.createDocument(SampleDocuments.Format.PDF, pageCount);
      try (var pool = new WorkerPool()) {
        long[] millis = new long[1 + RUN_COUNT];
        for (int run = 0; run < millis.length; run++) {
          long startNanos = System.nanoTime();
          Response response = pool.convertFile(pdf, limits);
          millis[run] = (System.nanoTime() - startNanos) / 1_000_000;
          if (!new String(response.content(), StandardCharsets.UTF_8)
              .contains("Page " + pageCount + ",")) {
            throw new IllegalStateException("the last page is missing: " + response.notice());
          }
        }
        Arrays.sort(millis, 1, millis.length);
        System.out.printf(
            "%d pages, %d kB: first %d ms, warm median %d ms, peak resident %s%n",
            pageCount,
            pdf.bytes().length / 1000,
            millis[0],
            millis[1 + RUN_COUNT / 2],
            readWorkerPeakMemory());
      }
    }
  }

  private static String readWorkerPeakMemory() throws IOException {
    long pid =
        ProcessHandle.current()
            .children()
            .filter(child -> child.info().command().orElse("").endsWith("java"))
            .findFirst()
            .orElseThrow()
            .pid();
    return Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .findFirst()
        .orElseThrow()
        .replace("VmHWM:", "")
        .strip();
  }
}
