package dev.laneway.media;

import dev.laneway.media.WorkerProtocol.Response;
import dev.laneway.plugin.FileData;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Converts files in child JVMs, so that a parser that hangs or exhausts its heap fails only its own
 * file. Workers start on demand, are reused, and exit when idle. Thread-safe.
 */
public final class WorkerPool implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(WorkerPool.class);
  private static final int MAX_WORKERS = 2;
  private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(5);

  private record IdleWorker(WorkerProcess worker, int heapMb, Future<?> expiry) {}

  private final Semaphore permits = new Semaphore(MAX_WORKERS, true);
  private final Deque<IdleWorker> idleWorkers = new ArrayDeque<>();
  private final Set<WorkerProcess> workers = ConcurrentHashMap.newKeySet();
  private final ScheduledThreadPoolExecutor scheduler =
      new ScheduledThreadPoolExecutor(1, Thread.ofVirtual().name("media-expiry").factory());

  public WorkerPool() {
    scheduler.setRemoveOnCancelPolicy(true);
  }

  /**
   * Converts {@code file}, after waiting for a free worker.
   *
   * @throws IOException if the worker fails for a reason other than {@code limits}
   */
  public Response convertFile(FileData file, MediaConfig.Parser limits)
      throws IOException, InterruptedException {
    permits.acquire();
    try {
      return convertInWorker(acquireWorker(limits.memoryMb()), file, limits);
    } finally {
      permits.release();
    }
  }

  private Response convertInWorker(WorkerProcess worker, FileData file, MediaConfig.Parser limits)
      throws IOException, InterruptedException {
    try {
      Response response = worker.convertFile(file, limits.timeoutSeconds());
      releaseWorker(worker, limits.memoryMb());
      return response;
    } catch (TimeoutException e) {
      closeWorker(worker);
      return Response.ofUnreadable(
          "parsing it exceeded the timeout of %d s (`tools.media.parser.timeoutSeconds`)"
              .formatted(limits.timeoutSeconds().toSeconds()));
    } catch (InterruptedException e) {
      closeWorker(worker);
      throw e;
    } catch (IOException e) {
      closeWorker(worker);
      String exit = worker.describeExit();
      if (!exit.contains("OutOfMemoryError")) {
        throw new IOException(exit, e);
      }
      log.warn("A media worker exhausted its heap of {} MB", limits.memoryMb());
      return Response.ofUnreadable(
          "parsing it needs more than %d MB of memory (`tools.media.parser.memoryMb`)"
              .formatted(limits.memoryMb()));
    }
  }

  private synchronized WorkerProcess acquireWorker(int heapMb) throws IOException {
    if (scheduler.isShutdown()) {
      throw new IOException("the worker pool is closed");
    }
    for (IdleWorker idle = idleWorkers.pollLast(); idle != null; idle = idleWorkers.pollLast()) {
      idle.expiry().cancel(false);
      if (idle.heapMb() == heapMb) {
        return idle.worker();
      }
      closeWorker(idle.worker());
    }
    WorkerProcess worker = WorkerProcess.start(heapMb);
    workers.add(worker);
    return worker;
  }

  private synchronized void releaseWorker(WorkerProcess worker, int heapMb) {
    if (!scheduler.isShutdown()) {
      idleWorkers.addLast(
          new IdleWorker(
              worker,
              heapMb,
              scheduler.schedule(
                  () -> expireWorker(worker), IDLE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)));
    }
  }

  private synchronized void expireWorker(WorkerProcess worker) {
    if (idleWorkers.removeIf(idle -> idle.worker().equals(worker))) {
      closeWorker(worker);
    }
  }

  private void closeWorker(WorkerProcess worker) {
    if (workers.remove(worker)) {
      worker.close();
    }
  }

  @Override
  public synchronized void close() {
    scheduler.shutdownNow();
    workers.forEach(this::closeWorker);
  }
}
