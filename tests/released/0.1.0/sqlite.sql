CREATE TABLE _sqlx_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BLOB NOT NULL,
    execution_time BIGINT NOT NULL
);
CREATE TABLE inbox (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    account     TEXT NOT NULL,
    chat        TEXT NOT NULL,
    message     TEXT NOT NULL,
    bot         TEXT NOT NULL,
    session     TEXT NOT NULL,
    fate        TEXT NOT NULL,
    received_at BIGINT NOT NULL,
    envelope    TEXT,
    ticket      TEXT,
    progress    TEXT,
    -- The message that shows the answer while it is being written.
    preview     TEXT,
    -- For a message whose envelope is not kept: its sender, and the rule that stopped it.
    note        TEXT,
    -- The row of the message whose turn it joined.
    turn        BIGINT,
    attempt     BIGINT NOT NULL DEFAULT 0,
    strikes     BIGINT NOT NULL DEFAULT 0,
    UNIQUE (account, chat, message, bot)
);
CREATE INDEX inbox_by_session ON inbox (session, id);
CREATE INDEX inbox_waiting ON inbox (session, id) WHERE fate = 'waiting';
CREATE TABLE turns (
    id       BIGINT PRIMARY KEY,
    session  TEXT NOT NULL,
    prompt   BIGINT,
    record   TEXT NOT NULL,
    ended_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE prompts (
    chat        TEXT NOT NULL,
    fingerprint BIGINT NOT NULL,
    body        TEXT NOT NULL,
    saved_at    BIGINT NOT NULL,
    PRIMARY KEY (chat, fingerprint)
);
CREATE TABLE cursors (
    account  TEXT NOT NULL,
    name     TEXT NOT NULL,
    position TEXT NOT NULL,
    PRIMARY KEY (account, name)
) WITHOUT ROWID;
CREATE TABLE sessions (
    session       TEXT PRIMARY KEY,
    history_from  BIGINT NOT NULL DEFAULT 0,
    heard_through BIGINT NOT NULL DEFAULT 0,
    room_memory   BIGINT NOT NULL DEFAULT 0,
    active_at     BIGINT NOT NULL DEFAULT 0,
    tainted       BIGINT NOT NULL DEFAULT 0,
    preferences   TEXT
) WITHOUT ROWID;
CREATE TABLE history (
    session  TEXT NOT NULL,
    position BIGINT NOT NULL,
    message  TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    PRIMARY KEY (session, position)
);
CREATE TABLE outbox (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    account   TEXT NOT NULL,
    recipient TEXT NOT NULL,
    -- Emptied once it is out.
    parcel    TEXT NOT NULL,
    queued_at BIGINT NOT NULL,
    state     TEXT NOT NULL,
    -- The platform's id for the message, or its reason for refusing it.
    receipt   TEXT,
    -- Where it went, once it is sent.
    chat      TEXT,
    thread    TEXT
);
CREATE INDEX outbox_sent ON outbox (account, chat, receipt) WHERE state = 'sent';
CREATE INDEX outbox_pending ON outbox (account, recipient, id) WHERE state = 'pending';
CREATE TABLE grants (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    account  TEXT NOT NULL,
    decision TEXT NOT NULL,
    made_at  BIGINT NOT NULL
);
CREATE TABLE approvals (
    code       TEXT PRIMARY KEY,
    account    TEXT NOT NULL,
    request    TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    outcome    TEXT
);
CREATE TABLE notices (
    topic       TEXT PRIMARY KEY,
    quiet_until BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE revisions (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    agent   TEXT NOT NULL,
    path    TEXT NOT NULL,
    splice  TEXT NOT NULL,
    made_at BIGINT NOT NULL,
    undone  BIGINT NOT NULL DEFAULT 0
);
CREATE TABLE usage (
    day    TEXT NOT NULL,
    chat   TEXT NOT NULL,
    model  TEXT NOT NULL,
    cause  TEXT NOT NULL,
    calls  BIGINT NOT NULL,
    input  BIGINT NOT NULL,
    cached BIGINT NOT NULL,
    output BIGINT NOT NULL,
    cost   DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (day, chat, model, cause)
) WITHOUT ROWID;
CREATE INDEX usage_by_chat ON usage (chat, day);
CREATE TABLE purses (
    purse  TEXT PRIMARY KEY,
    day    TEXT NOT NULL,
    tokens BIGINT NOT NULL,
    cost   DOUBLE PRECISION NOT NULL
) WITHOUT ROWID;
CREATE TABLE jobs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat       TEXT NOT NULL,
    plan       TEXT NOT NULL,
    next_at    BIGINT,
    paused     BIGINT NOT NULL DEFAULT 0,
    changed_at BIGINT NOT NULL
);
CREATE INDEX jobs_by_chat ON jobs (chat, id);
CREATE INDEX jobs_by_time ON jobs (next_at);
CREATE TABLE runs (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    job     BIGINT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    ran_at  BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    failed  BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_job ON runs (job, id);
CREATE TABLE beats (
    agent    TEXT PRIMARY KEY,
    beat_at  BIGINT NOT NULL,
    failures BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE connections (
    account TEXT PRIMARY KEY,
    report  TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE console_key (
    id    BIGINT PRIMARY KEY,
    door  TEXT NOT NULL,
    token TEXT NOT NULL
);
CREATE TABLE console_lines (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    message TEXT NOT NULL UNIQUE,
    line    TEXT NOT NULL,
    -- The HTML of a canvas.
    page    TEXT
);
CREATE INDEX console_lines_by_session ON console_lines (session, id);
CREATE INDEX revisions_by_file ON revisions (agent, path, id);

INSERT INTO _sqlx_migrations (version, description, installed_on, success, checksum, execution_time) VALUES
(1, 'start', '2027-01-02 17:10:52', 1, X'82794A2DDAAFA7C69B83010E5683009995D15F19620B5FB1B82E74F82C13B340E0A0DEB9F20900400112AB288D78C462', 15454444),
(2, 'usage totals', '2027-01-02 17:10:52', 1, X'41E985B5B4CFBC271D5FA4CA493CE2B14683B7D33ECF6B2B576024F7DEC9F270BB231E255ECD38FB262DA9A622622BC7', 3958875);
