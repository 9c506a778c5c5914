-- When a chat that stays silent is to be summarised.
ALTER TABLE sessions ADD COLUMN summarise_at BIGINT;
CREATE INDEX sessions_to_summarise ON sessions (summarise_at) WHERE summarise_at IS NOT NULL;

-- Edits and deletions that have yet to reach a session's history.
CREATE TABLE corrections (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    session  TEXT NOT NULL,
    message  TEXT NOT NULL,
    said_at  BIGINT NOT NULL,
    -- A deletion has none.
    new_text TEXT
);
CREATE INDEX corrections_by_session ON corrections (session, id);
