-- Where the text of a message came from. Rows from before this column have none, and vouch for no address.
ALTER TABLE history ADD COLUMN provenance TEXT;

-- Until when the bot's words in this chat may have come from an exposed turn that its history no longer holds.
ALTER TABLE sessions ADD COLUMN exposed_at BIGINT NOT NULL DEFAULT 0;

-- Each change that an exposed turn made to a workspace, until it is undone or the owner clears it.
CREATE TABLE outside_marks (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    agent     TEXT NOT NULL,
    -- Of a file, or of a folder with all that is in it.
    path      TEXT NOT NULL,
    -- A change that a command made has none.
    revision  BIGINT,
    marked_at BIGINT NOT NULL
);
CREATE INDEX outside_marks_by_path ON outside_marks (agent, path);

-- Received files and revisions used to last for ever. An install that is in use gets a whole period before any expires.
-- The first start puts its own time here, since the two databases have no clock in common.
INSERT INTO notices (topic, quiet_until) SELECT 'first start with expiry', 9000000000000000 FROM sessions LIMIT 1;
