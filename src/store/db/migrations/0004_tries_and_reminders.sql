-- How many tries in a row have failed while the platform answered other calls.
ALTER TABLE outbox ADD COLUMN failures BIGINT NOT NULL DEFAULT 0;

-- Whether the chat has been told that the part could not be sent.
ALTER TABLE outbox ADD COLUMN announced BIGINT NOT NULL DEFAULT 0;

-- How many of each guest's reminders came due on the last day that had any.
CREATE TABLE reminder_counts (
    guest      TEXT PRIMARY KEY,
    day        TEXT NOT NULL,
    reminders  BIGINT NOT NULL,
    changed_at BIGINT NOT NULL
) WITHOUT ROWID;
