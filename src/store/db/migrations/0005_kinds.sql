-- 0 for a message from a platform, 1 for one that the bot made for itself.
ALTER TABLE inbox ADD COLUMN kind BIGINT NOT NULL DEFAULT 0;
UPDATE inbox SET kind = 1 WHERE message LIKE 'errand-%';

-- For reports, which know a chat and not its account.
CREATE INDEX inbox_by_chat ON inbox (chat, message);

-- 'main', 'room' or 'background'.
ALTER TABLE sessions ADD COLUMN kind TEXT NOT NULL DEFAULT 'room';
UPDATE sessions SET kind = 'main' WHERE session LIKE '%:main';
UPDATE sessions SET kind = 'background' WHERE session LIKE '%:~%';

-- What a chat command has permitted for a few minutes. Each row is used once.
CREATE TABLE permits (
    kind       TEXT NOT NULL,
    holder     TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (kind, holder)
) WITHOUT ROWID;
INSERT INTO permits SELECT 'elevation', substr(topic, 10), quiet_until FROM notices WHERE topic LIKE 'elevated %';
INSERT INTO permits SELECT 'forgetting', substr(topic, 8), quiet_until FROM notices WHERE topic LIKE 'forget %';
DELETE FROM notices WHERE topic LIKE 'elevated %' OR topic LIKE 'forget %';
