-- +goose Up

-- Live updates move a pool's members on from its snapshot. They are then the
-- snapshot's, with the transitions after feed_base applied.
ALTER TABLE pools ADD COLUMN feed_base BIGINT NOT NULL DEFAULT 0;
-- The last transition that a webhook has announced.
ALTER TABLE pools ADD COLUMN feed_told BIGINT NOT NULL DEFAULT 0;
UPDATE pools SET feed_base = feed_head, feed_told = feed_head;

-- How many transitions a row stands for, ending at seq. Old ones are merged.
ALTER TABLE pool_transitions ADD COLUMN span BIGINT NOT NULL DEFAULT 1;
-- A checksum of the members in order after a live change, which a restart compares.
ALTER TABLE pool_transitions ADD COLUMN order_sum BIGINT NOT NULL DEFAULT 0;

-- The blobs of live values that an index of them names. Snapshots name the index.
CREATE TABLE snapshot_segments (
    index_hash TEXT NOT NULL REFERENCES snapshot_blobs (hash) ON DELETE CASCADE,
    hash       TEXT NOT NULL,
    PRIMARY KEY (index_hash, hash)
);

CREATE INDEX webhook_deliveries_pending_by_pool ON webhook_deliveries (target, pool, type) WHERE state = 'pending';
