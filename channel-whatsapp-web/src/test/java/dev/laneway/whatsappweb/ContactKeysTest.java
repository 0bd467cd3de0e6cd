package dev.laneway.whatsappweb;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class ContactKeysTest {
  @Test
  void findKeys_contactAndLinkedAccount_returnsOnlyContactKeys() {
    Map<String, String> retainedEntries =
        Map.of(
            "device/credentials", "{\"me\":{\"id\":\"15550100:3@s.whatsapp.net\"}}",
            "device/session/15550100.0", "key",
            "device/session/155501234.0", "key15550123",
            "device/pre-key/15550123", "key",
            "device/sender-key/15550123-1600000000@g.us::999_1::0", "key");
    Map<String, String> erasedEntries =
        Map.of(
            "device/lid-mapping/15550123", "\"777001\"",
            "device/lid-mapping/777001_reverse", "\"15550123\"",
            "device/tctoken/__index",
                "{\"token\":{\"type\":\"Buffer\",\"data\":\"WyI3NzcwMDFAbGlkIl0=\"}}",
            "device/session/15550123.0", "key",
            "device/session/777001_1.2", "key",
            "device/sender-key/120@g.us::777001_1::0", "key",
            "device/sender-key-memory/120@g.us", "{\"777001:2@lid\":true}");
    Map<String, String> entries = new HashMap<>(retainedEntries);
    entries.putAll(erasedEntries);

    assertThat(ContactKeys.findKeys("15550123", entries)).isEqualTo(erasedEntries.keySet());
    assertThat(ContactKeys.findKeys("15550100", entries)).isEmpty();
    assertThat(ContactKeys.findKeys(".*", entries)).isEmpty();
  }
}
