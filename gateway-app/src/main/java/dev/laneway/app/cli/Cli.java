package dev.laneway.app.cli;

import static java.util.Objects.requireNonNull;

import dev.laneway.app.terminal.TerminalSanitizer;
import dev.laneway.config.source.ConfigException;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.installation.Version;
import dev.laneway.store.api.StoreException;
import dev.laneway.support.Scrubber;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root command. A subcommand's constructor takes an {@link Installation} or no parameter. */
@Command(
    name = "laneway",
    description = "A gateway between chat platforms and LLM agents.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "LANEWAY_STATE_DIR is the state directory (~/.laneway), and LANEWAY_CONFIG_PATH",
      "the configuration file (config.json5 in that directory).",
      "",
      "Exit codes: 0 success, 1 failure, 2 usage error, 78 invalid configuration."
    })
public final class Cli {
  /** {@code EX_CONFIG} from sysexits.h. A service manager should not restart after it. */
  public static final int EXIT_INVALID_CONFIG = 78;

  private static final List<Class<?>> COMMANDS =
      List.of(
          InitCommand.class,
          GatewayCommand.class,
          WhyCommand.class,
          RetryCommand.class,
          StatusCommand.class,
          DoctorCommand.class,
          TuiCommand.class,
          SendCommand.class,
          OpenCommand.class,
          InviteCommand.class,
          ChannelsCommand.class,
          PairingCommand.class,
          SessionsCommand.class,
          UsageCommand.class,
          UsersCommand.class,
          OutboxCommand.class,
          BackupCommand.class,
          RestoreCommand.class,
          ConfigCommand.class,
          CronCommand.class,
          TasksCommand.class,
          PluginsCommand.class,
          StorageCommand.class,
          CompletionCommand.class);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Cli() {}

  /** Runs the command that {@code arguments} name, and returns its exit code. */
  public static int execute(Installation installation, String... arguments) {
    if (!List.of(arguments).equals(List.of("gateway"))) {
      return create(installation, arguments).execute(arguments);
    }
    // There is no option to parse, and picocli is a sixth of a restart: the AOT cache rejects its
    // class files.
    try {
      return new GatewayCommand(installation).runGateway(createWriter(System.out));
    } catch (RuntimeException e) {
      return reportFailure(e, createWriter(System.err), installation.getScrubber());
    }
  }

  private static PrintWriter createWriter(PrintStream stream) {
    return new PrintWriter(stream, true, StandardCharsets.UTF_8);
  }

  /** Creates the command-line parser for {@code arguments}. */
  public static CommandLine create(Installation installation, String... arguments) {
    var cli = new CommandLine(new Cli(), new CommandFactory(installation));
    cli.getCommandSpec().version("laneway " + Version.get());
    selectCommands(arguments).forEach(cli::addSubcommand);
    return cli.setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setOut(createWriter(System.out))
        .setErr(createWriter(System.err))
        .setExecutionExceptionHandler((failure, command, _) ->
            reportFailure(failure, command.getErr(), installation.getScrubber()));
  }

  /**
   * Returns only the named subcommand, if any, because picocli's introspection of a command is
   * slow.
   */
  private static List<Class<?>> selectCommands(String... arguments) {
    if (arguments.length > 0 && !arguments[0].equals(CompletionCommand.NAME)) {
      for (Class<?> command : COMMANDS) {
        if (requireNonNull(command.getAnnotation(Command.class)).name().equals(arguments[0])) {
          return List.of(command);
        }
      }
    }
    return COMMANDS;
  }

  private static int reportFailure(Exception failure, PrintWriter err, Scrubber scrubber) {
    var text = new StringWriter();
    Throwable userFacingCause = failure;
    while (userFacingCause != null && !isUserFacing(userFacingCause)) {
      userFacingCause = userFacingCause.getCause();
    }
    if (userFacingCause == null) {
      failure.printStackTrace(new PrintWriter(text));
    } else {
      text.append(userFacingCause.getMessage());
    }
    err.println(TerminalSanitizer.sanitizeText(scrubber.scrub(text.toString().strip())));
    return userFacingCause instanceof ConfigException ? EXIT_INVALID_CONFIG : 1;
  }

  private static boolean isUserFacing(Throwable failure) {
    return failure instanceof ConfigException
        || failure instanceof OperatorException
        || failure instanceof StoreException;
  }

  private record CommandFactory(Installation installation) implements CommandLine.IFactory {
    @Override
    public <K> K create(Class<K> type) throws Exception {
      try {
        var constructor = type.getDeclaredConstructor(Installation.class);
        constructor.setAccessible(true);
        return constructor.newInstance(installation);
      } catch (NoSuchMethodException _) {
        return CommandLine.defaultFactory().create(type);
      }
    }
  }
}
