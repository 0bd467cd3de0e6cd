package dev.laneway.plugin.config;

/** The configuration record of an extension that has no keys. */
public record EmptyConfig() {}
