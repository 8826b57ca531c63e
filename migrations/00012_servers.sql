-- +goose Up

-- On PostgreSQL, the processes that use the store. The one that instances.owner
-- names leads for as long as it has its row. No backup holds these.
CREATE TABLE servers (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    version    TEXT NOT NULL,
    alone      TEXT NOT NULL,    -- why it cannot share the store; '' if it can
    address    TEXT NOT NULL,    -- where the other servers reach it
    public_key TEXT NOT NULL,    -- by which they know it
    settings   TEXT NOT NULL,    -- JSON: a digest of each section of its config
    revision   BIGINT NOT NULL,  -- of its config
    draining   BOOLEAN NOT NULL,
    started_ms BIGINT NOT NULL,
    seen_ms    BIGINT NOT NULL,  -- by the database's clock
    skew_ms    BIGINT NOT NULL   -- how far its own clock is ahead of that
);

-- Those who follow the leader watch these: the first counts all writes on
-- PostgreSQL, and the second the changes of users, teams and tokens.
ALTER TABLE instances ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE instances ADD COLUMN people_revision BIGINT NOT NULL DEFAULT 0;

-- The lists that cursors were reading when a server stopped, and that no snapshot holds.
CREATE TABLE pool_lists (
    serial     BIGINT NOT NULL,
    seq        BIGINT NOT NULL,
    members    BYTEA NOT NULL,
    expires_ms BIGINT NOT NULL,
    PRIMARY KEY (serial, seq)
);
