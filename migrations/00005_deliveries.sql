-- +goose Up

CREATE TABLE webhook_targets (
    name           TEXT PRIMARY KEY,
    url            TEXT NOT NULL,    -- '' for the config's target, whose URL and secret are not stored
    secret         TEXT NOT NULL,
    old_secret     TEXT NOT NULL,    -- signs too, until old_secret_ms
    old_secret_ms  BIGINT NOT NULL,
    filter         TEXT NOT NULL,    -- JSON
    created_ms     BIGINT NOT NULL,
    last_delivery  BIGINT NOT NULL,  -- the newest id given out, so that none is given twice
    failures       INTEGER NOT NULL, -- attempts that have failed since one last succeeded
    due_ms         BIGINT NOT NULL   -- no attempt before this
);

-- Both the outbox and the log.
CREATE TABLE webhook_deliveries (
    target     TEXT NOT NULL REFERENCES webhook_targets (name) ON DELETE CASCADE,
    id         BIGINT NOT NULL,
    message    TEXT NOT NULL, -- the webhook-id header
    type       TEXT NOT NULL,
    pool       TEXT NOT NULL,
    body       TEXT NOT NULL, -- JSON, as sent
    state      TEXT NOT NULL, -- pending, delivered or failed
    attempts   TEXT,          -- JSON
    created_ms BIGINT NOT NULL,
    PRIMARY KEY (target, id)
);
CREATE INDEX webhook_deliveries_pending ON webhook_deliveries (target, id) WHERE state = 'pending';
