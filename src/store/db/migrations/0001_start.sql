-- Times are milliseconds since the epoch. Ids only grow, so they also give the order.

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

-- The id is that of the inbox row that began it.
CREATE TABLE turns (
    id       BIGINT PRIMARY KEY,
    session  TEXT NOT NULL,
    prompt   BIGINT,
    record   TEXT NOT NULL,
    ended_at BIGINT NOT NULL
) WITHOUT ROWID;

-- Each system prompt, with its tools, once for each chat.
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

-- A day is the owner's, as YYYY-MM-DD. A chat is a room, or the agent's private chat.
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

-- How each account's connection last stood, written only when that changes.
CREATE TABLE connections (
    account TEXT PRIMARY KEY,
    report  TEXT NOT NULL
) WITHOUT ROWID;

-- One row, so that every node lets in the same browsers.
CREATE TABLE console_key (
    id    BIGINT PRIMARY KEY,
    door  TEXT NOT NULL,
    token TEXT NOT NULL
);

-- What the console's chat shows.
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
