-- The polls that the bot has sent.
CREATE TABLE polls (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    account     TEXT NOT NULL,
    -- The id that its votes carry.
    platform_id TEXT NOT NULL,
    session     TEXT NOT NULL,
    chat        TEXT NOT NULL,
    thread      TEXT,
    message     TEXT NOT NULL,
    question    TEXT NOT NULL,
    -- One on each line.
    options     TEXT NOT NULL,
    sent_at     BIGINT NOT NULL,
    UNIQUE (account, platform_id)
);
CREATE INDEX polls_by_chat ON polls (account, chat, message);

-- A row for each option that a person has chosen.
CREATE TABLE votes (
    poll   BIGINT NOT NULL REFERENCES polls ON DELETE CASCADE,
    voter  TEXT NOT NULL,
    choice BIGINT NOT NULL,
    -- Empty for someone who is not let in, or whose name is not known.
    name   TEXT NOT NULL,
    PRIMARY KEY (poll, voter, choice)
) WITHOUT ROWID;
