package dev.laneway.store.model;

/** A message that passed admission and has a session key, but is not stored yet. */
public record AdmittedMessage(String sessionKey, MessageSource source, MessageContent content) {}
