CREATE TABLE notes (
    path TEXT PRIMARY KEY,
    stamp INTEGER NOT NULL,
    chunks INTEGER NOT NULL,
    bytes INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE chunks (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    first_line INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX chunks_by_path ON chunks (path);
CREATE INDEX chunks_by_digest ON chunks (digest);

-- Only which chunks hold a term. Terms arrive ready made, and `ascii` splits them at the spaces and nowhere else.
CREATE VIRTUAL TABLE postings USING fts5 (
    terms, tokenize = 'ascii', detail = none, content = '', contentless_delete = 1
);

-- At most one row: what made every vector below.
CREATE TABLE embedder (name TEXT NOT NULL, dimensions INTEGER NOT NULL);

-- Both are keyed by the digest of a chunk's text. Sketches stand apart so that reading them all is quick.
CREATE TABLE vectors (digest INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE sketches (digest INTEGER PRIMARY KEY, sketch BLOB NOT NULL);
