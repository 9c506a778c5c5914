-- What a watch has last found. `check_at` is when a check is to begin, or begin again if its process has died.
-- `run` reports the latest change, and `output_before` is what that change replaced.
CREATE TABLE watches (
    job           BIGINT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    set_at        BIGINT NOT NULL,
    check_at      BIGINT,
    checked_at    BIGINT,
    failure       TEXT,
    is_told       BIGINT NOT NULL DEFAULT 0,
    run           BIGINT,
    output        TEXT,
    output_before TEXT
);
CREATE INDEX watches_by_time ON watches (check_at);

-- What a job's prompt has last sent to its chat.
CREATE TABLE job_results (
    job        BIGINT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    sent_at    BIGINT NOT NULL,
    is_exposed BIGINT NOT NULL,
    text       TEXT NOT NULL
);
