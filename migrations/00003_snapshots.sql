-- +goose Up

-- Lists, sets and definitions, shared between pools and days by their content.
CREATE TABLE snapshot_blobs (
    hash TEXT PRIMARY KEY, -- SHA-256 of data, in hexadecimal
    data BYTEA NOT NULL
);

-- A row is never changed.
CREATE TABLE snapshots (
    id       BIGINT PRIMARY KEY,
    pool     TEXT NOT NULL,
    day      TEXT NOT NULL, -- YYYY-MM-DD
    revision INTEGER NOT NULL,
    build_id BIGINT NOT NULL,
    version  INTEGER NOT NULL,
    taken_ms BIGINT NOT NULL,
    size     INTEGER NOT NULL,
    manifest TEXT NOT NULL, -- JSON, which names blobs
    UNIQUE (pool, day, revision)
);
CREATE INDEX snapshots_by_build ON snapshots (build_id);
CREATE INDEX snapshots_by_age ON snapshots (taken_ms);

-- The blobs that each manifest names.
CREATE TABLE snapshot_parts (
    snapshot_id BIGINT NOT NULL REFERENCES snapshots (id) ON DELETE CASCADE,
    hash        TEXT NOT NULL REFERENCES snapshot_blobs (hash),
    PRIMARY KEY (snapshot_id, hash)
);
CREATE INDEX snapshot_parts_by_hash ON snapshot_parts (hash);

-- The snapshot that each pool serves, which never expires.
CREATE TABLE current_snapshots (
    pool        TEXT PRIMARY KEY,
    snapshot_id BIGINT NOT NULL UNIQUE REFERENCES snapshots (id)
);

-- A row stands for a checked copy of the rows that a build's snapshots need.
CREATE TABLE archives (
    build_id    BIGINT PRIMARY KEY,
    recorded_ms BIGINT NOT NULL,
    final       BOOLEAN NOT NULL, -- checked a last time, so the day table may go
    definition  TEXT NOT NULL,    -- JSON
    kept        TEXT NOT NULL REFERENCES snapshot_blobs (hash), -- the products that it holds
    catalogue   TEXT NOT NULL REFERENCES snapshot_blobs (hash)  -- those that the day table held
);
