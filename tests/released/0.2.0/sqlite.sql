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
    strikes     BIGINT NOT NULL DEFAULT 0, kind BIGINT NOT NULL DEFAULT 0, admin_act TEXT,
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
, exposed_at BIGINT NOT NULL DEFAULT 0, kind TEXT NOT NULL DEFAULT 'room', summarise_at BIGINT) WITHOUT ROWID;
CREATE TABLE history (
    session  TEXT NOT NULL,
    position BIGINT NOT NULL,
    message  TEXT NOT NULL,
    saved_at BIGINT NOT NULL, provenance TEXT,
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
, failures BIGINT NOT NULL DEFAULT 0, announced BIGINT NOT NULL DEFAULT 0);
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
, raises BIGINT NOT NULL DEFAULT 0) WITHOUT ROWID;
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
CREATE TABLE reminder_counts (
    guest      TEXT PRIMARY KEY,
    day        TEXT NOT NULL,
    reminders  BIGINT NOT NULL,
    changed_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX inbox_by_chat ON inbox (chat, message);
CREATE TABLE permits (
    kind       TEXT NOT NULL,
    holder     TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (kind, holder)
) WITHOUT ROWID;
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
, asker TEXT);
CREATE INDEX record_by_time ON record (chat, said_at, id);
CREATE UNIQUE INDEX record_by_message ON record (message, chat, said_at);
CREATE TABLE catch_ups (
    chat    TEXT NOT NULL,
    reader  TEXT NOT NULL,
    said_at BIGINT NOT NULL,
    record  BIGINT NOT NULL,
    PRIMARY KEY (chat, reader)
) WITHOUT ROWID;
CREATE TABLE backfills (
    -- The session whose history is to be read, or '' for the inbox.
    session      TEXT PRIMARY KEY,
    -- Positions in that history, or ids in the inbox.
    next_row     BIGINT NOT NULL,
    last_row     BIGINT NOT NULL,
    -- The time and the source of the last message that was read, for the answer that follows it.
    asked_at     BIGINT NOT NULL DEFAULT 0,
    asked_source BIGINT NOT NULL DEFAULT 2
) WITHOUT ROWID;
CREATE TABLE record_segments (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    chat     TEXT NOT NULL,
    -- It covers the chat's messages after one time and id, up to and including another.
    after_at BIGINT NOT NULL,
    after_id BIGINT NOT NULL,
    last_at  BIGINT NOT NULL,
    last_id  BIGINT NOT NULL,
    -- Of the way in which text became terms. This and the rest are NULL while the segment is being made.
    version  BIGINT,
    messages BIGINT,
    is_full  BIGINT,
    blocks   BLOB
);
CREATE INDEX record_segments_by_range ON record_segments (chat, last_at, last_id, after_at, after_id);
CREATE TABLE record_terms (
    segment BIGINT NOT NULL REFERENCES record_segments (id) ON DELETE CASCADE,
    part    BIGINT NOT NULL,
    entries BLOB NOT NULL,
    PRIMARY KEY (segment, part)
);
CREATE TRIGGER record_inserted AFTER INSERT ON record BEGIN
    DELETE FROM record_segments WHERE chat = new.chat
    AND (last_at, last_id) >= (new.said_at, new.id) AND (after_at, after_id) < (new.said_at, new.id);
END;
CREATE TRIGGER record_updated AFTER UPDATE ON record BEGIN
    DELETE FROM record_segments WHERE chat = old.chat
    AND (last_at, last_id) >= (old.said_at, old.id) AND (after_at, after_id) < (old.said_at, old.id);
    DELETE FROM record_segments WHERE chat = new.chat
    AND (last_at, last_id) >= (new.said_at, new.id) AND (after_at, after_id) < (new.said_at, new.id);
END;
CREATE TRIGGER record_deleted AFTER DELETE ON record BEGIN
    DELETE FROM record_segments WHERE chat = old.chat
    AND (last_at, last_id) >= (old.said_at, old.id) AND (after_at, after_id) < (old.said_at, old.id);
END;
CREATE INDEX sessions_to_summarise ON sessions (summarise_at) WHERE summarise_at IS NOT NULL;
CREATE TABLE corrections (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    session  TEXT NOT NULL,
    message  TEXT NOT NULL,
    said_at  BIGINT NOT NULL,
    -- A deletion has none.
    new_text TEXT
, kind TEXT NOT NULL DEFAULT 'message', person TEXT NOT NULL DEFAULT '');
CREATE INDEX corrections_by_session ON corrections (session, id);
CREATE TABLE open_questions (
    session  TEXT NOT NULL,
    person   TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    PRIMARY KEY (session, person)
);
CREATE INDEX open_questions_by_time ON open_questions (asked_at);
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
CREATE TABLE votes (
    poll   BIGINT NOT NULL REFERENCES polls ON DELETE CASCADE,
    voter  TEXT NOT NULL,
    choice BIGINT NOT NULL,
    -- Empty for someone who is not let in, or whose name is not known.
    name   TEXT NOT NULL,
    PRIMARY KEY (poll, voter, choice)
) WITHOUT ROWID;
CREATE TABLE room_lines (
    chat         TEXT NOT NULL,
    path         TEXT NOT NULL,
    person       TEXT NOT NULL,
    -- One number for each line, with spaces between them.
    fingerprints TEXT NOT NULL,
    PRIMARY KEY (chat, path, person)
);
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
CREATE INDEX inbox_by_admins ON inbox (id) WHERE admin_act IS NOT NULL;
CREATE TABLE moderations (
    code       TEXT PRIMARY KEY,
    account    TEXT NOT NULL,
    chat       TEXT NOT NULL,
    thread     TEXT,
    asker      TEXT NOT NULL,
    -- Words and ids, such as 'timeout 42 10m'.
    action     TEXT NOT NULL,
    -- 'asked', 'begun' or 'ended'.
    state      TEXT NOT NULL,
    changed_at BIGINT NOT NULL
) WITHOUT ROWID;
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
CREATE TABLE job_results (
    job        BIGINT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    sent_at    BIGINT NOT NULL,
    is_exposed BIGINT NOT NULL,
    text       TEXT NOT NULL
);
CREATE TABLE model_outages (
    model     TEXT PRIMARY KEY,
    cause     TEXT NOT NULL,
    -- What the provider said.
    detail    TEXT NOT NULL,
    failed_at BIGINT NOT NULL
) WITHOUT ROWID;

INSERT INTO _sqlx_migrations (version, description, installed_on, success, checksum, execution_time) VALUES
(1, 'start', '2027-01-04 12:20:24', 1, X'82794A2DDAAFA7C69B83010E5683009995D15F19620B5FB1B82E74F82C13B340E0A0DEB9F20900400112AB288D78C462', 7157961),
(2, 'usage totals', '2027-01-04 12:20:24', 1, X'41E985B5B4CFBC271D5FA4CA493CE2B14683B7D33ECF6B2B576024F7DEC9F270BB231E255ECD38FB262DA9A622622BC7', 1408400),
(3, 'outside text', '2027-01-04 12:20:24', 1, X'7AC54FB6853EB93FAC24F9057F07A207EA8FE6471E0980F96E0CC751FB19FCFE6975C8CA38677CB3CAC109B5FA0F093F', 2785415),
(4, 'tries and reminders', '2027-01-04 12:20:24', 1, X'90C90C8C14F0B7996D3AFA6F1F33709096F78956225AFE9903777D1BD6095C7632A6292C1AB1ACCACD060795D198EF96', 2324988),
(5, 'kinds', '2027-01-04 12:20:24', 1, X'85462E89769398F6894930CD6C4117C232F5BA0E279AF85F290458F2FE86F6B0C49DF96390832D8AD777DDEF1E01AE1F', 3096458),
(6, 'record', '2027-01-04 12:20:24', 1, X'790A619022C91B166E646E8D38C6F987EEA26F19FCD8FFAFE78A4E3F8CF9E275F01A5E23522EC6B3295A2F07DD33F03F', 1037858),
(7, 'catch-ups', '2027-01-04 12:20:24', 1, X'F5D41E712BEEC788F38969C17EAB2E05D9ECC3E11E58B70E14870184337096637A5BDF991B2CFE555EEF63C4A6FCD670', 697310),
(8, 'backfill', '2027-01-04 12:20:24', 1, X'E0CA63A79B17453003CDA91769121152CA66DFB6D5C087ED27B2EFCFE8E78521E117F08824DFBB2416D82ED926A22788', 1024198),
(9, 'record index', '2027-01-04 12:20:24', 1, X'B3FCEA4B6C9704D2188AC78C36EDA7852E8310BCDD8B51DBEC5152ADA0A59547C66C6A2ED79E0E0E0605B4FDC00A9CD0', 1607017),
(10, 'context', '2027-01-04 12:20:24', 1, X'4B9659EB49A0DABAECB56972F1BF84AC7133E6E53D90C69093C91970DE2F6118799DD62E35E51C87D5389C62520D8D4D', 1296664),
(11, 'open questions', '2027-01-04 12:20:24', 1, X'B8F75CF8F36E8C91F1E991F7E060D40F59863260072E815058DD6A3801D947A46AFBDB3F0E834506923A53E3CEE5C73D', 773253),
(12, 'polls', '2027-01-04 12:20:24', 1, X'8C396D95C4B413BFDE330BA4DFE4CBC30EDE9A8E059FD2B4C4D48AEDD98EA95A0897909E0EA6E531DB57B57E3D64D0FC', 1145949),
(13, 'people', '2027-01-04 12:20:24', 1, X'0961AF667CD16BDCE1FE5B02234EB77D57F2111E97CF855FB6E28622734BC822A802C8A8C9A5D5991C6B390D7AECBB7F', 3162237),
(14, 'admins', '2027-01-04 12:20:24', 1, X'CEE4FF6CD53D4AD9589DFB6E11573C42152274FB37922E3530255AF6EAFBD39E524ED0EDADB1B3330B8965CB9FDEA666', 1589331),
(15, 'watches', '2027-01-04 12:20:24', 1, X'5D05287AD5FCC3D00D7F276042793BE98E4B33C285F97E4F55C5149F20A46A1F3F0068AE124D05D1E0AF5249A2BC6CF4', 1616220),
(16, 'model outages', '2027-01-04 12:20:24', 1, X'793E10404403C069D917037E25E35A3AFED31532E68723DB45CA10703EED12A7920C223E8988415506BD2A0B0007FC89', 1240099);
