-- +goose Up

-- The ClickHouse servers that hold all that was acknowledged of the tables that are not sharded.
CREATE TABLE copies (
    token   TEXT PRIMARY KEY, -- also kept on the server, so it goes with that server's disk
    address TEXT NOT NULL,    -- where the server was when it joined
    place   BIGINT NOT NULL,  -- the lowest that is not joining leads
    joining BOOLEAN NOT NULL  -- it is written, and not yet read
);
