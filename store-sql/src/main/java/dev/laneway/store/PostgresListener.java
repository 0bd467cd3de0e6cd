package dev.laneway.store;

import dev.laneway.store.api.ClusterNotification;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives other nodes' notifications on a dedicated connection, and reconnects until it is closed.
 */
final class PostgresListener implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(PostgresListener.class);
  private static final int POLL_TIMEOUT_MILLIS = 5000;
  private static final Duration RECONNECT_DELAY = Duration.ofMillis(250);

  private final PostgresDatabase database;
  private final Consumer<List<ClusterNotification>> listener;
  private final Runnable onListening;
  private final Thread thread = Thread.ofVirtual().name("postgres-listener").unstarted(this::run);

  PostgresListener(
      PostgresDatabase database,
      Consumer<List<ClusterNotification>> listener,
      Runnable onListening) {
    this.database = database;
    this.listener = listener;
    this.onListening = onListening;
  }

  void start() {
    thread.start();
  }

  private void run() {
    try {
      while (true) {
        try (Connection connection = database.connect(Database.Access.READ)) {
          listen(connection);
        } catch (SQLException e) {
          log.debug("The PostgreSQL LISTEN connection failed: {}", e.getMessage());
        } catch (RuntimeException e) {
          log.warn("Failed to process a cluster notification", e);
        }
        Thread.sleep(RECONNECT_DELAY);
      }
    } catch (InterruptedException _) {
      log.debug("The PostgreSQL listener stopped");
    }
  }

  private void listen(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("LISTEN \"" + database.getSchema() + "\"");
      onListening.run();
      // One transaction's notifications arrive together and in order.
      StringBuilder json = new StringBuilder();
      while (!Thread.currentThread().isInterrupted()) {
        PGNotification[] notifications =
            connection.unwrap(PGConnection.class).getNotifications(POLL_TIMEOUT_MILLIS);
        if (notifications.length == 0) {
          statement.execute("SELECT 1");
        }
        for (PGNotification notification : notifications) {
          String[] parts = notification.getParameter().split(" ", 3);
          if (parts.length == 3 && !parts[0].equals(database.getProcessId())) {
            json.append(parts[2]);
            if (parts[1].equals("0")) {
              listener.accept(NotificationCodec.decode(json.toString()));
              json = new StringBuilder();
            }
          }
        }
      }
    }
  }

  /** Interrupting a virtual thread closes the socket that it is blocked on. */
  @Override
  public void close() {
    thread.interrupt();
  }
}
