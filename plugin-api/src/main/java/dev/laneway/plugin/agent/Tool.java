package dev.laneway.plugin.agent;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.FileData;
import java.util.List;

/** A function that a model can call. */
public interface Tool {
  /**
   * Returns a tool that every sender's runs may call without an approval.
   *
   * @param parameters the JSON Schema of the arguments object
   */
  static FunctionTool of(
      String name, String description, String parameters, FunctionTool.Handler handler) {
    return new FunctionTool(
        new Spec(name, description, parameters, false), ApprovalPolicy.NEVER, handler);
  }

  Spec getSpec();

  /**
   * Returns when a call needs an owner's approval. The gateway then stores a request, and invokes
   * {@link #call} only after the approval, at most once, even if it restarts in between.
   */
  default ApprovalPolicy getApprovalPolicy() {
    return ApprovalPolicy.NEVER;
  }

  /**
   * Executes the tool. It may block; its thread is interrupted on abort.
   *
   * @param arguments unvalidated JSON text from the model
   */
  Output call(String arguments, AgentRun run) throws InterruptedException;

  /**
   * The tool definition that is sent to the model.
   *
   * @param parameters the JSON Schema of the arguments object
   * @param ownersOnly true if only runs with the owner role may call the tool
   */
  record Spec(String name, String description, String parameters, boolean ownersOnly) {
    public Spec {
      requireNonNull(name, "name must not be null");
      requireNonNull(description, "description must not be null");
      requireNonNull(parameters, "parameters must not be null");
    }
  }

  /**
   * The result that is returned to the model.
   *
   * @param images PNG, JPEG, GIF or WebP images, for a model that accepts them
   */
  record Output(String text, boolean error, List<FileData> images) {
    public Output {
      requireNonNull(text, "text must not be null");

      images = List.copyOf(images);
    }

    public Output(String text, boolean error) {
      this(text, error, List.of());
    }

    public static Output of(String text) {
      return new Output(text, false);
    }

    public static Output failure(String text) {
      return new Output(text, true);
    }
  }
}
