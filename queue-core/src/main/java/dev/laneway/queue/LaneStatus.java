package dev.laneway.queue;

import java.util.List;

/**
 * A snapshot of a lane.
 *
 * @param running the sessions that hold a permit, sorted by key
 * @param waiting the sessions that wait for a permit, in queue order
 */
public record LaneStatus(String name, int cap, List<String> running, List<String> waiting) {}
