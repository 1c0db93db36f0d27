-- Two processes may both find the tables missing. The number spells "Gatewrit".
SELECT pg_advisory_xact_lock(5143520210845788532);
CREATE TABLE IF NOT EXISTS gatewright_stores (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    namespace text NOT NULL UNIQUE,
    revision bigint NOT NULL DEFAULT 0,
    head bytea
);
CREATE TABLE IF NOT EXISTS gatewright_records (
    store integer,
    key bytea,
    body bytea NOT NULL,
    PRIMARY KEY (store, key)
);
CREATE TABLE IF NOT EXISTS gatewright_postings (
    store integer,
    posting bytea,
    PRIMARY KEY (store, posting)
);
