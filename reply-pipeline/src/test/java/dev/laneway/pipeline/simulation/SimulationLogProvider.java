package dev.laneway.pipeline.simulation;

import dev.laneway.pipeline.intake.ForwardedRequestException;
import java.util.stream.Stream;
import org.slf4j.ILoggerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.NOP_FallbackServiceProvider;

/**
 * An SLF4J provider that reports each logged exception as an invariant violation, because the
 * pipeline catches and logs its own bugs. It discards all other output.
 */
public final class SimulationLogProvider extends NOP_FallbackServiceProvider {
  static final ScopedValue<SimulationContext> CONTEXT = ScopedValue.newInstance();

  @Override
  public ILoggerFactory getLoggerFactory() {
    return _ -> new ExceptionLogger();
  }

  private static final class ExceptionLogger extends LegacyAbstractLogger {
    @Override
    protected void handleNormalizedLoggingCall(
        Level level, Marker marker, String message, Object[] arguments, Throwable cause) {
      Throwable origin = cause instanceof ForwardedRequestException ? cause.getCause() : cause;
      if (cause != null && !(origin instanceof Poison.TaskException) && CONTEXT.isBound()) {
        Object stackFrames = Stream.of(cause.getStackTrace()).limit(8).toList();
        CONTEXT
            .get()
            .checkInvariant(
                false, "transactions fail only on injected faults", message, cause, stackFrames);
      }
    }

    @Override
    protected String getFullyQualifiedCallerName() {
      return ExceptionLogger.class.getName();
    }

    @Override
    public boolean isErrorEnabled() {
      return true;
    }

    @Override
    public boolean isWarnEnabled() {
      return false;
    }

    @Override
    public boolean isInfoEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return false;
    }

    @Override
    public boolean isTraceEnabled() {
      return false;
    }
  }
}
