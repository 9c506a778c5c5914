-- For a message of the bot's in a room: the person whom it answered, or whose job it came from.
ALTER TABLE record ADD COLUMN asker TEXT;

-- 'message' for an edit or a deletion, 'elsewhere' for one in another topic, or 'denied' or 'forgotten' for a person.
ALTER TABLE corrections ADD COLUMN kind TEXT NOT NULL DEFAULT 'message';
ALTER TABLE corrections ADD COLUMN person TEXT NOT NULL DEFAULT '';

-- Which lines of a room's files the bot wrote for each person, so that they can be taken out again.
CREATE TABLE room_lines (
    chat         TEXT NOT NULL,
    path         TEXT NOT NULL,
    person       TEXT NOT NULL,
    -- One number for each line, with spaces between them.
    fingerprints TEXT NOT NULL,
    PRIMARY KEY (chat, path, person)
);

-- What each person's turns in a room have cost. A person is written as `platform:id`.
CREATE TABLE usage_by_person (
    day    TEXT NOT NULL,
    chat   TEXT NOT NULL,
    person TEXT NOT NULL,
    calls  BIGINT NOT NULL,
    input  BIGINT NOT NULL,
    cached BIGINT NOT NULL,
    output BIGINT NOT NULL,
    cost   DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (day, chat, person)
) WITHOUT ROWID;

-- How many times the owner has added a day's budget on this day.
ALTER TABLE purses ADD COLUMN raises BIGINT NOT NULL DEFAULT 0;
