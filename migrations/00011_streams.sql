-- +goose Up

CREATE TABLE streams (
    name       TEXT PRIMARY KEY, -- without regard to letter case
    layout     TEXT NOT NULL,    -- JSON: its columns, how each is read and where it is stored
    revision   BIGINT NOT NULL,  -- counts the writes to its table
    watched_ms BIGINT NOT NULL   -- when its features and alerts were last brought up to date
);

CREATE TABLE stream_alerts (
    stream   TEXT NOT NULL REFERENCES streams (name) ON DELETE CASCADE,
    alert    TEXT NOT NULL,
    subject  TEXT NOT NULL, -- the key or group that it is firing for; empty for the whole stream
    since_ms BIGINT NOT NULL,
    PRIMARY KEY (stream, alert, subject)
);
