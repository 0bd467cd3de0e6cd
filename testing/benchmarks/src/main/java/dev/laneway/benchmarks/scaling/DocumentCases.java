package dev.laneway.benchmarks.scaling;

import static dev.laneway.benchmarks.scaling.FeatureScaling.measureFeature;
import static dev.laneway.benchmarks.scaling.ScalingFixture.ANSWER;

import dev.laneway.benchmarks.media.SampleDocuments;
import dev.laneway.plugin.FileData;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Attachments of each format, from the upload to the answer. */
final class DocumentCases {
  private DocumentCases() {}

  static void measureAll(Path launcher) throws Exception {
    try (var fixture = new ScalingFixture(launcher)) {
      fixture.start("{}");
      for (SampleDocuments.Format format : SampleDocuments.Format.values()) {
        measureFeature(
            "Documents: pages of " + format,
            30,
            (pageCount, stopwatch) -> {
              FileData file = SampleDocuments.createDocument(format, pageCount);
              fixture.expectInPrompt("Page " + pageCount + ",");
              String content = Base64.getEncoder().encodeToString(file.bytes());
              stopwatch.reset().start();
              fixture.sendWebMessage(
                  fixture.createSessionKey("main"),
                  List.of(Map.of("fileName", file.name(), "content", content)));
              fixture.awaitWebOutcome(ANSWER);
            });
      }
    }
  }
}
