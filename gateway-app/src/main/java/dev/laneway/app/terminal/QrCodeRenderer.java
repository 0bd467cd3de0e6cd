package dev.laneway.app.terminal;

import io.nayuki.qrcodegen.QrCode;

/** Draws a QR code with block characters, two rows of modules per line. */
public final class QrCodeRenderer {
  private static final int MARGIN_MODULES = 4;

  /** Indexed by 2 for a dark upper module, plus 1 for a dark lower one. */
  private static final String BLOCKS = " ▄▀█";

  private static final String BLACK_ON_WHITE = "\u001b[30;107m";
  private static final String RESET = "\u001b[0m";

  private QrCodeRenderer() {}

  /**
   * Returns the lines of the QR code of {@code content}.
   *
   * @param useColors true to draw black on white, whatever the terminal's theme
   */
  public static String renderQrCode(String content, boolean useColors) {
    QrCode code = QrCode.encodeText(content, QrCode.Ecc.LOW);
    var text = new StringBuilder();
    for (int y = -MARGIN_MODULES; y < code.size + MARGIN_MODULES; y += 2) {
      text.append(useColors ? BLACK_ON_WHITE : "");
      for (int x = -MARGIN_MODULES; x < code.size + MARGIN_MODULES; x++) {
        text.append(
            BLOCKS.charAt((code.getModule(x, y) ? 2 : 0) + (code.getModule(x, y + 1) ? 1 : 0)));
      }
      text.append(useColors ? RESET : "").append('\n');
    }
    return text.toString();
  }
}
