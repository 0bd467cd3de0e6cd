package dev.laneway.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.runtime.installation.Installation;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "tasks", description = "List or cancel the running gateway's background tasks.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TasksCommand implements Runnable {
  private final Installation installation;
  @Mixin CommandOutput defaultOutput;

  TasksCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    list(defaultOutput);
  }

  @Command(
      description =
          "List the unfinished tasks, then the most recently finished. This is the default.")
  void list(@Mixin CommandOutput output) {
    JsonNode tasks = AdminClient.callOnce(installation, "tasks.list", Map.of()).path("tasks");
    output.print(
        tasks,
        () ->
            TableFormatter.format(
                tasks, "There are no tasks.", "id", "kind", "state", "parent", "label", "reason"));
  }

  @Command(description = "Cancel a task, and its descendants.")
  void cancel(
      @Parameters(paramLabel = "TASK", description = "The task id.") long id,
      @Mixin CommandOutput output) {
    output.print(
        AdminClient.callOnce(installation, "tasks.cancel", Map.of("id", id)),
        "Cancelled task " + id + ".");
  }
}
