package dev.laneway.external;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.external.AgentProcessPool.PooledProcess;
import dev.laneway.external.ExternalAgentConfig.Audience;
import dev.laneway.external.ExternalAgentConfig.Tools;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.session.Entry;
import dev.laneway.support.PrivateFiles;
import dev.laneway.support.agent.TurnInput;
import dev.laneway.support.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Executes each run in a process that has the session's agent thread open, with the tool access of
 * the sender's role.
 */
final class ExternalRuntime implements AgentRuntime {
  private static final String CONTEXT_LOST_NOTICE =
      "The agent could not reopen this conversation, so it starts without its earlier messages.";
  private static final String TOOLS_DISABLED_NOTICE =
      "A restart cut this run off, and the outcome of anything that the agent had begun is unknown."
          + " It answers without tools, so that nothing is done twice. Write again to go on.";
  private static final String RESUMED_PREFACE =
      "[A restart cut off your work on the following. Whatever you had begun may or may not have"
          + " taken effect. You have no tools in this turn: answer from what you know.]";

  private static final TurnInput CONTINUATION =
      new TurnInput(
          "[The model provider was unavailable. Continue with the last request.]", List.of());
  private static final TurnInput APPROVAL_CONTINUATION =
      new TurnInput(
          "[A restart interrupted your last action while it waited for approval. It was neither"
              + " executed nor denied. Request exactly the same action again, and continue.]",
          List.of());
  private static final int MAX_ABORTED_RUNS = 10_000;

  private final ExternalAgentConfig config;
  private final String providerName;

  /**
   * The runs that were aborted before any model output, by session. The watchdog suspends such a
   * run, which can then no longer save its state. Without an entry, it is resumed as after a crash.
   */
  private final SequencedMap<String, Suspension> abortedRuns = new LinkedHashMap<>();

  private final AgentDirectories directories;
  private final AgentLauncher launcher;
  private final Time time;
  private final AgentProcessPool processPool;

  /**
   * Prefixes the stored thread id, so that a thread of another agent type is ignored after a
   * configuration change.
   */
  private final String statePrefix;

  private boolean prepared;

  /** A new process; {@code resumed} is true if it reopened the saved thread. */
  private record StartedProcess(PooledProcess process, boolean resumed) {}

  ExternalRuntime(
      ExternalAgentConfig config, AgentDirectories directories, AgentLauncher launcher, Time time) {
    this.config = config;
    this.directories = directories;
    this.launcher = launcher;
    this.time = time;
    this.processPool = new AgentProcessPool(config, time);
    this.statePrefix =
        switch (config.type()) {
          case CODEX -> "codex:";
          case PI -> "pi:";
          case ACP -> "acp:";
        };
    this.providerName = statePrefix.replace(':', '/') + directories.getAgentId();
  }

  @Override
  public boolean supportsSteering() {
    return launcher.supportsSteering();
  }

  @Override
  public boolean needsDebouncedSteering() {
    return launcher.needsDebouncedSteering();
  }

  @Override
  public void run(AgentRun run) throws AgentException, InterruptedException {
    Suspension previous = findSuspension(run);
    Tools tools = resolveToolAccess(run, previous.afterCrash());
    ProviderCall permit = run.tryBeginProviderCall(providerName).orElse(null);
    if (permit == null) {
      SavedState.saveSuspension(run, previous);
      throw ProviderMonitor.createUnavailableException(
          "the circuit breaker of " + providerName + " is open");
    }
    try (permit) {
      PooledProcess process = processPool.acquireSession(run.getSessionKey());
      try {

        boolean hasHistory = true;
        if (process == null || !isReusable(process, run, tools)) {
          if (process != null) {
            process.client().getConnection().close();
            process = null;
          }
          StartedProcess started = startProcess(run, tools);
          process = started.process();
          hasHistory = started.resumed();
        }
        Suspension sent =
            hasHistory ? previous : new Suspension(List.of(), false, previous.afterCrash(), false);
        executeTurns(run, process.client(), new ProviderMonitor(permit), sent);
      } finally {
        processPool.releaseSession(run.getSessionKey(), process);
      }
    }
  }

  /** Returns what earlier attempts of {@code run} have added to the thread. */
  private Suspension findSuspension(AgentRun run) {
    Suspension aborted;
    synchronized (abortedRuns) {
      aborted = abortedRuns.remove(run.getSessionKey());
    }
    // The thread id is saved before the first turn, so a run without one had no side effects.
    SavedState state = run.isResumed() ? SavedState.load(run).orElse(null) : null;
    return state == null
        ? Suspension.EMPTY
        : requireNonNullElse(
            state.suspension(), requireNonNullElse(aborted, Suspension.AFTER_CRASH));
  }

  private void executeTurns(
      AgentRun run, AgentProtocolClient client, ProviderMonitor provider, Suspension previous)
      throws AgentException, InterruptedException {
    List<Entry.User> messages = previous.listUnsentMessages(run.getPrompt());
    TurnInput input = createInput(run, messages, previous);
    // From here on tools may run, so a crash must not be mistaken for a suspension.
    SavedState.saveSuspension(run, null);
    var driver =
        new ExternalRunDriver(
            run,
            client,
            provider,
            time,
            config.silenceTimeout(),
            previous.withTurn(messages, false));
    try {
      driver.executeRun(input);
    } catch (ProviderUnavailableException e) {
      SavedState.saveSuspension(run, driver.createSuspension());
      throw e;
    } catch (InterruptedException e) {
      if (!provider.hasReceivedOutput() && driver.hasStartedTurn()) {
        recordAbortedRun(run, driver.createSuspension());
      }
      throw e;
    }
  }

  private TurnInput createInput(AgentRun run, List<Entry.User> messages, Suspension previous)
      throws InterruptedException {
    if (messages.isEmpty() && previous.awaitingApproval()) {
      return APPROVAL_CONTINUATION;
    }
    if (messages.isEmpty()) {
      return launcher.acceptsEmptyInput() && !previous.interrupted()
          ? TurnInput.EMPTY
          : CONTINUATION;
    }
    TurnInput input = TurnInput.of(messages, run).withRunContext(run);
    if (!previous.equals(Suspension.AFTER_CRASH)) {
      return input;
    }
    if (areToolsAllowed(run) && config.tools() != Tools.NONE) {
      run.sendNotice(TOOLS_DISABLED_NOTICE);
    }
    return input.withPreface(RESUMED_PREFACE);
  }

  private void recordAbortedRun(AgentRun run, Suspension suspension) {
    synchronized (abortedRuns) {
      abortedRuns.put(run.getSessionKey(), suspension);
      if (abortedRuns.size() > MAX_ABORTED_RUNS) {
        abortedRuns.pollFirstEntry();
      }
    }
  }

  private boolean areToolsAllowed(AgentRun run) {
    return run.getRequester().owner() || config.toolsFor() == Audience.EVERYONE;
  }

  private Tools resolveToolAccess(AgentRun run, boolean resumedAfterCrash) throws AgentException {
    boolean toolsAllowed = areToolsAllowed(run);
    if (!toolsAllowed && !launcher.canDisableTools()) {
      throw new AgentException(
          "this agent answers only its owners",
          "an ACP agent's tools cannot be disabled; add the sender to commands.ownerAllowFrom, or"
              + " set toolsFor to \"everyone\"");
    }
    if (resumedAfterCrash && !launcher.canDisableTools()) {
      throw new AgentException(
          "a restart interrupted the run, and the outcome of the agent's actions is unknown",
          "the message was not sent again, since this ACP agent might repeat a tool");
    }

    return toolsAllowed && !resumedAfterCrash ? config.tools() : Tools.NONE;
  }

  private boolean isReusable(PooledProcess process, AgentRun run, Tools tools) {
    return process.client().getConnection().isAlive()
        && process.tools() == tools
        && process.threadId().equals(getSavedThreadId(run));
  }

  private @Nullable String getSavedThreadId(AgentRun run) {
    return SavedState.load(run)
        .map(SavedState::thread)
        .filter(state -> state.startsWith(statePrefix))
        .map(state -> state.substring(statePrefix.length()))
        .orElse(null);
  }

  private StartedProcess startProcess(AgentRun run, Tools tools)
      throws AgentException, InterruptedException {
    run.reportProgress(new RunActivity.Status());
    AgentProcessConnection pendingConnection = null;
    try {
      ensurePrepared();
      AgentProtocolClient client =
          launcher.startProcess(
              new AgentLauncher.LaunchOptions(
                  directories.resolveWorkspace(run.getSessionKey()), tools, getSavedThreadId(run)));
      pendingConnection = client.getConnection();
      processPool.addConnection(pendingConnection);
      AgentProtocolClient.OpenedThread openedThread = client.openThread();
      if (!openedThread.resumed()) {
        if (run.loadState().isPresent()) {
          run.sendNotice(CONTEXT_LOST_NOTICE);
        }
        run.saveState(statePrefix + openedThread.threadId());
      }
      pendingConnection = null;
      return new StartedProcess(
          new PooledProcess(client, tools, openedThread.threadId()), openedThread.resumed());
    } catch (IOException e) {
      throw new AgentException("the agent's process could not start", String.valueOf(e), e);
    } finally {
      if (pendingConnection != null) {
        pendingConnection.close();
      }
    }
  }

  private synchronized void ensurePrepared() throws IOException {
    if (!prepared) {
      PrivateFiles.createDirectory(directories.getHomeDirectory());
      launcher.writeConfigFiles();
      prepared = true;
    }
  }

  @Override
  public List<Finding> diagnose() {
    Command command =
        directories.createCommand(directories.getHomeDirectory(), List.of(), Map.of());
    List<Finding> findings = new ArrayList<>();
    findings.add(
        command
            .locate()
            .map(file -> Finding.ok("The agent's executable is " + file))
            .orElseGet(() ->
                Finding.error(
                    command + " is not installed, or not executable",
                    "Install it, or give its full path in the agent's command.")));
    if (config.workspace() != null && !Files.isDirectory(config.workspace())) {
      findings.add(
          Finding.error(
              "The workspace " + config.workspace() + " is not a directory", "Create it."));
    }
    if (config.toolsFor() == Audience.EVERYONE
        && (config.tools() != Tools.NONE || !launcher.canDisableTools())) {
      findings.add(
          Finding.warning(
              "Any sender who can message " + command + " can have it read this account's files",
              "Set toolsFor to \"owners\", or run the agent in a container."));
    }
    return findings;
  }

  @Override
  public void releaseIdleSessions() {
    processPool.closeIdleProcesses();
  }

  @Override
  public void close() {
    processPool.close();
  }
}
