package dev.laneway.app.faults;

import static dev.laneway.app.faults.GatewayFixture.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.Time;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Tests the watchdog of a running gateway in real time, through its log and its clients. */
@Tag("e2e")
@Timeout(120)
final class WatchdogTest {
  private static final long WARN_MILLIS = 800;
  private static final long ABORT_MILLIS = 4000;
  private static final Pattern REPORT_PATTERN =
      Pattern.compile(
          "session\\.(\\w+) agent:main:(\\w+): processing for (\\d+) ms.* recovery: (\\w+)");

  private static final List<Report> reports = new CopyOnWriteArrayList<>();
  private static final Logger log = (Logger) LoggerFactory.getLogger("dev.laneway.pipeline");
  private static final ReportAppender appender = new ReportAppender();
  private static SingleToolMcpServer mcpServer;
  private static InProcessGateway embedded;

  private record Report(String session, String finding, long ageMillis) {}

  @BeforeAll
  static void startGateway(@TempDir Path home) {
    mcpServer =
        new SingleToolMcpServer(_ -> {
          new CountDownLatch(1).await();
          return "";
        });
    embedded =
        InProcessGateway.start(
            home,
            Time.system(),
            """
            diagnostics: {stuckSessionWarnMs: %d, stuckSessionAbortMs: %d},
            messages: {queue: {mode: 'followup', debounceMs: 0}}, mcp: {servers: {slow: {url: '%s'}}}
            """
                .formatted(WARN_MILLIS, ABORT_MILLIS, mcpServer.url()));
    appender.start();
    log.addAppender(appender);
    // Warm-up: on a loaded machine the first runs, which load the client classes, can be reported
    // as stalled.
    embedded.model().setHandler(call -> call.sendAnswer(call.getToolNames().toString()));
    waitUntil(() ->
        assertThat(embedded.client().sendAndAwaitReply("main", "hello")).contains("slow__wait"));
    embedded.model().holdCalls();
  }

  @AfterAll
  static void stopGateway() {
    log.detachAppender(appender);
    embedded.close();
    mcpServer.close();
  }

  @Test
  void watchdog_progressingRun_reportsWithBackoffAndNeverAborts() throws InterruptedException {
    String run = embedded.client().sendMessage("working", "go");
    ModelCall call = embedded.model().awaitNextCall();
    waitUntil(() -> {
      call.streamText(".");
      assertThat(listReports("working")).anyMatch(report -> report.ageMillis() > ABORT_MILLIS);
    });
    call.finishResponse();

    assertThat(embedded.client().awaitTerminalEvent(run).path("outcome").asText())
        .isEqualTo("answered");
    assertThat(listFindings("working")).containsExactly("long_running none");
    List<Report> sessionReports = listReports("working");
    assertThat(sessionReports).hasSizeGreaterThan(2);
    for (int i = 1; i < sessionReports.size(); i++) {
      // The logged age is sampled slightly after the watchdog's check.
      assertThat(sessionReports.get(i).ageMillis() - sessionReports.get(i - 1).ageMillis())
          .isGreaterThan((WARN_MILLIS << (i - 1)) * 3 / 4);
    }
  }

  @Test
  void watchdog_unresponsiveModel_abortsAndRetries() throws InterruptedException {
    String run = embedded.client().sendMessage("silent", "go");
    ModelCall call = embedded.model().awaitNextCall();

    assertThat(call.getCancellation()).succeedsWithin(GatewayFixture.TIMEOUT);
    embedded.model().awaitNextCall().sendAnswer("done");

    assertThat(embedded.client().awaitTerminalEvent(run).path("outcome").asText())
        .isEqualTo("answered");
    assertThat(listFindings("silent")).endsWith("long_running none", "stalled aborted");
  }

  @Test
  void watchdog_blockedTool_reportsStalledThenAborts() throws InterruptedException {
    String run = embedded.client().sendMessage("blocked", "go");
    embedded.model().awaitNextCall().callTool("slow__wait", "{}");

    assertFailsAndNextMessageRuns("blocked", run);

    assertThat(listFindings("blocked")).endsWith("stalled none", "stalled aborted");
  }

  private static void assertFailsAndNextMessageRuns(String session, String run)
      throws InterruptedException {
    String next = embedded.client().sendMessage(session, "next");
    JsonNode end = embedded.client().awaitTerminalEvent(run);
    assertThat(end.path("errorMessage").asText()).contains("no progress");
    embedded.model().awaitNextCall().sendAnswer("done");
    assertThat(embedded.client().awaitTerminalEvent(next).path("outcome").asText())
        .isEqualTo("answered");
  }

  private static List<Report> listReports(String session) {
    return reports.stream().filter(report -> report.session().equals(session)).toList();
  }

  private static List<String> listFindings(String session) {
    return listReports(session).stream().map(Report::finding).distinct().toList();
  }

  private static final class ReportAppender extends AppenderBase<ILoggingEvent> {
    @Override
    protected void append(ILoggingEvent event) {
      Matcher matcher = REPORT_PATTERN.matcher(event.getFormattedMessage());
      if (matcher.matches()) {
        reports.add(
            new Report(
                matcher.group(2),
                matcher.group(1) + " " + matcher.group(4),
                Long.parseLong(matcher.group(3))));
      }
    }
  }
}
