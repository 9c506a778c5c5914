-- The sender's id and what they did as an admin of the chat. It outlasts /forget, which that admin could send.
ALTER TABLE inbox ADD COLUMN admin_act TEXT;
CREATE INDEX inbox_by_admins ON inbox (id) WHERE admin_act IS NOT NULL;

-- What an admin has been asked to confirm with a button.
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
