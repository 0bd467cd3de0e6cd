package dev.laneway.testkit;

import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** An agent that immediately answers {@code re <message>}, unless a {@link Script} is queued. */
public final class ScriptedAgent implements AgentRuntime {
  /** The agent's behaviour for one run. */
  @FunctionalInterface
  public interface Script {
    /** Returns the answer text for {@code run}. */
    String createAnswer(AgentRun run) throws InterruptedException;
  }

  private final Queue<Script> scripts = new ConcurrentLinkedQueue<>();
  private final List<Entry.User> prompts = new CopyOnWriteArrayList<>();
  private final List<String> receivedTexts = new CopyOnWriteArrayList<>();

  /** Enqueues {@code script}. Each run consumes one script. */
  public void addScript(Script script) {
    scripts.add(script);
  }

  /** Returns the text of each message that has started a run. */
  public List<String> getReceivedTexts() {
    return List.copyOf(receivedTexts);
  }

  /** Returns the first message that started a run and whose text contains {@code text}. */
  public Optional<Entry.User> findPrompt(String text) {
    return prompts.stream().filter(prompt -> prompt.text().contains(text)).findFirst();
  }

  @Override
  public void run(AgentRun run) throws InterruptedException {
    Script script = scripts.poll();
    List<String> texts = run.getPrompt().stream().map(Entry.User::text).toList();
    receivedTexts.addAll(texts);
    prompts.addAll(run.getPrompt());
    run.commitAnswer(
        script == null ? "re " + String.join(" ", texts) : script.createAnswer(run),
        TokenUsage.NONE);
  }
}
