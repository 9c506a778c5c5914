-- The search index of the record. It holds nothing that the record does not, so any row of it may be deleted: a search
-- reads for itself the messages that no segment covers.
CREATE TABLE record_segments (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    chat     TEXT NOT NULL,
    -- It covers the chat's messages after one time and id, up to and including another.
    after_at BIGINT NOT NULL,
    after_id BIGINT NOT NULL,
    last_at  BIGINT NOT NULL,
    last_id  BIGINT NOT NULL,
    -- Of the way in which text became terms. This and the rest are NULL while the segment is being made.
    version  BIGINT,
    messages BIGINT,
    is_full  BIGINT,
    blocks   BLOB
);
CREATE INDEX record_segments_by_range ON record_segments (chat, last_at, last_id, after_at, after_id);

CREATE TABLE record_terms (
    segment BIGINT NOT NULL REFERENCES record_segments (id) ON DELETE CASCADE,
    part    BIGINT NOT NULL,
    entries BLOB NOT NULL,
    PRIMARY KEY (segment, part)
);

-- Whatever changes a message deletes the segment that covers it, in the same transaction.

-- Only on SQLite:
CREATE TRIGGER record_inserted AFTER INSERT ON record BEGIN
    DELETE FROM record_segments WHERE chat = new.chat
    AND (last_at, last_id) >= (new.said_at, new.id) AND (after_at, after_id) < (new.said_at, new.id);
END;
CREATE TRIGGER record_updated AFTER UPDATE ON record BEGIN
    DELETE FROM record_segments WHERE chat = old.chat
    AND (last_at, last_id) >= (old.said_at, old.id) AND (after_at, after_id) < (old.said_at, old.id);
    DELETE FROM record_segments WHERE chat = new.chat
    AND (last_at, last_id) >= (new.said_at, new.id) AND (after_at, after_id) < (new.said_at, new.id);
END;
CREATE TRIGGER record_deleted AFTER DELETE ON record BEGIN
    DELETE FROM record_segments WHERE chat = old.chat
    AND (last_at, last_id) >= (old.said_at, old.id) AND (after_at, after_id) < (old.said_at, old.id);
END;

/* Only on PostgreSQL:
CREATE FUNCTION delete_covering_segments() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM record_segments USING changed WHERE record_segments.chat = changed.chat
    AND (last_at, last_id) >= (said_at, changed.id) AND (after_at, after_id) < (said_at, changed.id);
    RETURN NULL;
END $$;
CREATE TRIGGER record_inserted AFTER INSERT ON record
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION delete_covering_segments();
CREATE TRIGGER record_updated_from AFTER UPDATE ON record
    REFERENCING OLD TABLE AS changed EXECUTE FUNCTION delete_covering_segments();
CREATE TRIGGER record_updated_to AFTER UPDATE ON record
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION delete_covering_segments();
CREATE TRIGGER record_deleted AFTER DELETE ON record
    REFERENCING OLD TABLE AS changed EXECUTE FUNCTION delete_covering_segments();
*/
