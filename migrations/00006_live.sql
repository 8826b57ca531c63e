-- +goose Up

-- One row. Every writer of the log updates it first, so positions commit in order.
CREATE TABLE live_head (
    id        INTEGER PRIMARY KEY,
    position  BIGINT NOT NULL, -- of the last batch
    rewrites  BIGINT NOT NULL, -- steps of compaction, so that two servers cannot both take one
    entries   BIGINT NOT NULL, -- values in the log
    bytes     BIGINT NOT NULL,
    rejects   BIGINT NOT NULL  -- Kafka updates ever rejected
);
INSERT INTO live_head VALUES (1, 0, 0, 0, 0, 0);

-- A row is one batch or, once compacted, what still counts of those up to its position.
CREATE TABLE live_log (
    position BIGINT PRIMARY KEY,
    entries  BIGINT NOT NULL,
    data     BYTEA NOT NULL
);

-- The latest updates from Kafka that were rejected, since no caller hears of those.
CREATE TABLE live_rejects (
    place      TEXT PRIMARY KEY, -- topic, partition, offset and index, so that a redelivery adds none
    reason     TEXT NOT NULL,
    record     TEXT NOT NULL,
    created_ms BIGINT NOT NULL
);
