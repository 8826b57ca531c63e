-- +goose Up

CREATE TABLE saved_views (
    id         TEXT PRIMARY KEY,
    person     TEXT NOT NULL,    -- who owns it
    owner      TEXT NOT NULL,    -- and their name, to show
    name_key   TEXT NOT NULL,
    shared     BOOLEAN NOT NULL,
    draft      TEXT NOT NULL,    -- JSON
    updated_ms BIGINT NOT NULL,
    UNIQUE (person, name_key)
);
