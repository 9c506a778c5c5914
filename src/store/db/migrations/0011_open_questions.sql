-- When the bot last asked someone in a group a question, which they may answer with no mention.
CREATE TABLE open_questions (
    session  TEXT NOT NULL,
    person   TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    PRIMARY KEY (session, person)
);
CREATE INDEX open_questions_by_time ON open_questions (asked_at);
