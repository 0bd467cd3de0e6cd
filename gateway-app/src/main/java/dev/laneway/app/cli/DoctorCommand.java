package dev.laneway.app.cli;

import dev.laneway.app.setup.CheckResult;
import dev.laneway.app.setup.Doctor;
import dev.laneway.app.setup.LiveCheckClient;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.runtime.installation.Installation;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description =
        "Check the configuration, disk, port, model and channels. Without --live it changes"
            + " nothing.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DoctorCommand implements Callable<Integer> {
  private final Installation installation;

  @Mixin CommandOutput output;

  @Option(
      names = "--call-models",
      description = "Try one tool round trip with each model, which consumes tokens.")
  boolean callsModels;

  @ArgGroup(exclusive = false, heading = "Checking a channel in a real chat:%n")
  @Nullable LiveOptions live;

  static final class LiveOptions {
    @Option(
        names = "--live",
        required = true,
        paramLabel = "CHANNEL[/ACCOUNT]",
        description =
            "Send formatted text, a stream, a long answer, a file and a button, and wait for a"
                + " reply.")
    String account;

    @Option(
        names = "--to",
        required = true,
        paramLabel = "CHAT",
        description = "The platform's id of the chat.")
    String chat;

    @Option(
        names = "--thread",
        paramLabel = "THREAD",
        description = "A thread or topic of that chat.")
    @Nullable String thread;

    @Option(
        names = "--timeout",
        paramLabel = "SECONDS",
        description = "How long to wait for the reply; 60 by default.")
    int timeoutSeconds = 60;
  }

  DoctorCommand(Installation installation) {
    this.installation = installation;
  }

  record CheckJson(String subject, String level, String message, String fix) {
    static CheckJson of(CheckResult check) {
      Finding finding = check.finding();
      return new CheckJson(
          check.subject(), EnumNames.format(finding.level()), finding.message(), finding.fix());
    }
  }

  @Override
  public Integer call() throws InterruptedException {
    List<CheckResult> checks;
    if (live == null) {
      checks = Doctor.runChecks(installation, callsModels);
      checks.forEach(this::printCheck);
    } else {
      checks =
          new LiveCheckClient(installation, this::printCheck, output::printHint)
              .runCheck(createRequest(live));
    }
    if (output.isJson()) {
      output.printJson(checks.stream().map(CheckJson::of).toList());
    }
    return checks.stream().anyMatch(CheckResult::isError) ? 1 : 0;
  }

  private LiveCheckClient.Request createRequest(LiveOptions options) {
    if (callsModels) {
      throw output.createUsageError("--call-models cannot be combined with --live");
    }
    if (options.chat.isBlank()) {
      throw output.createUsageError("--to must not be empty");
    }
    String[] names = options.account.split("/", 2);
    return new LiveCheckClient.Request(
        names[0],
        names.length > 1 ? names[1] : null,
        options.chat,
        options.thread,
        output.requireInRange("--timeout", options.timeoutSeconds, 600));
  }

  private void printCheck(CheckResult check) {
    if (!output.isJson()) {
      output.printLine(check.render());
    }
  }
}
