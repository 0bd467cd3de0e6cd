package dev.laneway.whatsappweb;

import dev.laneway.support.PhoneNumbers;

/** A WhatsApp address without its device suffix: a phone number, a LID, a group or a broadcast. */
record Jid(String user, String server) {
  private static final String PHONE_SERVER = "s.whatsapp.net";
  private static final String LID_SERVER = "lid";

  /** Parses {@code user[_agent][:device]@server}. Text without a server is a phone number. */
  static Jid parse(String text) {
    int separatorIndex = text.indexOf('@');
    if (separatorIndex < 0) {
      return new Jid(PhoneNumbers.normalizeWhatsAppId(text), PHONE_SERVER);
    }
    String server = text.substring(separatorIndex + 1);
    return new Jid(
        text.substring(0, separatorIndex).replaceFirst("[_:].*", ""),
        switch (server) {
          case "c.us", "hosted" -> PHONE_SERVER;
          case "hosted.lid" -> LID_SERVER;
          default -> server;
        });
  }

  static Jid ofPhoneNumber(String digits) {
    return new Jid(digits, PHONE_SERVER);
  }

  static Jid ofLid(String digits) {
    return new Jid(digits, LID_SERVER);
  }

  boolean isPhoneNumber() {
    return server.equals(PHONE_SERVER) && user.matches("\\d+");
  }

  boolean isLid() {
    return server.equals(LID_SERVER);
  }

  boolean isUser() {
    return isPhoneNumber() || isLid();
  }

  boolean isGroup() {
    return server.equals("g.us");
  }

  /** Returns true for a broadcast list, whose recipients see its messages in a private chat. */
  boolean isBroadcastList() {
    return server.equals("broadcast") && !user.equals("status");
  }

  /** Returns the digits of a phone number, and any other address in full. */
  String toSenderId() {
    return isPhoneNumber() ? user : toString();
  }

  @Override
  public String toString() {
    return user + "@" + server;
  }
}
