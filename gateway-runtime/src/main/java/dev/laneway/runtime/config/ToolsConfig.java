package dev.laneway.runtime.config;

import dev.laneway.media.MediaConfig;
import dev.laneway.pipeline.api.settings.ToolPolicy;
import dev.laneway.plugin.config.Setting;

/** The {@code tools} section. */
public record ToolsConfig(
    @Setting(value = "The tool policy.", inline = true) ToolPolicy policy,
    @Setting("Attachment processing.") MediaConfig media) {}
