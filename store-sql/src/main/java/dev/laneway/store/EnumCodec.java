package dev.laneway.store;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Maps an enum's constants to explicit stored codes, which are independent of their Java names. */
final class EnumCodec<E extends Enum<E>> {
  private final Function<E, String> encoder;
  private final Map<String, E> constantsByCode;

  EnumCodec(Class<E> type, Function<E, String> encoder) {
    this.encoder = encoder;
    this.constantsByCode =
        Stream.of(type.getEnumConstants())
            .collect(Collectors.toUnmodifiableMap(encoder, constant -> constant));
  }

  String encode(E constant) {
    return encoder.apply(constant);
  }

  /** Returns the constant for {@code code}, or throws {@link IllegalArgumentException}. */
  E decode(String code) {
    E constant = constantsByCode.get(code);
    if (constant == null) {
      throw new IllegalArgumentException(
          "Code \"" + code + "\" is not one of " + constantsByCode.keySet());
    }
    return constant;
  }

  /** Returns the constants in declaration order. */
  List<E> listConstants() {
    return constantsByCode.values().stream().sorted().toList();
  }
}
