-- Each model whose last request failed for a reason that would fail any request. Its next answer deletes the row.
CREATE TABLE model_outages (
    model     TEXT PRIMARY KEY,
    cause     TEXT NOT NULL,
    -- What the provider said.
    detail    TEXT NOT NULL,
    failed_at BIGINT NOT NULL
) WITHOUT ROWID;
