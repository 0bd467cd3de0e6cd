package dev.laneway.pipeline.run;

import dev.laneway.plugin.Registration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notifies a run's thread of pending steers and of an abort. Thread-safe. */
final class RunNotifications {
  private static final Logger log = LoggerFactory.getLogger(RunNotifications.class);

  private final List<Runnable> steerListeners = new ArrayList<>(0);
  private final List<Runnable> abortListeners = new ArrayList<>(2);
  private boolean steersPending;
  private boolean aborted;

  synchronized boolean hasPendingSteers() {
    return steersPending;
  }

  synchronized void clearPendingSteers() {
    steersPending = false;
  }

  void notifySteers() {
    List<Runnable> listeners;
    synchronized (this) {
      steersPending = true;
      listeners = List.copyOf(steerListeners);
    }
    listeners.forEach(RunNotifications::invokeListener);
  }

  void onSteer(Runnable listener) {
    synchronized (this) {
      steerListeners.add(listener);
      if (!steersPending) {
        return;
      }
    }
    listener.run();
  }

  synchronized boolean isAborted() {
    return aborted;
  }

  void abort() {
    List<Runnable> listeners;
    synchronized (this) {
      aborted = true;
      listeners = List.copyOf(abortListeners);
      abortListeners.clear();
    }
    // In reverse order, so that the model connection closes before its thread is interrupted.
    listeners.reversed().forEach(RunNotifications::invokeListener);
  }

  Registration onAbort(Runnable listener) {
    synchronized (this) {
      if (!aborted) {
        abortListeners.add(listener);
        return () -> removeAbortListener(listener);
      }
    }
    listener.run();
    return () -> {};
  }

  private synchronized void removeAbortListener(Runnable listener) {
    abortListeners.remove(listener);
  }

  private static void invokeListener(Runnable listener) {
    try {
      listener.run();
    } catch (RuntimeException e) {
      log.error("A steer or abort listener threw an exception", e);
    }
  }
}
