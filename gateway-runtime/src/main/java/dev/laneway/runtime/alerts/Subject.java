package dev.laneway.runtime.alerts;

import dev.laneway.plugin.text.EnumNames;
import dev.laneway.store.model.AccountId;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A channel account or a model provider whose failure is reported.
 *
 * @param name the account or the model
 */
record Subject(Kind kind, String name) {
  enum Kind {
    CHANNEL,
    PROVIDER
  }

  static Subject ofAccount(AccountId account) {
    return new Subject(Kind.CHANNEL, account.toString());
  }

  static Subject ofProvider(String model) {
    return new Subject(Kind.PROVIDER, model);
  }

  /** Parses the result of {@link #toKey}. */
  static Optional<Subject> parseKey(String key) {
    return Stream.of(Kind.values())
        .map(kind -> new Subject(kind, key.substring(key.indexOf(' ') + 1)))
        .filter(subject -> subject.toKey().equals(key))
        .findFirst();
  }

  String toKey() {
    return EnumNames.format(kind) + " " + name;
  }

  String toMarkdown() {
    return "the " + EnumNames.format(kind) + " `" + name + "`";
  }
}
