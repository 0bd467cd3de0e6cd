-- Format1Converter runs after this script and fills the new tables and columns.

ALTER TABLE messages RENAME COLUMN number TO id;
ALTER TABLE messages RENAME COLUMN part_of TO group_id;
ALTER TABLE messages RENAME COLUMN tries TO attempt_count;
ALTER TABLE messages RENAME COLUMN answered_with TO answer_message_id;
ALTER TABLE messages RENAME COLUMN rights TO role;
ALTER TABLE messages RENAME COLUMN in_room TO is_group;
ALTER TABLE messages RENAME COLUMN grounds TO access_attributes;
ALTER TABLE messages ADD COLUMN suspended_ms BIGINT NOT NULL DEFAULT 0;

ALTER TABLE history RENAME COLUMN place TO entry_index;
ALTER TABLE history ADD COLUMN provider_data TEXT;

ALTER TABLE sessions ADD COLUMN reasoning_effort TEXT;
ALTER TABLE sessions ADD COLUMN cache_read_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN cache_write_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN reasoning_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE token_usage ADD COLUMN cache_read_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE token_usage ADD COLUMN cache_write_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE token_usage ADD COLUMN reasoning_tokens BIGINT NOT NULL DEFAULT 0;

ALTER TABLE pairing_requests RENAME COLUMN rights TO role;
ALTER TABLE pairing_requests RENAME COLUMN in_room TO is_group;
ALTER TABLE pairing_requests RENAME COLUMN grounds TO access_attributes;

ALTER TABLE gate_log RENAME TO rejection_log;
ALTER TABLE rejection_log RENAME COLUMN number TO id;
ALTER TABLE rejection_log RENAME COLUMN rights TO role;
ALTER TABLE rejection_log RENAME COLUMN in_room TO is_group;
ALTER TABLE rejection_log RENAME COLUMN grounds TO access_attributes;
ALTER TABLE rejection_log RENAME COLUMN fix TO remediation;

ALTER TABLE named_values RENAME TO key_values;

ALTER TABLE outbox RENAME COLUMN number TO id;
ALTER TABLE outbox RENAME COLUMN message TO message_id;
ALTER TABLE outbox RENAME COLUMN stands_for TO replaced_row_id;
ALTER TABLE outbox RENAME COLUMN opens_answer TO is_first_chunk;

DROP INDEX mail_by_session;
ALTER TABLE mail RENAME TO forwarded_requests;
ALTER TABLE forwarded_requests RENAME COLUMN number TO id;
ALTER TABLE forwarded_requests DROP COLUMN message;
-- The key of the message that the request delivers, or null for other requests
ALTER TABLE forwarded_requests ADD COLUMN channel TEXT;
ALTER TABLE forwarded_requests ADD COLUMN account TEXT;
ALTER TABLE forwarded_requests ADD COLUMN chat TEXT;
ALTER TABLE forwarded_requests ADD COLUMN platform_id TEXT;
CREATE INDEX forwarded_requests_by_session ON forwarded_requests (session_key);

DROP INDEX lane_line_in_order;
ALTER TABLE lane_line RENAME TO lane_queue;
ALTER TABLE lane_queue RENAME COLUMN number TO id;
ALTER TABLE lane_queue ADD COLUMN sender {key} NOT NULL DEFAULT '';
-- Sessions are taken in order of this virtual time, and then of id
ALTER TABLE lane_queue ADD COLUMN virtual_time BIGINT NOT NULL DEFAULT 0;
-- The lower bound for the virtual_time of rows that are inserted later
ALTER TABLE lane_queue ADD COLUMN min_virtual_time BIGINT NOT NULL DEFAULT 0;
CREATE INDEX lane_queue_by_lane ON lane_queue (lane, virtual_time, id);
CREATE INDEX lane_queue_by_sender ON lane_queue (lane, sender, virtual_time);
CREATE INDEX lane_queue_by_min_time ON lane_queue (lane, min_virtual_time);

-- The start time of the PostgreSQL server that a node last connected to
CREATE TABLE server_starts (
  started_at BIGINT PRIMARY KEY
);

CREATE INDEX messages_failed ON messages (ended_at, id, group_id) WHERE outcome = 'failed';

CREATE TABLE message_events (
  -- The id of the first fragment of the message's group
  message_id BIGINT NOT NULL,
  event_index BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  kind TEXT NOT NULL,
  -- Null unless the kind is wait
  cause TEXT,
  -- These four are null unless the kind is retry
  requested_by TEXT,
  started_at BIGINT,
  failed_at BIGINT,
  reason TEXT,
  detail TEXT NOT NULL,
  PRIMARY KEY (message_id, event_index)
) {clustered};

-- Allocates ids that are never reused, which SQLite's row ids do not guarantee
CREATE TABLE counters (
  name {key} PRIMARY KEY,
  last_id BIGINT NOT NULL
) {clustered};

CREATE TABLE cron_jobs (
  id BIGINT PRIMARY KEY,
  -- Null while the job is paused
  next_fire_at BIGINT,
  last_task_id BIGINT NOT NULL,
  name TEXT NOT NULL,
  schedule_kind TEXT NOT NULL,
  schedule_value TEXT NOT NULL,
  time_zone TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  mode TEXT NOT NULL,
  agent_id TEXT NOT NULL,
  created_by_agent INTEGER NOT NULL,
  -- The owner
  owner_session_key TEXT NOT NULL,
  channel TEXT NOT NULL,
  account TEXT NOT NULL,
  chat TEXT NOT NULL,
  thread TEXT,
  platform_id TEXT NOT NULL,
  sender_id {key} NOT NULL,
  sender_name TEXT NOT NULL,
  role TEXT NOT NULL,
  is_group INTEGER NOT NULL,
  access_attributes TEXT NOT NULL,
  body TEXT NOT NULL
);
CREATE INDEX cron_jobs_scheduled ON cron_jobs (next_fire_at, id) WHERE next_fire_at IS NOT NULL;
CREATE INDEX cron_jobs_by_sender ON cron_jobs (sender_id, id);

CREATE TABLE tasks (
  id BIGINT PRIMARY KEY,
  kind TEXT NOT NULL,
  label TEXT NOT NULL,
  session_key TEXT NOT NULL,
  parent_message_id BIGINT NOT NULL,
  depth INTEGER NOT NULL,
  -- The platform_id of the task's row in messages
  prompt_id TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  -- These three are null until the task ends
  end_sequence BIGINT,
  outcome TEXT,
  reason TEXT,
  -- The owner
  owner_session_key {key} NOT NULL,
  channel TEXT NOT NULL,
  account TEXT NOT NULL,
  chat TEXT NOT NULL,
  thread TEXT,
  platform_id TEXT NOT NULL,
  sender_id TEXT NOT NULL,
  sender_name TEXT NOT NULL,
  role TEXT NOT NULL,
  is_group INTEGER NOT NULL,
  access_attributes TEXT NOT NULL
);
CREATE INDEX tasks_unfinished ON tasks (owner_session_key, id) WHERE end_sequence IS NULL;
CREATE INDEX tasks_ended ON tasks (end_sequence) WHERE end_sequence IS NOT NULL;

-- A row applies only while its epoch equals the session's
CREATE TABLE task_waits (
  session_key {key} PRIMARY KEY,
  epoch BIGINT NOT NULL,
  task_id BIGINT NOT NULL,
  awaited_session_key TEXT NOT NULL
) {clustered};

CREATE TABLE pending_history (
  id BIGINT PRIMARY KEY,
  session_key {key} NOT NULL,
  file_ids TEXT NOT NULL,
  body TEXT NOT NULL
);
CREATE INDEX pending_history_by_session ON pending_history (session_key, id);

-- Rows that could not be decoded
CREATE TABLE quarantined_rows (
  source {key} NOT NULL,
  id BIGINT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (source, id)
);

CREATE TABLE retry_after_deadlines (
  expires_at BIGINT NOT NULL,
  channel {key} NOT NULL,
  account {key} NOT NULL,
  chat {key} NOT NULL,
  duration_ms BIGINT NOT NULL,
  whole_account INTEGER NOT NULL,
  PRIMARY KEY (expires_at, channel, account, chat)
) {clustered};

-- The sender whose attachment quota the file counts against; empty if none
ALTER TABLE files ADD COLUMN sender_id {key} NOT NULL DEFAULT '';
ALTER TABLE files ADD COLUMN quota_bytes BIGINT NOT NULL DEFAULT 0;
CREATE INDEX files_by_sender ON files (sender_id, quota_bytes);

-- Unaddressed group chat messages. A cleared row has no content and only deduplicates
CREATE TABLE group_context (
  channel {key} NOT NULL,
  account {key} NOT NULL,
  chat {key} NOT NULL,
  platform_id {key} NOT NULL,
  thread TEXT,
  session_key {key} NOT NULL,
  sent_at BIGINT NOT NULL,
  entry_index BIGINT NOT NULL,
  received_at BIGINT NOT NULL,
  sender_id TEXT NOT NULL,
  sender_name TEXT NOT NULL,
  role TEXT NOT NULL,
  is_group INTEGER NOT NULL,
  access_attributes TEXT NOT NULL,
  cleared INTEGER NOT NULL DEFAULT 0,
  attachment_names TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (channel, account, chat, platform_id)
);
CREATE INDEX group_context_by_session ON group_context (session_key, channel, account, sent_at, entry_index);
CREATE INDEX group_context_by_age ON group_context (received_at);
