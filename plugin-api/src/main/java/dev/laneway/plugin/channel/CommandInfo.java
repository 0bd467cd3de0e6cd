package dev.laneway.plugin.channel;

/**
 * Describes a chat command.
 *
 * @param name the name without the leading slash
 * @param arguments a usage hint such as {@code <text>}; empty if the command has no arguments
 */
public record CommandInfo(String name, String arguments, String description) {}
