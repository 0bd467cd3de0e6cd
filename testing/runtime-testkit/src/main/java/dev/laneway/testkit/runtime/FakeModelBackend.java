package dev.laneway.testkit.runtime;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A backend that is a model server with the OpenAI and Anthropic APIs. It requires {@code
 * platform-fakes}.
 */
public final class FakeModelBackend implements AgentBackend {
  private static final long TIMEOUT_SECONDS = 60;

  private final FakeModel model = FakeModel.start();
  private final BlockingQueue<ModelCall> calls = new LinkedBlockingQueue<>();

  public FakeModelBackend() {
    this(_ -> false);
  }

  /**
   * Creates a backend; {@code auxiliaryHandler} returns true for the requests that it answers
   * itself, such as one for a title.
   */
  public FakeModelBackend(Predicate<ModelCall> auxiliaryHandler) {
    BlockingQueue<ModelCall> queue = calls;
    model.allowRepeatedRoles();
    model.setHandler(call -> {
      if (!auxiliaryHandler.test(call)) {
        queue.add(call);
      }
    });
  }

  public String getBaseUrl() {
    return model.getBaseUrl();
  }

  @Override
  public BackendCall awaitNextCall() throws InterruptedException {
    ModelCall call = calls.poll(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    if (call == null) {
      throw new AssertionError(
          "the model received no valid request; violations: " + model.getViolations());
    }
    return new Call(call);
  }

  @Override
  public int getPendingCallCount() {
    return calls.size();
  }

  @Override
  public void close() {
    model.close();
  }

  private record Call(ModelCall call) implements BackendCall {
    @Override
    public String getInput() {
      JsonNode body = call.getBody();
      return streamStrings(body.path(body.has("input") ? "input" : "messages"))
          .collect(Collectors.joining("\n"));
    }

    private static Stream<String> streamStrings(JsonNode json) {
      return json.isTextual()
          ? Stream.of(json.asText())
          : json.valueStream().flatMap(Call::streamStrings);
    }

    @Override
    public void streamText(String text) {
      call.streamText(text);
    }

    @Override
    public void finishAnswer(String text) {
      call.sendAnswer(text);
    }

    @Override
    public void rejectRequest(String detail) {
      call.sendError(400, detail);
    }

    @Override
    public CompletableFuture<?> getCancellation() {
      return call.getCancellation();
    }
  }
}
