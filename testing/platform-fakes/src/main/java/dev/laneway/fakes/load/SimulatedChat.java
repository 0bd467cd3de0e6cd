package dev.laneway.fakes.load;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A chat or thread on a fake platform.
 *
 * @param messageSender posts a user message
 * @param visibleReplies returns the bot's messages that are currently visible
 */
record SimulatedChat(
    String name, Consumer<String> messageSender, Supplier<List<String>> visibleReplies) {}
