package dev.laneway.app.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.slack.SlackConfig;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ChannelsSectionBinderTest {
  private ConfigFixture files;

  @BeforeEach
  void createFiles(@TempDir Path directory) {
    files = new ConfigFixture(directory);
  }

  @Test
  void bind_noSection_enablesChannelOnlyFromVariables() {
    assertThat(files.loadAccounts("slack", "{}")).isEmpty();

    files.setVariable("SLACK_BOT_TOKEN", "xoxb-1").setVariable("SLACK_APP_TOKEN", "xapp-1");

    assertThat(files.loadAccounts("slack", "{}"))
        .singleElement()
        .satisfies(
            account -> assertThat(account.accountConfig()).isEqualTo(AccountConfig.DEFAULTS));
    assertThat(files.loadAccounts("slack", "{channels: {slack: {enabled: false}}}")).isEmpty();
  }

  @Test
  void bind_missingToken_failsUnlessDisabled() {
    assertThat(files.loadErrorMessage("{channels: {slack: {}}}"))
        .contains("channels.slack.botToken: is missing; set it, or export SLACK_BOT_TOKEN");
    assertThat(
            files.loadAccounts("slack", "{channels: {slack: {enabled: false, botToken: '${X}'}}}"))
        .isEmpty();
  }

  @Test
  void bind_namedAccount_overridesChannelKeys() {
    var accounts =
        files.loadAccounts(
            "slack",
            """
            {channels: {slack: {
              botToken: 'xoxb-main', appToken: 'xapp-main', dmPolicy: 'allowlist', allowFrom: ['U1'],
              channels: {C1: {requireMention: false}},
              accounts: {
                work: {botToken: 'xoxb-work', appToken: 'xapp-work', allowFrom: ['U2']},
                old: {enabled: false}}}}}
            """);

    assertThat(accounts)
        .extracting(ChannelAccount::getDisplayName)
        .containsExactly("slack", "slack/work");
    var workAccount = accounts.getLast();
    assertThat(workAccount.accountConfig().dmPolicy()).isEqualTo(AccountConfig.DmPolicy.ALLOWLIST);
    assertThat(workAccount.accountConfig().allowFrom()).containsExactly("U2");
    assertThat(workAccount.groups().get("C1").config().requireMention()).isFalse();
    assertThat(((SlackConfig) workAccount.pluginConfig()).botToken().value())
        .isEqualTo("xoxb-work");
  }

  @Test
  void bind_namedAccount_doesNotInheritToken() {
    files.setVariable("SLACK_BOT_TOKEN", "xoxb-1").setVariable("SLACK_APP_TOKEN", "xapp-1");

    assertThat(
            files.loadErrorMessage(
                "{channels: {slack: {botToken: 'xoxb-2', accounts: {work: {}}}}}"))
        .contains("channels.slack.accounts.work.botToken: is missing; set it.");
  }

  @Test
  void bind_idWithZeroFraction_isIntegerId() {
    var accounts =
        files.loadAccounts(
            "telegram", "{channels: {telegram: {botToken: '1:a', allowFrom: [12345.0]}}}");

    assertThat(accounts.getFirst().accountConfig().allowFrom()).containsExactly("12345");
  }

  @Test
  void bind_largeNumericIds_preservesAllDigits() {
    var account =
        files
            .loadAccounts(
                "discord",
                """
                {channels: {discord: {token: 'a.b.c', allowFrom: [1234567890123456789],
                  guilds: {1234567890123456781: {channels: {"7": {users: [9007199254740993]}}}}}}}
                """)
            .getFirst();

    assertThat(account.accountConfig().allowFrom()).containsExactly("1234567890123456789");
    assertThat(account.groups().get("1234567890123456781").children().get("7").users())
        .containsExactly("9007199254740993");
  }
}
