-- What each chat showed: the messages of the people who are let in, and those of the bot.
CREATE TABLE record (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The first session of the room, or of the owner's private chat.
    chat          TEXT NOT NULL,
    -- Set only where it differs from `chat`, as in a topic.
    session       TEXT,
    -- Where the platform shows it. A message that was read from an old history may lack these.
    account       TEXT NOT NULL,
    platform_chat TEXT,
    thread        TEXT,
    message       TEXT,
    author        TEXT NOT NULL,
    author_name   TEXT NOT NULL,
    is_ours       BIGINT NOT NULL,
    said_at       BIGINT NOT NULL,
    -- 0 for trusted text, 1 for the words of an exposed turn, 2 for outside text.
    source        BIGINT NOT NULL,
    text          TEXT NOT NULL
);
CREATE INDEX record_by_time ON record (chat, said_at, id);

-- Two bots in one group hear the same message. The time tells it from another bot's message with the same number.
CREATE UNIQUE INDEX record_by_message ON record (message, chat, said_at);
