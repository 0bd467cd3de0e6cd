package dev.laneway.plugin.agent;

/** How much a model reasons before it answers, in ascending order. */
public enum ReasoningEffort {
  OFF,
  MINIMAL,
  LOW,
  MEDIUM,
  HIGH,
  XHIGH,
  MAX
}
