package dev.laneway.runtime.admin;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.laneway.background.BackgroundService;
import dev.laneway.background.JobRequest;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.runtime.admin.AdminMethodRegistrar.NoParams;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Serves {@code cron.*} and {@code tasks.*}, and starts the background schedulers. */
final class BackgroundMethods implements GatewayComponent {
  record IdParams(Long id) {}

  private final AdminMethodRegistrar methods;
  private final BackgroundService background;

  BackgroundMethods(AdminMethodRegistrar methods, BackgroundService background) {
    this.methods = methods;
    this.background = background;
  }

  @Override
  public void registerEndpoints() {
    registerMethod("cron.add", JobRequest.class, background::addJob);
    registerMethod(
        "cron.list",
        NoParams.class,
        _ -> background.listJobs().thenApply(jobs -> Map.of("jobs", jobs)));
    registerMethod("cron.run", IdParams.class, job -> background.runJob(job.id()));
    registerMethod("cron.pause", IdParams.class, job -> background.setJobPaused(job.id(), true));
    registerMethod("cron.resume", IdParams.class, job -> background.setJobPaused(job.id(), false));
    registerMethod("cron.remove", IdParams.class, job -> background.removeJob(job.id()));
    registerMethod(
        "tasks.list",
        NoParams.class,
        _ -> background.listTasks().thenApply(tasks -> Map.of("tasks", tasks)));
    registerMethod("tasks.cancel", IdParams.class, task -> background.cancelTask(task.id()));
  }

  private <P> void registerMethod(
      String name, Class<P> paramsType, Function<P, CompletableFuture<?>> method) {
    methods.registerMethod(
        name,
        paramsType,
        params ->
            method
                .apply(params)
                .exceptionallyCompose(failure -> failedFuture(translateRejection(failure))));
  }

  private static Throwable translateRejection(Throwable failure) {
    return failure.getCause() instanceof RequestRejectedException rejection
        ? AdminMethodRegistrar.createInvalidRequest(
            "Nothing was changed: " + rejection.getReason() + ".")
        : failure;
  }

  @Override
  public void start() {
    background.reschedule();
  }

  @Override
  public void onConfigReloaded() {
    background.reschedule();
  }
}
