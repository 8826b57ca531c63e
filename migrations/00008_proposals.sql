-- +goose Up

-- Each merchant's last word on each key. A row is never deleted before its pool,
-- so that withdrawing gives no tries back.
CREATE TABLE proposals (
    pool         TEXT NOT NULL REFERENCES pools (name) ON DELETE CASCADE,
    product      TEXT NOT NULL,    -- the key, which may be no product's
    merchant     TEXT NOT NULL,
    id           BIGINT NOT NULL,  -- new with each submission, so that a decision is about the values that were seen
    state        TEXT NOT NULL,    -- pending, failed, accepted, rejected or withdrawn
    fields       TEXT NOT NULL,    -- JSON: [name, type, text] of each value
    failed       TEXT NOT NULL,    -- the checks that it failed, one to a line
    tries        INTEGER NOT NULL,
    submitted_ms BIGINT NOT NULL,
    decider      TEXT NOT NULL,
    decided_ms   BIGINT NOT NULL,  -- 0 until it is decided
    reason       TEXT NOT NULL,
    PRIMARY KEY (pool, product, merchant)
);
CREATE UNIQUE INDEX proposals_by_id ON proposals (pool, id);
CREATE UNIQUE INDEX proposals_one_accepted ON proposals (pool, product) WHERE state = 'accepted';
