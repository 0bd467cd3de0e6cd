package dev.laneway.benchmarks.channels;

import com.sun.management.ThreadMXBean;
import dev.laneway.support.markdown.Markdown;
import dev.laneway.support.markdown.Markup;
import dev.laneway.support.markdown.Measure;
import dev.laneway.support.markdown.Style;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Checks that rendering and splitting take linear time for any input. It prints the minimum CPU
 * time and the bytes allocated per character, which is independent of GC and JIT effects. The
 * arguments select input shapes; the default is all.
 */
public final class Rendering {
  private static final int[] SIZES = {10_000, 100_000, 1_000_000};
  private static final int CHUNK_LIMIT = 2000;
  private static final int MIN_ROUNDS = 3;
  private static final Duration WARM_UP = Duration.ofSeconds(3);
  private static final Duration MEASUREMENT_DURATION = Duration.ofMillis(150);

  private record InputShape(String name, IntFunction<String> generator) {}

  /** The most expensive type of dialect: it escapes text and measures raw bytes. */
  private static final class EscapingMarkup implements Markup {
    @Override
    public Measure measure() {
      return Measure.RAW_BYTES;
    }

    @Override
    public String escape(String generator) {
      return generator.replace("&", "&amp;").replace("<", "&lt;");
    }

    @Override
    public String wrap(Style style, String inner, String detail) {
      return "<" + style + detail + ">" + inner + "</>";
    }
  }

  private Rendering() {}

  public static void main(String[] arguments) {
    List<InputShape> shapes =
        List.of(
            createRepeatedShape(
                "prose",
                "",
"""
## Why it matters

The gateway stores each message before it acknowledges it, so a crash loses nothing. When the \
**model** is slow, later messages wait in the queue, and you can steer the run with `/steer`.

1. First, check the configuration file for a typo.
2. Then restart the service and read its log.

```java
for (int i = 0; i < n; i++) {
  total += values[i];
}
```

"""),
            createRepeatedShape(
                "short blocks",
                "",
"""
## Step

Run **this** with `care`, see [docs](https://a.example).

- one
- two

```sh
make all
```

"""),
            createRepeatedShape("one code block", "```\n", "if (a < b && c) { 😀 }\n"),
            createRepeatedShape("one word", "", "é😀"),
            createRepeatedShape("one table", "|a|b|\n|-|-|\n", "|one|two|\n"),
            createRepeatedShape(
                "sparse tables",
                "",
                "|a".repeat(100) + "\n" + "|-".repeat(100) + "\n" + "|x\n".repeat(100) + "\n"),
            createRepeatedShape("numbered list", "", "1. a\n"),
            createRepeatedShape("dense styles", "", "*a* `b` "),
            createRepeatedShape("nested quotes", "", "> "),
            createRepeatedShape("nested lists", "", "- + "),
            createRepeatedShape("open brackets", "", "[a]("),
            createRepeatedShape("open tags", "", "<a <!-- "),
            createRepeatedShape("open emphasis", "", "*a _b "),
            createRepeatedShape("references", "", "[a]: b\n"),
            new InputShape(
                "nested emphasis", size -> "*".repeat(size / 2) + "a" + "*".repeat(size / 2)),
            new InputShape(
                "nested images", size -> "![".repeat(size / 6) + "a" + "](b)".repeat(size / 6)));
    List<InputShape> selectedShapes =
        shapes.stream()
            .filter(shape -> arguments.length == 0 || List.of(arguments).contains(shape.name()))
            .toList();
    for (long deadline = System.nanoTime() + WARM_UP.toNanos(); System.nanoTime() < deadline; ) {
      selectedShapes.forEach(shape -> render(shape.generator().apply(SIZES[0])));
    }
    System.out.printf("%-18s %20s %20s %20s%n", "", "10 kB", "100 kB", "1 MB");
    for (InputShape shape : selectedShapes) {
      System.out.printf("%-18s", shape.name());
      for (int size : SIZES) {
        System.out.printf(" %20s", measureCost(shape.generator().apply(size)));
      }
      System.out.println();
    }
  }

  private static InputShape createRepeatedShape(String name, String prefix, String unit) {
    return new InputShape(name, size -> prefix + unit.repeat(size / unit.length()) + "end");
  }

  private static String measureCost(String markdown) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long allocatedBefore = threads.getCurrentThreadAllocatedBytes();
    long deadline = System.nanoTime() + MEASUREMENT_DURATION.toNanos();
    long minNanos = Long.MAX_VALUE;
    long roundCount = 0;
    for (; roundCount < MIN_ROUNDS || System.nanoTime() < deadline; roundCount++) {
      long startNanos = readCpuNanos();
      render(markdown);
      minNanos = Math.min(minNanos, readCpuNanos() - startNanos);
    }
    long allocated = threads.getCurrentThreadAllocatedBytes() - allocatedBefore;
    return "%.2f ms %4d B".formatted(minNanos / 1e6, allocated / roundCount / markdown.length());
  }

  /**
   * Returns this thread's CPU time plus garbage collection pauses, to exclude scheduling delays.
   */
  private static long readCpuNanos() {
    long pauseMillis =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .mapToLong(collector -> collector.getCollectionTime())
            .sum();
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime()
        + Duration.ofMillis(pauseMillis).toNanos();
  }

  private static void render(String markdown) {
    if (Markdown.render(markdown, new EscapingMarkup(), CHUNK_LIMIT).isEmpty()) {
      throw new AssertionError("nothing was rendered");
    }
  }
}
