package dev.laneway.embedded.provider;

import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.text.EnumNames;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a server requires of one model's requests, as its errors have reported. */
record ServerConstraints(
    Api api,
    Set<Workaround> workarounds,
    Set<ReasoningEffort> rejectedEfforts,
    Set<Tool.Spec> rejectedTools) {
  private static final Pattern EFFORT_ERROR =
      Pattern.compile(
          "(?i)effort|thinking.{0,40}(not supported|cannot be disabled)|not support thinking");

  /** OpenAI's current models support tools only in the Responses API. */
  private static final Pattern RESPONSES_API_ERROR = Pattern.compile("/v1/responses|Responses API");

  /** Matches OpenAI's errors, which name the tool, and Anthropic's, which give its index. */
  private static final Pattern TOOL_ERROR =
      Pattern.compile(
          "Invalid schema for function"
              + " '([\\w-]+)'|\\btools[.\\[](\\d{1,4})\\S{0,20}(?:input_schema|parameters|description)");

  static ServerConstraints of(ModelProvider provider) {
    return new ServerConstraints(
        provider.api(), Workaround.listKnown(provider), Set.of(), Set.of());
  }

  boolean requires(Workaround workaround) {
    return workarounds.contains(workaround);
  }

  /**
   * Returns {@code effort} or the nearest level that is not rejected; null for the model's default.
   */
  @Nullable ReasoningEffort resolveEffort(@Nullable ReasoningEffort effort) {
    if (effort == null || !rejectedEfforts.contains(effort)) {
      return effort;
    }
    return resolveEffort(
        switch (effort) {
          case OFF, MINIMAL -> ReasoningEffort.LOW;
          case MAX -> ReasoningEffort.XHIGH;
          case XHIGH -> ReasoningEffort.HIGH;
          case LOW, MEDIUM, HIGH -> null;
        });
  }

  /**
   * Returns the constraints with the one that {@code error} reports about {@code request}, or empty
   * if it reports no new one.
   */
  Optional<ServerConstraints> deriveFromError(ProviderHttpException error, ApiRequest request) {
    if (!error.isInvalidRequest() && error.status != 404) {
      return Optional.empty();
    }
    ModelProvider provider = request.endpoint().provider();
    boolean mayChangeApi = !provider.apiConfigured() && api == provider.api();
    if (mayChangeApi && api == Api.OPENAI_RESPONSES && error.status == 404 && !provider.hosted()) {
      return Optional.of(withApi(Api.OPENAI_COMPLETIONS));
    }
    if (mayChangeApi
        && api == Api.OPENAI_COMPLETIONS
        && RESPONSES_API_ERROR.matcher(error.body).find()) {
      return Optional.of(withApi(Api.OPENAI_RESPONSES));
    }
    for (Workaround workaround : Workaround.values()) {
      if (!requires(workaround) && workaround.matchesError(error.body)) {
        return Optional.of(
            new ServerConstraints(
                api, addElement(workarounds, workaround), rejectedEfforts, rejectedTools));
      }
    }
    ReasoningEffort effort = request.effort();
    if (effort != null && EFFORT_ERROR.matcher(error.body).find()) {
      return Optional.of(
          new ServerConstraints(
              api, workarounds, addElement(rejectedEfforts, effort), rejectedTools));
    }
    return findRejectedTool(error.body, request.tools())
        .map(tool ->
            new ServerConstraints(
                api, workarounds, rejectedEfforts, addElement(rejectedTools, tool)));
  }

  private ServerConstraints withApi(Api newApi) {
    return new ServerConstraints(newApi, workarounds, rejectedEfforts, rejectedTools);
  }

  private static Optional<Tool.Spec> findRejectedTool(
      String errorBody, List<ToolDefinitions.Definition> tools) {
    Matcher matcher = TOOL_ERROR.matcher(errorBody);
    if (!matcher.find()) {
      return Optional.empty();
    }
    Stream<Tool.Spec> specs = tools.stream().map(ToolDefinitions.Definition::spec);
    return (matcher.group(1) == null
            ? specs.skip(Integer.parseInt(matcher.group(2)))
            : specs.filter(spec -> spec.name().equals(matcher.group(1))))
        .findFirst();
  }

  private static <T> Set<T> addElement(Set<T> elements, T element) {
    return Stream.concat(elements.stream(), Stream.of(element))
        .collect(Collectors.toUnmodifiableSet());
  }

  @Override
  public String toString() {
    return "api %s, workarounds %s, rejected efforts %s, rejected tools %s"
        .formatted(
            EnumNames.format(api),
            workarounds,
            rejectedEfforts,
            rejectedTools.stream().map(Tool.Spec::name).toList());
  }
}
