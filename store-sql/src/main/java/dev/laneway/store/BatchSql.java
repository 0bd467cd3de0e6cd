package dev.laneway.store;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The PostgreSQL statement that executes another one for any number of parameter sets, which it
 * receives as a JSON array. Its text is independent of their number, so it is prepared only once.
 *
 * @param sql has the single parameter that {@link #bindRows} sets
 */
record BatchSql(String sql, List<String> parameterNames) {
  /** The placeholder for the table of parameter sets. */
  static final String SOURCE = "{batch}";

  /** The column of {@link #SOURCE} with the position of a parameter set, from 1. */
  static final String ROW_NUMBER = "batch_row";

  private static final String COLUMN_PREFIX = "batch_";
  private static final JsonFactory JSON = new JsonFactory();

  /** Returns the template that runs {@code query} for each parameter set, in order. */
  static String toQueryTemplate(String query) {
    // OFFSET keeps the planner from turning the subquery into a join.
    return "SELECT result.*, %s FROM %s, LATERAL (SELECT * FROM (%s) AS query OFFSET 0) AS result"
        .formatted(ROW_NUMBER, SOURCE, query);
  }

  /**
   * Asks the server for the parameter types of {@code single}, which takes one round trip.
   *
   * @param template contains {@link #SOURCE} and the parameters of {@code single}
   */
  static BatchSql create(Connection connection, NamedSql single, String template)
      throws SQLException {
    Map<String, String> typesByName = new LinkedHashMap<>();
    try (PreparedStatement statement = connection.prepareStatement(single.getJdbcSql())) {
      ParameterMetaData metadata = statement.getParameterMetaData();
      int index = 0;
      for (String name : single.getParameterNames()) {
        typesByName.putIfAbsent(name, metadata.getParameterTypeName(++index));
      }
    }
    List<String> names = List.copyOf(typesByName.keySet());
    // The range is always true. It lowers the planner's estimate to one row, so that the plan uses
    // the same index as the statement for one row, even if it is cached while the table is small.
    String source =
        """
        (SELECT * FROM ROWS FROM (json_to_recordset(CAST(:rows AS json)) AS (%s))
         WITH ORDINALITY AS input (%s, %3$s) WHERE %3$s BETWEEN 1 AND 2147483647) AS batch\
        """
            .formatted(
                names.stream()
                    .map(name -> '"' + name + "\" " + typesByName.get(name))
                    .collect(joining(", ")),
                names.stream().map(name -> COLUMN_PREFIX + name).collect(joining(", ")),
                ROW_NUMBER);
    return new BatchSql(
        NamedSql.replaceParameters(template, COLUMN_PREFIX + "$1").replace(SOURCE, source), names);
  }

  SqlParameters bindRows(List<SqlParameters> rows) {
    var json = new StringWriter();
    try (JsonGenerator generator = JSON.createGenerator(json)) {
      generator.writeStartArray();
      for (SqlParameters row : rows) {
        generator.writeStartObject();
        for (String name : parameterNames) {
          switch (row.get(name)) {
            case null -> {}
            case Long number -> generator.writeNumberField(name, number);
            case String text -> generator.writeStringField(name, text);
            default -> throw new IllegalArgumentException(name + " must be a number or a text");
          }
        }
        generator.writeEndObject();
      }
      generator.writeEndArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return SqlParameters.of().setEncoded("rows", json.toString());
  }
}
