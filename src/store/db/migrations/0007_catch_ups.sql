-- The last message of a chat's record that `/catchup` has summed up for each reader.
CREATE TABLE catch_ups (
    chat    TEXT NOT NULL,
    reader  TEXT NOT NULL,
    said_at BIGINT NOT NULL,
    record  BIGINT NOT NULL,
    PRIMARY KEY (chat, reader)
) WITHOUT ROWID;
