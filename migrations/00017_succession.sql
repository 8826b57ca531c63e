-- +goose Up

-- How long a server may be silent before it loses its place. Each has its own, and trusts its place for that long.
ALTER TABLE servers ADD COLUMN term_ms BIGINT NOT NULL DEFAULT 5000;

-- The last time, in microseconds, that was given to live updates without one. The next process goes on from it.
ALTER TABLE live_head ADD COLUMN arrival BIGINT NOT NULL DEFAULT 0;
