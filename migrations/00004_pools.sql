-- +goose Up

CREATE TABLE pools (
    name        TEXT PRIMARY KEY,
    folded      TEXT NOT NULL UNIQUE, -- the name without regard to letter case
    serial      BIGINT NOT NULL,      -- random, so that a cursor does not outlive its pool
    version     INTEGER NOT NULL,     -- the latest, which the next three columns describe
    description TEXT NOT NULL,
    team        TEXT NOT NULL,
    mentions    TEXT NOT NULL,        -- JSON: the tags and pools that it names
    feed_head   BIGINT NOT NULL,      -- the position of its last transition; 0 before the first
    standing    TEXT,                 -- JSON: what is published; NULL if nothing is
    reserve     BYTEA                 -- its last good members, while it serves others
);

CREATE TABLE pool_versions (
    pool        TEXT NOT NULL REFERENCES pools (name) ON DELETE CASCADE,
    version     INTEGER NOT NULL,
    author      TEXT NOT NULL,
    person      TEXT NOT NULL, -- who the author is, whichever token they used
    saved_ms    BIGINT NOT NULL,
    note        TEXT NOT NULL,
    description TEXT NOT NULL,
    team        TEXT NOT NULL,
    definition  TEXT NOT NULL, -- JSON
    PRIMARY KEY (pool, version)
);

-- The change feed: one row each time a pool's members or their order change.
CREATE TABLE pool_transitions (
    pool      TEXT NOT NULL REFERENCES pools (name) ON DELETE CASCADE,
    seq       BIGINT NOT NULL,
    time_ms   BIGINT NOT NULL,
    reordered BOOLEAN NOT NULL,
    joiners   BYTEA NOT NULL, -- product numbers, in the portable Roaring format
    leavers   BYTEA NOT NULL,
    PRIMARY KEY (pool, seq)
);

CREATE TABLE pool_requests (
    pool         TEXT NOT NULL REFERENCES pools (name) ON DELETE CASCADE,
    id           BIGINT NOT NULL,
    state        TEXT NOT NULL, -- pending, approved, rejected or lapsed
    forced       BOOLEAN NOT NULL,
    requester    TEXT NOT NULL,
    person       TEXT NOT NULL, -- the requester, whichever token they used
    requested_ms BIGINT NOT NULL,
    decider      TEXT NOT NULL,
    decided_ms   BIGINT NOT NULL, -- 0 while pending
    note         TEXT NOT NULL,
    preview      TEXT NOT NULL, -- JSON
    moves        TEXT,          -- JSON: who would join and leave each pool; NULL once decided
    PRIMARY KEY (pool, id)
);
CREATE UNIQUE INDEX pool_requests_one_pending ON pool_requests (pool) WHERE state = 'pending';
