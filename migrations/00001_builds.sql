-- Columns that end in _ms are milliseconds since 1970.

-- +goose Up

-- One row. The name is part of every table and index that this store owns.
CREATE TABLE instances (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    name    TEXT NOT NULL,
    history TEXT NOT NULL, -- random after each restore
    owner   TEXT NOT NULL  -- on PostgreSQL, the process that answers from it; '' once that has left in order
);

CREATE TABLE builds (
    id          BIGINT PRIMARY KEY,
    state       TEXT NOT NULL,
    day         TEXT NOT NULL,    -- YYYY-MM-DD
    base_id     BIGINT NOT NULL,  -- the build being served when this one began; 0 if none was
    rolled_back BOOLEAN NOT NULL,
    started_ms  BIGINT NOT NULL,
    finished_ms BIGINT,
    report      TEXT,             -- JSON
    peaks       TEXT,             -- JSON
    categories  TEXT              -- JSON
);
CREATE INDEX builds_by_state ON builds (state, id);

-- A row stands for tables and indices that exist, and goes before they do.
CREATE TABLE generations (
    build_id       BIGINT PRIMARY KEY REFERENCES builds (id),
    state          TEXT NOT NULL,   -- held, serving or retired
    predecessor_id BIGINT NOT NULL, -- the build that this one replaced; 0 if none
    expires_ms     BIGINT NOT NULL, -- held: the end of its wait; retired: the end of its cursors
    revision       BIGINT NOT NULL, -- how often the definition has been amended
    definition     TEXT NOT NULL    -- JSON
);
CREATE UNIQUE INDEX generations_one_serving ON generations (state) WHERE state = 'serving';

CREATE TABLE leases (
    name       TEXT PRIMARY KEY,
    holder     TEXT NOT NULL,
    build_id   BIGINT NOT NULL, -- 0 while held for a sweep
    expires_ms BIGINT NOT NULL
);
