-- SearchTerms tokenizes the text, so the ascii tokenizer only splits at spaces.

CREATE VIRTUAL TABLE search_message_terms USING fts5(
  terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
CREATE VIRTUAL TABLE search_history_terms USING fts5(
  terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
CREATE VIRTUAL TABLE search_message_terms_vocabulary USING fts5vocab(search_message_terms, instance);
CREATE VIRTUAL TABLE search_history_terms_vocabulary USING fts5vocab(search_history_terms, instance);

CREATE TRIGGER search_message_inserted AFTER INSERT ON messages
  BEGIN INSERT INTO search_queue (message_id) VALUES (NEW.id); END;

CREATE TRIGGER search_message_updated AFTER UPDATE OF body, sender_name, platform_id ON messages
  WHEN NEW.body <> OLD.body OR NEW.sender_name <> OLD.sender_name OR NEW.platform_id <> OLD.platform_id
  BEGIN INSERT INTO search_queue (message_id) VALUES (NEW.id); END;

CREATE TRIGGER search_message_deleted AFTER DELETE ON messages
  BEGIN INSERT INTO search_queue (message_id) VALUES (OLD.id); END;

CREATE TRIGGER search_entry_inserted AFTER INSERT ON history
  WHEN NEW.kind IN ('user', 'assistant', 'unfinished') AND NEW.body <> ''
  BEGIN INSERT INTO search_queue (session_key, entry_index) VALUES (NEW.session_key, NEW.entry_index); END;

CREATE TRIGGER search_entry_updated AFTER UPDATE OF body, kind, ref ON history
  BEGIN INSERT INTO search_queue (session_key, entry_index) VALUES (NEW.session_key, NEW.entry_index); END;

CREATE TRIGGER search_entry_deleted AFTER DELETE ON history
  BEGIN INSERT INTO search_queue (session_key, entry_index) VALUES (OLD.session_key, OLD.entry_index); END;

CREATE TRIGGER search_title_inserted AFTER INSERT ON sessions
  WHEN NEW.title <> ''
  BEGIN INSERT INTO search_queue (session_key, entry_index) VALUES (NEW.session_key, 0); END;

CREATE TRIGGER search_title_updated AFTER UPDATE OF title ON sessions
  WHEN NEW.title <> OLD.title
  BEGIN INSERT INTO search_queue (session_key, entry_index) VALUES (NEW.session_key, 0); END;

CREATE TRIGGER search_title_deleted AFTER DELETE ON sessions
  BEGIN INSERT INTO search_queue (session_key, entry_index) VALUES (OLD.session_key, 0); END;
