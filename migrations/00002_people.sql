-- +goose Up

-- Users are disabled, never deleted, so that a name in the log means one person.
CREATE TABLE users (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    role       TEXT NOT NULL,
    disabled   BOOLEAN NOT NULL,
    password   TEXT NOT NULL, -- an argon2id hash; '' for a user of an identity provider
    issuer     TEXT NOT NULL, -- with subject, the identity at that provider; '' otherwise
    subject    TEXT NOT NULL,
    created_ms BIGINT NOT NULL
);
CREATE UNIQUE INDEX users_by_identity ON users (issuer, subject) WHERE issuer <> '';

CREATE TABLE teams (
    name TEXT PRIMARY KEY
);

CREATE TABLE team_members (
    team    TEXT NOT NULL REFERENCES teams (name),
    user_id TEXT NOT NULL REFERENCES users (id),
    PRIMARY KEY (user_id, team)
);

CREATE TABLE sessions (
    sha256     TEXT PRIMARY KEY, -- hexadecimal
    user_id    TEXT NOT NULL REFERENCES users (id),
    expires_ms BIGINT NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);

CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    sha256     TEXT NOT NULL UNIQUE, -- hexadecimal
    person     TEXT NOT NULL,        -- a user's id, or that of a built-in administrator
    owner      TEXT NOT NULL,        -- that person's name
    role       TEXT NOT NULL,
    scopes     TEXT,                 -- JSON
    teams      TEXT,                 -- JSON
    pools      TEXT,                 -- JSON
    rate       INTEGER NOT NULL,     -- requests a second; 0 for the default
    created_ms BIGINT NOT NULL,
    expires_ms BIGINT NOT NULL,      -- 0 for never
    used_ms    BIGINT NOT NULL       -- 0 for never
);

CREATE TABLE audit_entries (
    id      BIGINT PRIMARY KEY,
    time_ms BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    person  TEXT NOT NULL,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail  TEXT NOT NULL
);
CREATE INDEX audit_entries_by_subject ON audit_entries (subject, id);
