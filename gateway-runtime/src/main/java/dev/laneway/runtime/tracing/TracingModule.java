package dev.laneway.runtime.tracing;

import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.RunObserver;
import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.runtime.config.OtelConfig;
import dev.laneway.runtime.installation.Version;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.support.TlsTrust;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporterBuilder;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SpanLimits;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.util.logging.Logger;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Binds the OpenTelemetry SDK and the observers that create spans. */
public final class TracingModule extends ComponentModule {
  private static final int MAX_QUEUED_SPANS = 8192;
  private static final int MAX_ATTRIBUTE_LENGTH = 16_384;

  /** The SDK logs export failures here. The field prevents the logger's garbage collection. */
  private static final Logger SDK_LOGGER = Logger.getLogger("io.opentelemetry");

  static {
    SDK_LOGGER.setUseParentHandlers(false);
    SDK_LOGGER.addHandler(new SLF4JBridgeHandler());
  }

  @Override
  protected void configure() {
    bindIntoSet(PipelineListener.class, MessageTracer.class);
    addToSet(GatewayComponent.class).to(MessageTracer.class);
  }

  @ProvidesIntoSet
  static RunObserver.Factory provideRunTracers(SpanFactory spans) {
    return message -> new RunTracer(spans, message);
  }

  @Provides
  @Singleton
  static SpanFactory provideSpanFactory(SdkTracerProvider provider, LiveConfig config, Time time) {
    return new SpanFactory(
        provider.get("dev.laneway", Version.get()),
        time,
        config.get().diagnostics().otel().captureContent().enabled());
  }

  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // MessageTracer shuts it down.
  static SdkTracerProvider provideTracerProvider(LiveConfig liveConfig, Time time) {
    OtelConfig config = liveConfig.get().diagnostics().otel();
    return SdkTracerProvider.builder()
        .setResource(
            Resource.getDefault().toBuilder()
                .put("service.name", config.serviceName())
                .put("service.version", Version.get())
                .put("service.instance.id", liveConfig.get().storage().resolveNodeName())
                .build())
        .setIdGenerator(new MessageTraceIds())
        // The decision depends only on the trace id, so all nodes agree on it.
        .setSampler(Sampler.traceIdRatioBased(config.sampleRate()))
        .setSpanLimits(
            SpanLimits.builder().setMaxAttributeValueLength(MAX_ATTRIBUTE_LENGTH).build())
        .addSpanProcessor(
            BatchSpanProcessor.builder(
                    createExporter(config, liveConfig.getSnapshot().loaded().network(), time))
                .setScheduleDelay(config.flushIntervalMs())
                .setMaxQueueSize(MAX_QUEUED_SPANS)
                .build())
        .build();
  }

  private static OtlpHttpSpanExporter createExporter(
      OtelConfig config, NetworkSettings network, Time time) {
    OtlpHttpSpanExporterBuilder exporter =
        OtlpHttpSpanExporter.builder().setEndpoint(config.getTracesUrl().toString());
    config.headers().forEach((name, secret) -> exporter.addHeader(name, secret.value()));
    if (network.findProxy(config.getTracesUrl()).isPresent()) {
      exporter.setComponentLoader(ProxiedOtlpSender.createLoader(network, time));
    } else if (!network.certificates().isEmpty()) {
      TlsTrust trust = TlsTrust.of(network.certificates());
      exporter.setSslContext(trust.context(), trust.trustManager());
    }
    return exporter.build();
  }
}
