-- Rebuilds token_usage with a wider primary key, which SQLite cannot alter in place
CREATE TABLE daily_usage (
  -- Such as 2027-01-31
  utc_date {key} NOT NULL,
  sender_id {key} NOT NULL,
  -- These four are empty in rows that an earlier format recorded
  channel {key} NOT NULL,
  chat {key} NOT NULL,
  agent_id {key} NOT NULL,
  model {key} NOT NULL,
  -- Each node counts in its own rows, so that none waits for another
  node {key} NOT NULL,
  input_tokens BIGINT NOT NULL,
  output_tokens BIGINT NOT NULL,
  cache_read_tokens BIGINT NOT NULL,
  cache_write_tokens BIGINT NOT NULL,
  reasoning_tokens BIGINT NOT NULL,
  -- In this order, a report by day and sender needs no sort
  PRIMARY KEY (utc_date, sender_id, model, channel, chat, agent_id, node)
) {clustered};
INSERT INTO daily_usage
  SELECT utc_date, sender_id, '', '', '', '', node, input_tokens, output_tokens,
    cache_read_tokens, cache_write_tokens, reasoning_tokens
  FROM token_usage;
DROP TABLE token_usage;
CREATE INDEX daily_usage_by_sender ON daily_usage (sender_id, utc_date);

-- A rollup of daily_usage by month
CREATE TABLE monthly_usage (
  -- Such as 2027-01
  utc_month {key} NOT NULL,
  sender_id {key} NOT NULL,
  channel {key} NOT NULL,
  chat {key} NOT NULL,
  agent_id {key} NOT NULL,
  model {key} NOT NULL,
  node {key} NOT NULL,
  input_tokens BIGINT NOT NULL,
  output_tokens BIGINT NOT NULL,
  cache_read_tokens BIGINT NOT NULL,
  cache_write_tokens BIGINT NOT NULL,
  reasoning_tokens BIGINT NOT NULL,
  PRIMARY KEY (utc_month, sender_id, channel, chat, agent_id, model, node)
) {clustered};
INSERT INTO monthly_usage
  SELECT SUBSTR(utc_date, 1, 7), sender_id, '', '', '', '', node, SUM(input_tokens), SUM(output_tokens),
    SUM(cache_read_tokens), SUM(cache_write_tokens), SUM(reasoning_tokens)
  FROM daily_usage GROUP BY SUBSTR(utc_date, 1, 7), sender_id, node;

-- A rollup of daily_usage over all senders and chats. An erasure subtracts in its own node's rows,
-- so only the sum over all nodes is meaningful
CREATE TABLE daily_usage_totals (
  utc_date {key} NOT NULL,
  channel {key} NOT NULL,
  agent_id {key} NOT NULL,
  model {key} NOT NULL,
  node {key} NOT NULL,
  input_tokens BIGINT NOT NULL,
  output_tokens BIGINT NOT NULL,
  cache_read_tokens BIGINT NOT NULL,
  cache_write_tokens BIGINT NOT NULL,
  reasoning_tokens BIGINT NOT NULL,
  PRIMARY KEY (utc_date, channel, agent_id, model, node)
) {clustered};
INSERT INTO daily_usage_totals
  SELECT utc_date, '', '', '', node, SUM(input_tokens), SUM(output_tokens),
    SUM(cache_read_tokens), SUM(cache_write_tokens), SUM(reasoning_tokens)
  FROM daily_usage GROUP BY utc_date, node;

-- The rows whose text has changed since it was indexed. Triggers insert here, and SqlTextIndex deletes
CREATE TABLE search_queue (
  id {serial},
  -- Null for a history entry or a title
  message_id BIGINT,
  session_key {key},
  -- 0 for the session's title
  entry_index BIGINT
);

-- Numbers the indexed history entries and titles in chronological order
CREATE TABLE search_entries (
  id {serial},
  session_key {key} NOT NULL,
  entry_index BIGINT NOT NULL,
  UNIQUE (session_key, entry_index)
);

INSERT INTO search_queue (message_id) SELECT id FROM messages ORDER BY id;
INSERT INTO search_queue (session_key, entry_index)
  SELECT session_key, entry_index FROM (
    SELECT session_key, entry_index, created_at FROM history
      WHERE kind IN ('user', 'assistant', 'unfinished')
    UNION ALL SELECT session_key, 0, updated_at FROM sessions WHERE title <> ''
  ) AS entries ORDER BY created_at, entry_index;


-- A JSON array with at most one chat, which also receives the answer
ALTER TABLE messages ADD COLUMN deliver_to TEXT NOT NULL DEFAULT '[]';

CREATE TABLE approvals (
  -- The number that owners type, which is never reused
  id BIGINT PRIMARY KEY,
  session_key {key} NOT NULL,
  message_id BIGINT NOT NULL,
  requester TEXT NOT NULL,
  -- These two are empty if an agent runtime describes the action in body
  call_id TEXT NOT NULL,
  tool TEXT NOT NULL,
  -- The tool's arguments, or that description
  body TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  state TEXT NOT NULL,
  decided_by TEXT NOT NULL,
  decided_at BIGINT,
  -- Committed before the tool is executed, so that a decision takes effect once
  consumed INTEGER NOT NULL
);
CREATE INDEX approvals_by_message ON approvals (message_id, id);
CREATE UNIQUE INDEX approvals_unconsumed ON approvals (session_key) WHERE consumed = 0;
CREATE INDEX approvals_pending ON approvals (id) WHERE state = 'pending';

CREATE TABLE button_menus (
  menu_id {key} PRIMARY KEY,
  session_key {key} NOT NULL,
  -- 0 if the notice answers no stored message
  message_id BIGINT NOT NULL,
  channel {key} NOT NULL,
  account {key} NOT NULL,
  chat {key} NOT NULL,
  thread TEXT,
  topic {key} NOT NULL,
  -- Erased when the menu is closed
  title TEXT NOT NULL,
  -- A JSON array of labels, commands and styles
  options TEXT NOT NULL,
  -- The only sender besides owners who may press a button, or empty
  sender_id TEXT NOT NULL,
  expires_at BIGINT NOT NULL,
  is_temporary INTEGER NOT NULL,
  is_open INTEGER NOT NULL,
  -- The sent row that displays the buttons, or 0
  outbox_id BIGINT NOT NULL
);
CREATE INDEX button_menus_by_session ON button_menus (session_key, is_open);
CREATE INDEX button_menus_open_by_topic ON button_menus (topic) WHERE is_open = 1;
CREATE INDEX button_menus_by_expiry ON button_menus (expires_at);
-- The menu that the row displays or removes
ALTER TABLE outbox ADD COLUMN button_menu_id TEXT;
-- 1 if the session's node keeps its lock while it waits
ALTER TABLE lane_queue ADD COLUMN is_pinned INTEGER NOT NULL DEFAULT 0;

DROP INDEX messages_failed;
-- The messages of a failed group, and the failed groups in order
CREATE INDEX messages_failed_by_group ON messages ((CASE WHEN group_id = 0 THEN id ELSE group_id END), ended_at)
  WHERE outcome = 'failed';
-- Includes the output of background tasks, whose message is in another session, and no ordinary reply
CREATE INDEX outbox_unsolicited ON outbox (session_key) WHERE in_reply_to IS NULL;
