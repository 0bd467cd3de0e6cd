package dev.laneway.store;

import dev.laneway.store.api.PreviewTable;
import java.util.List;

record SqlPreviewTable(SqlConnection connection) implements PreviewTable {
  private static final String UPSERT =
      NamedSql.buildInsert(
              "previews", "idempotency_key, channel, account, chat, thread, platform_id")
          + " ON CONFLICT (idempotency_key) DO UPDATE SET platform_id = excluded.platform_id";

  @Override
  public void put(Row row) {
    connection.write(
        UPSERT,
        SqlParameters.of(row.account())
            .setAddress(row.address())
            .set("idempotency_key", row.key())
            .set("platform_id", row.platformId()));
  }

  @Override
  public void remove(String key) {
    connection.write(
        "DELETE FROM previews WHERE idempotency_key = :key", SqlParameters.of("key", key));
  }

  @Override
  public List<Row> listAll() {
    return connection.queryList(
        "SELECT * FROM previews ORDER BY idempotency_key",
        SqlParameters.of(),
        row ->
            new Row(
                row.getString("idempotency_key"),
                row.getAccount(),
                row.getAddress(),
                row.getNullableString("platform_id")));
  }
}
