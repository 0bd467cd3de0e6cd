package dev.laneway.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class PostgresUrlTest {
  @ParameterizedTest
  @CsvSource({
    "postgresql://ann:p%40s+s@db_1:6543/app?sslmode=require, db_1:6543/app, ann, p@s+s",
    "' postgres://ann:p@ss@db/app ', db/app, ann, p@ss",
    "jdbc:postgresql://[::1]/app?user=ann&password=pass, [::1]/app, ann, pass",
    "postgresql://ann@db, db/, ann,",
    "postgresql:///?host=::1&port=6543&dbname=a%20b&user=ann, [::1]:6543/a+b, ann,",
    "postgresql://ann@db:6543/app?host=other, other:6543/app, ann,",
    "'postgresql://ann@one:1,two/app', 'one:1,two/app', ann,"
  })
  void parse_validUrl_extractsAddressAndCredentials(
      String text, String address, String user, String password) {
    PostgresUrl url = PostgresUrl.parse(text);
    assertThat(url).hasToString("postgresql://" + address);
    assertThat(url.options().get("user")).isEqualTo(user);
    assertThat(url.options().get("password")).isEqualTo(password);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql://ann:hunter2@db/app",
        "postgresql://ann:hunter2/x@db/app",
        "postgresql://ann:hunter2%@db/app"
      })
  void parse_invalidUrl_omitsPasswordFromError(String text) {
    assertThatThrownBy(() -> PostgresUrl.parse(text))
        .hasMessageContaining("storage.url")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource({
    "db/app?connect_timeout=30, connectTimeout, 30",
    "db/app?channel_binding=require, channelBinding, require",
    "db/app?keepalives=0, tcpKeepAlive, false",
    "db/app?load_balance_hosts=random, loadBalanceHosts, true",
    "db/app?prepareThreshold=0, prepareThreshold, 0",
    "db/app?sslrootcert=system, sslmode, verify-full",
    "db/app?ssl=true&sslrootcert=ca.crt, sslmode,",
    "db/app?keepalives_idle=5, keepalives_idle,",
    "'one,two/app', targetServerType, primary"
  })
  void parse_libpqParameter_setsDriverProperty(String address, String property, String expected) {
    assertThat(PostgresUrl.parse("postgresql://" + address).options().get(property))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "@/app?host=/run/postgresql, host",
    "%2Frun%2Fpostgresql/app, host",
    "db/app?sslcrl=list.crl, sslcrl",
    "db/app?sslmdoe=require, sslmdoe",
    "db/app?sslmode=required, sslmode",
    "db/app?connect_timeout=5s, connect_timeout",
    "db/app?target_session_attrs=standby, target_session_attrs",
    "db/app?sslmode=prefer&sslrootcert=ca.crt, sslrootcert",
    "db/app?sslmode=require&sslrootcert=system, sslrootcert"
  })
  void parse_unsupportedParameter_namesIt(String address, String parameter) {
    assertThatThrownBy(() -> PostgresUrl.parse("postgresql://" + address))
        .hasMessageContaining("parameter " + parameter + " cannot be honoured");
  }
}
