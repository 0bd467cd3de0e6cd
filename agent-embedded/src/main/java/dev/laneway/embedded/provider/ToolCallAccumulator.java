package dev.laneway.embedded.provider;

import dev.laneway.embedded.model.ModelJson;
import dev.laneway.plugin.session.ToolCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Joins streamed fragments of tool calls. The index alone does not identify a call: Ollama has used
 * index 0 for every call, and other servers omit it or repeat the id and name.
 */
final class ToolCallAccumulator {
  private final List<PartialCall> calls = new ArrayList<>();
  private final Map<Integer, PartialCall> latestByIndex = new HashMap<>();

  private static final class PartialCall {
    String id = "";
    String name = "";
    final StringBuilder arguments = new StringBuilder();
    final int callIndex;

    PartialCall(int callIndex) {
      this.callIndex = callIndex;
    }
  }

  /** Returns the index of the fragment's call in {@link #toToolCalls}, or -1 if it has none. */
  int addFragment(int index, String id, String name, String arguments) {
    if (id.isEmpty() && name.isEmpty() && arguments.isEmpty()) {
      PartialCall latest = latestByIndex.get(index);
      return latest == null ? -1 : latest.callIndex;
    }
    PartialCall call = latestByIndex.get(index);
    if (call == null || startsNewCall(call, id, name, arguments)) {
      call = new PartialCall(calls.size());
      calls.add(call);
      latestByIndex.put(index, call);
    }
    call.id = call.id.isEmpty() ? id : call.id;
    call.name = call.name.equals(name) ? name : call.name + name;
    call.arguments.append(arguments);
    return call.callIndex;
  }

  private static boolean startsNewCall(PartialCall call, String id, String name, String arguments) {
    if (name.isEmpty() || call.name.isEmpty()) {
      return false;
    }
    return id.isEmpty()
        ? arguments.startsWith("{") && ModelJson.parseObject(call.arguments.toString()).isPresent()
        : !id.equals(call.id);
  }

  List<ToolCall> toToolCalls() {
    return calls.stream()
        .map(call -> new ToolCall(call.id, call.name, call.arguments.toString()))
        .toList();
  }

  int getCallCount() {
    return calls.size();
  }
}
