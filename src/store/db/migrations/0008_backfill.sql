-- The stored rows that have yet to be read into the record. Each entry goes once it is done.
CREATE TABLE backfills (
    -- The session whose history is to be read, or '' for the inbox.
    session      TEXT PRIMARY KEY,
    -- Positions in that history, or ids in the inbox.
    next_row     BIGINT NOT NULL,
    last_row     BIGINT NOT NULL,
    -- The time and the source of the last message that was read, for the answer that follows it.
    asked_at     BIGINT NOT NULL DEFAULT 0,
    asked_source BIGINT NOT NULL DEFAULT 2
) WITHOUT ROWID;

INSERT INTO backfills (session, next_row, last_row) SELECT '', 0, id FROM inbox ORDER BY id DESC LIMIT 1;
INSERT INTO backfills (session, next_row, last_row)
SELECT session, 0, coalesce((SELECT max(position) FROM history WHERE history.session = sessions.session), -1)
FROM sessions WHERE kind <> 'background';
