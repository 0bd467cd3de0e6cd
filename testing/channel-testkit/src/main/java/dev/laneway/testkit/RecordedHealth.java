package dev.laneway.testkit;

import dev.laneway.plugin.channel.Health;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Records a channel's health reports. */
public final class RecordedHealth implements Health {
  /** The arguments of one {@link #failing} call. */
  public record Problem(String problem, String fix) {}

  private final List<Problem> problems = new CopyOnWriteArrayList<>();
  private volatile boolean alive;

  @Override
  public void alive() {
    alive = true;
  }

  @Override
  public void failing(String problem, String remediation) {
    alive = false;
    problems.add(new Problem(problem, remediation));
  }

  /** Returns true if the latest report was {@link #alive}. */
  public boolean isAlive() {
    return alive;
  }

  public List<Problem> problems() {
    return List.copyOf(problems);
  }
}
