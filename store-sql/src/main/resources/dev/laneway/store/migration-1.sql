-- Times are milliseconds since 1970 (UTC), flags are 0 or 1, and lists are JSON arrays.
-- Words in braces are the dialect's. A statement ends with a semicolon at the end of a line.

CREATE TABLE messages (
  number {serial},
  session_key {key} NOT NULL,
  received_at BIGINT NOT NULL,
  -- Progress
  phase TEXT NOT NULL,
  part_of BIGINT NOT NULL,
  tries INTEGER NOT NULL,
  in_history INTEGER NOT NULL,
  started_at BIGINT,
  steered INTEGER NOT NULL,
  outcome TEXT,
  ended_at BIGINT,
  reason TEXT,
  detail TEXT,
  notice TEXT,
  answered_with BIGINT,
  -- The gateway that last changed its progress, where several share the database
  node TEXT,
  -- Origin
  channel {key} NOT NULL,
  account {key} NOT NULL,
  chat {key} NOT NULL,
  thread TEXT,
  platform_id {key} NOT NULL,
  sender_id {key} NOT NULL,
  sender_name TEXT NOT NULL,
  rights TEXT NOT NULL,
  in_room INTEGER NOT NULL,
  grounds TEXT NOT NULL,
  -- Handling
  kind TEXT NOT NULL,
  mode TEXT NOT NULL,
  mode_source TEXT NOT NULL,
  debounce_ms BIGINT NOT NULL,
  debounce_source TEXT NOT NULL,
  cap INTEGER NOT NULL,
  cap_source TEXT NOT NULL,
  drop_policy TEXT NOT NULL,
  drop_source TEXT NOT NULL,
  lanes TEXT NOT NULL,
  task TEXT NOT NULL,
  -- Content comes last, so that no other column lies behind a long text.
  album TEXT NOT NULL,
  files TEXT NOT NULL,
  downloads TEXT NOT NULL,
  quote TEXT NOT NULL,
  body TEXT NOT NULL
);
CREATE UNIQUE INDEX messages_by_identity ON messages (channel, account, chat, platform_id);
CREATE INDEX messages_by_session ON messages (session_key, number);
CREATE INDEX messages_by_sender ON messages (sender_id, number);
CREATE INDEX messages_unfinished ON messages (session_key, number) WHERE outcome IS NULL;

CREATE TABLE sessions (
  session_key {key} PRIMARY KEY,
  title TEXT NOT NULL,
  updated_at BIGINT NOT NULL,
  epoch BIGINT NOT NULL,
  last_position BIGINT NOT NULL,
  context_from BIGINT NOT NULL,
  mode TEXT,
  debounce_ms BIGINT,
  cap INTEGER,
  drop_policy TEXT,
  model TEXT NOT NULL,
  input_tokens BIGINT NOT NULL,
  output_tokens BIGINT NOT NULL,
  runtime_state TEXT NOT NULL
) {clustered};
CREATE INDEX sessions_by_update ON sessions (updated_at, session_key);

-- A column that an entry's kind does not have is null.
CREATE TABLE history (
  session_key {key} NOT NULL,
  place BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  kind TEXT NOT NULL,
  -- The platform's id of the message, or the id of the tool call
  ref TEXT,
  -- The sender's name, or the tool's
  author TEXT,
  failed INTEGER,
  context TEXT,
  files TEXT,
  calls TEXT,
  body TEXT,
  PRIMARY KEY (session_key, place)
);

CREATE TABLE files (
  session_key {key} NOT NULL,
  id {key} NOT NULL,
  created_at BIGINT NOT NULL,
  name TEXT NOT NULL,
  media_type TEXT NOT NULL,
  content {bytes} NOT NULL,
  PRIMARY KEY (session_key, id)
);

CREATE TABLE token_usage (
  sender_id {key} NOT NULL,
  -- Such as 2027-01-31
  utc_date {key} NOT NULL,
  -- Each gateway counts in a row of its own, so that none waits for another
  node {key} NOT NULL,
  input_tokens BIGINT NOT NULL,
  output_tokens BIGINT NOT NULL,
  PRIMARY KEY (sender_id, utc_date, node)
) {clustered};

CREATE TABLE pairing_requests (
  code {key} PRIMARY KEY,
  expires_at BIGINT NOT NULL,
  session_key TEXT NOT NULL,
  channel TEXT NOT NULL,
  account TEXT NOT NULL,
  chat TEXT NOT NULL,
  thread TEXT,
  platform_id TEXT NOT NULL,
  sender_id TEXT NOT NULL,
  sender_name TEXT NOT NULL,
  rights TEXT NOT NULL,
  in_room INTEGER NOT NULL,
  grounds TEXT NOT NULL,
  album TEXT NOT NULL,
  files TEXT NOT NULL,
  downloads TEXT NOT NULL,
  quote TEXT NOT NULL,
  body TEXT NOT NULL
);

CREATE TABLE paired_senders (
  channel {key} NOT NULL,
  account {key} NOT NULL,
  sender_id {key} NOT NULL,
  sender_name TEXT NOT NULL,
  approved_at BIGINT NOT NULL,
  PRIMARY KEY (channel, account, sender_id)
) {clustered};

CREATE TABLE gate_log (
  number {serial},
  created_at BIGINT NOT NULL,
  channel TEXT NOT NULL,
  account TEXT NOT NULL,
  chat TEXT NOT NULL,
  thread TEXT,
  platform_id TEXT NOT NULL,
  sender_id TEXT NOT NULL,
  sender_name TEXT NOT NULL,
  rights TEXT NOT NULL,
  in_room INTEGER NOT NULL,
  grounds TEXT NOT NULL,
  reason TEXT NOT NULL,
  fix TEXT NOT NULL
);

CREATE TABLE named_values (
  scope {key} NOT NULL,
  name {key} NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (scope, name)
) {clustered};

CREATE TABLE outbox (
  number {serial},
  -- The number of the unrendered row whose place in the line this one took
  stands_for BIGINT,
  message BIGINT NOT NULL,
  session_key TEXT NOT NULL,
  channel {key} NOT NULL,
  account {key} NOT NULL,
  chat {key} NOT NULL,
  thread TEXT,
  in_reply_to TEXT,
  opens_answer INTEGER NOT NULL,
  created_at BIGINT NOT NULL,
  state TEXT NOT NULL,
  attempts INTEGER NOT NULL,
  unknown_results INTEGER NOT NULL,
  last_error TEXT NOT NULL,
  platform_id {key},
  updated_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  discarded INTEGER NOT NULL,
  kind TEXT NOT NULL,
  file_id TEXT,
  formatted TEXT,
  -- A chunk's plain form, a file's name, or Markdown
  body TEXT NOT NULL
);
CREATE INDEX outbox_by_message ON outbox (message, number);
CREATE INDEX outbox_by_platform_id ON outbox (platform_id) WHERE platform_id IS NOT NULL;
CREATE INDEX outbox_unsent ON outbox (channel, account, chat, COALESCE(stands_for, number), number)
  WHERE state IN ('pending', 'uncertain');
CREATE INDEX outbox_undeliverable ON outbox (number) WHERE state = 'undeliverable' AND discarded = 0;

CREATE TABLE previews (
  idempotency_key {key} PRIMARY KEY,
  channel TEXT NOT NULL,
  account TEXT NOT NULL,
  chat TEXT NOT NULL,
  thread TEXT,
  platform_id TEXT
) {clustered};

-- The last two are used only where several gateways share the database.

-- Requests for a session that another gateway has
CREATE TABLE mail (
  number {serial},
  session_key {key} NOT NULL,
  -- The identity of the message that it delivers, if it does, as JSON
  message TEXT,
  -- JSON
  body TEXT NOT NULL
);
CREATE INDEX mail_by_session ON mail (session_key);

-- Sessions that wait for a place in a lane on any gateway
CREATE TABLE lane_line (
  number {serial},
  session_key {key} NOT NULL UNIQUE,
  lane {key} NOT NULL
);
CREATE INDEX lane_line_in_order ON lane_line (lane, number);
