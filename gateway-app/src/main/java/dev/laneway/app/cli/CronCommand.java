package dev.laneway.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.background.JobRequest;
import dev.laneway.runtime.installation.Installation;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cron",
    description = "Manage the running gateway's scheduled jobs.",
    synopsisSubcommandLabel = "COMMAND")
final class CronCommand {
  private static final String JOB_DESCRIPTION = "The job id.";

  private final Installation installation;

  CronCommand(Installation installation) {
    this.installation = installation;
  }

  @Command(description = "Add a job. Give one of --at, --every and --cron.")
  void add(
      @Parameters(
              arity = "1..*",
              paramLabel = "TEXT",
              description = "The prompt for the agent, or the reminder text.")
          List<String> words,
      @Option(names = "--name", paramLabel = "NAME", description = "The display name.")
          @Nullable String name,
      @Option(
              names = "--at",
              paramLabel = "TIME",
              description = "Once: 20m, 09:00 or 2030-01-31T09:00.")
          @Nullable String at,
      @Option(names = "--every", paramLabel = "DURATION", description = "Repeatedly: 30m, 2h, 1d.")
          @Nullable String every,
      @Option(
              names = "--cron",
              paramLabel = "EXPRESSION",
              description = "A five-field cron expression, such as \"0 9 * * MON\".")
          @Nullable String cron,
      @Option(
              names = {"--timezone", "--tz"},
              paramLabel = "ZONE",
              description = "The time zone, such as Europe/Rome.")
          @Nullable String timezone,
      @Option(
              names = "--mode",
              paramLabel = "MODE",
              description = "isolated (the default), session or reminder.")
          @Nullable String mode,
      @Option(
              names = "--agent",
              paramLabel = "ID",
              description = "The agent, if not the default one.")
          @Nullable String agent,
      @Option(
              names = "--session",
              paramLabel = "KEY",
              description =
                  "The session that receives the result (default without --channel: main).")
          @Nullable String session,
      @Option(
              names = "--channel",
              paramLabel = "NAME",
              description = "The channel that receives the result; requires --to.")
          @Nullable String channel,
      @Option(
              names = "--account",
              paramLabel = "NAME",
              description = "The account on that channel.")
          @Nullable String account,
      @Option(names = "--to", paramLabel = "CHAT", description = "The chat's id.")
          @Nullable String to,
      @Option(
              names = "--thread",
              paramLabel = "ID",
              description = "The topic or thread in that chat.")
          @Nullable String thread,
      @Mixin CommandOutput output) {
    updateJob(
        "cron.add",
        new JobRequest(
            String.join(" ", words),
            name,
            at,
            every,
            cron,
            timezone,
            mode,
            agent,
            session,
            channel,
            account,
            to,
            thread),
        "Added",
        output);
  }

  @Command(description = "List the jobs.")
  void list(@Mixin CommandOutput output) {
    JsonNode jobs = AdminClient.callOnce(installation, "cron.list", Map.of()).path("jobs");
    output.print(
        jobs,
        () ->
            TableFormatter.format(
                jobs,
                "There are no jobs.",
                "id",
                "schedule",
                "next",
                "mode",
                "destination",
                "name"));
  }

  @Command(description = "Run a job immediately, without changing its schedule.")
  void run(
      @Parameters(paramLabel = "JOB", description = JOB_DESCRIPTION) long id,
      @Mixin CommandOutput output) {
    updateJob("cron.run", Map.of("id", id), "Started", output);
  }

  @Command(description = "Pause a job.")
  void pause(
      @Parameters(paramLabel = "JOB", description = JOB_DESCRIPTION) long id,
      @Mixin CommandOutput output) {
    output.print(
        AdminClient.callOnce(installation, "cron.pause", Map.of("id", id)),
        "Paused job " + id + ".");
  }

  @Command(description = "Resume a paused job.")
  void resume(
      @Parameters(paramLabel = "JOB", description = JOB_DESCRIPTION) long id,
      @Mixin CommandOutput output) {
    updateJob("cron.resume", Map.of("id", id), "Resumed", output);
  }

  @Command(aliases = "rm", description = "Remove a job. An active run is not cancelled.")
  void remove(
      @Parameters(paramLabel = "JOB", description = JOB_DESCRIPTION) long id,
      @Mixin CommandOutput output) {
    JsonNode job = AdminClient.callOnce(installation, "cron.remove", Map.of("id", id));
    output.print(job, "Removed job " + id + ".");
  }

  private void updateJob(String method, Object params, String pastTenseVerb, CommandOutput output) {
    JsonNode job = AdminClient.callOnce(installation, method, params);
    output.print(
        job,
        "%s job %s. Next: %s".formatted(pastTenseVerb, job.path("id"), job.path("next").asText()));
  }
}
