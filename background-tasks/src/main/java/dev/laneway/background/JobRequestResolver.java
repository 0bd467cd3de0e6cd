package dev.laneway.background;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.schedule.JobRunner;
import dev.laneway.background.schedule.Schedules;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.task.TaskManager;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.Job;
import dev.laneway.store.model.Schedule;
import dev.laneway.store.model.TaskOwner;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Locale;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates an operator's {@link JobRequest} against the configured agents and accounts. */
record JobRequestResolver(
    Supplier<PipelineSettings> pipelineSettings,
    Supplier<BackgroundSettings> settings,
    AccountManager accounts) {
  Job resolveJob(JobRequest request, Instant now) throws RequestRejectedException {
    ZoneId zone = Schedules.parseZone(stripToEmpty(request.timezone()), settings.get().cron());
    Schedule schedule =
        Schedules.parse(
            stripToEmpty(request.at()),
            stripToEmpty(request.every()),
            stripToEmpty(request.cron()),
            zone,
            now);
    Job.Mode mode = JobRunner.parseMode(stripToEmpty(request.mode()));
    SessionKey session = resolveSession(request);
    return new Job(
        TaskManager.createLabel(stripToEmpty(request.name()), request.text()),
        schedule,
        mode,
        request.text(),
        resolveOwner(request, session.toString(), mode),
        session.agentId(),
        false);
  }

  private SessionKey resolveSession(JobRequest request) throws RequestRejectedException {
    PipelineSettings current = pipelineSettings.get();
    String agentId = stripToEmpty(request.agent());
    String name =
        stripToEmpty(request.session()).isEmpty() ? "main" : stripToEmpty(request.session());
    SessionKey key =
        SessionKey.parse(name)
            .orElseGet(
                () -> new SessionKey(agentId.isEmpty() ? current.defaultAgent() : agentId, name));
    if (!current.agents().containsKey(key.agentId())
        || !(agentId.isEmpty() || agentId.equals(key.agentId()))) {
      throw new RequestRejectedException(
          "the agent must be the session's, and one of "
              + new TreeSet<>(current.agents().keySet()));
    }
    return key;
  }

  private TaskOwner resolveOwner(JobRequest request, String sessionKey, Job.Mode mode)
      throws RequestRejectedException {
    String channel = stripToEmpty(request.channel());
    String chat = stripToEmpty(request.to());
    String accountName = stripToEmpty(request.account());
    String thread = stripToEmpty(request.thread());
    if (Stream.of(channel, chat, accountName, thread).allMatch(String::isEmpty)) {
      return TaskOwner.ofOperator(sessionKey);
    }
    if (channel.isEmpty() || chat.isEmpty()) {
      throw new RequestRejectedException("a chat needs both channel and to");
    }
    var account =
        new AccountId(
            channel.toLowerCase(Locale.ROOT), accountName.isEmpty() ? "default" : accountName);
    if (!accounts.canSend(account)) {
      throw new RequestRejectedException(
          "no account " + account + " can send to a chat; for web chat, set only session");
    }
    boolean hasSession = !stripToEmpty(request.session()).isEmpty();
    if (mode == Job.Mode.SESSION && !hasSession) {
      throw new RequestRejectedException(
          "mode session with a chat requires an explicit session, because its content can be sent"
              + " to that chat");
    }
    return TaskOwner.ofOperator(
        hasSession ? sessionKey : "", account, new Address(chat, thread.isEmpty() ? null : thread));
  }

  private static String stripToEmpty(@Nullable String text) {
    return text == null ? "" : text.strip();
  }
}
