-- SearchTerms tokenizes the text, so no text search configuration or locale applies.
-- The key column has the name that SQLite's FTS5 tables give it.

CREATE TABLE search_message_terms (rowid BIGINT PRIMARY KEY, terms TSVECTOR NOT NULL);
CREATE INDEX search_message_terms_by_term ON search_message_terms USING GIN (terms);

CREATE TABLE search_history_terms (rowid BIGINT PRIMARY KEY, terms TSVECTOR NOT NULL);
CREATE INDEX search_history_terms_by_term ON search_history_terms USING GIN (terms);

CREATE FUNCTION search_enqueue_message() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
  AS $$ BEGIN INSERT INTO search_queue (message_id)
    VALUES (COALESCE(NEW.id, OLD.id)); RETURN NULL; END $$;
CREATE FUNCTION search_enqueue_entry() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
  AS $$ BEGIN INSERT INTO search_queue (session_key, entry_index)
    VALUES (COALESCE(NEW.session_key, OLD.session_key), COALESCE(NEW.entry_index, OLD.entry_index)); RETURN NULL; END $$;
CREATE FUNCTION search_enqueue_title() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
  AS $$ BEGIN INSERT INTO search_queue (session_key, entry_index)
    VALUES (COALESCE(NEW.session_key, OLD.session_key), 0); RETURN NULL; END $$;

CREATE TRIGGER search_message_inserted AFTER INSERT ON messages FOR EACH ROW
  EXECUTE FUNCTION search_enqueue_message();

CREATE TRIGGER search_message_updated AFTER UPDATE OF body, sender_name, platform_id ON messages FOR EACH ROW
  WHEN (NEW.body <> OLD.body OR NEW.sender_name <> OLD.sender_name OR NEW.platform_id <> OLD.platform_id)
  EXECUTE FUNCTION search_enqueue_message();

CREATE TRIGGER search_message_deleted AFTER DELETE ON messages FOR EACH ROW
  EXECUTE FUNCTION search_enqueue_message();

CREATE TRIGGER search_entry_inserted AFTER INSERT ON history FOR EACH ROW
  WHEN (NEW.kind IN ('user', 'assistant', 'unfinished') AND NEW.body <> '')
  EXECUTE FUNCTION search_enqueue_entry();

CREATE TRIGGER search_entry_updated AFTER UPDATE OF body, kind, ref ON history FOR EACH ROW
  EXECUTE FUNCTION search_enqueue_entry();

CREATE TRIGGER search_entry_deleted AFTER DELETE ON history FOR EACH ROW
  EXECUTE FUNCTION search_enqueue_entry();

CREATE TRIGGER search_title_inserted AFTER INSERT ON sessions FOR EACH ROW
  WHEN (NEW.title <> '')
  EXECUTE FUNCTION search_enqueue_title();

CREATE TRIGGER search_title_updated AFTER UPDATE OF title ON sessions FOR EACH ROW
  WHEN (NEW.title <> OLD.title)
  EXECUTE FUNCTION search_enqueue_title();

CREATE TRIGGER search_title_deleted AFTER DELETE ON sessions FOR EACH ROW
  EXECUTE FUNCTION search_enqueue_title();
