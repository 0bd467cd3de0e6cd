package dev.laneway.support;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Normalizes phone numbers from the configuration. */
public final class PhoneNumbers {
  private static final Pattern FORMATTED_NUMBER = Pattern.compile("\\+[\\d\\h\\p{Cf}\\p{Pd}().]+");
  private static final Pattern E164_NUMBER = Pattern.compile("\\+[1-9]\\d{2,14}");
  private static final Pattern WHATSAPP_NUMBER =
      Pattern.compile("([+(]*\\d[\\d\\h().-]*)(?:@s\\.whatsapp\\.net)?");

  private PhoneNumbers() {}

  /**
   * Strips surrounding whitespace and Unicode format characters from {@code input}. If it is a
   * number that starts with {@code +}, also removes spaces, dashes, dots and parentheses.
   */
  public static String compact(String input) {
    String text = input.replaceAll("\\p{Cf}", "").strip();
    return FORMATTED_NUMBER.matcher(text).matches() ? text.replaceAll("[^+\\d]", "") : text;
  }

  /**
   * Reduces a phone number or its WhatsApp JID to its digits. Any other id is returned as it is.
   */
  public static String normalizeWhatsAppId(String rawId) {
    String id = compact(rawId.strip().replaceFirst("(?i)^whatsapp(web)?:", ""));
    Matcher numberMatcher = WHATSAPP_NUMBER.matcher(id);
    return numberMatcher.matches() ? numberMatcher.group(1).replaceAll("\\D", "") : id;
  }

  /** Returns true if {@code number} is in E.164 format, such as {@code +15551234567}. */
  public static boolean isInternational(String number) {
    return E164_NUMBER.matcher(number).matches();
  }
}
