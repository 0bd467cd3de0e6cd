package dev.laneway.app.cli;

import dev.laneway.runtime.installation.OperatorException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;

/** Reads a message from standard input. */
final class StandardInput {
  private static final int MAX_INPUT_MB = 2;

  private StandardInput() {}

  /** Returns the stripped UTF-8 text, without a byte order mark and with LF line ends. */
  static String readText() {
    try {
      byte[] bytes = System.in.readNBytes((MAX_INPUT_MB << 20) + 1);
      if (bytes.length > MAX_INPUT_MB << 20) {
        throw new OperatorException(
            "Standard input is larger than " + MAX_INPUT_MB + " MB. Nothing was sent.");
      }
      return StandardCharsets.UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes))
          .toString()
          .replaceFirst("^\uFEFF", "")
          .replace("\r\n", "\n")
          .strip();
    } catch (CharacterCodingException e) {
      throw new OperatorException("Standard input is not UTF-8 text. Nothing was sent.", e);
    } catch (IOException e) {
      throw new OperatorException("Standard input cannot be read: " + e.getMessage(), e);
    }
  }
}
