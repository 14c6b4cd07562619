CREATE TABLE sessions (
    number INTEGER PRIMARY KEY, -- in the order that they began
    id TEXT NOT NULL UNIQUE,
    title TEXT,
    started_ms INTEGER NOT NULL, -- since 1970
    direction TEXT NOT NULL,
    engine TEXT NOT NULL,
    ledger TEXT NOT NULL, -- JSON, as of the last sentence until the session is finished
    finished INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE sentences (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id INTEGER NOT NULL,
    start_ms INTEGER NOT NULL,
    end_ms INTEGER NOT NULL,
    src TEXT NOT NULL,
    tgt TEXT NOT NULL,
    direction TEXT NOT NULL,
    dump_start_ms INTEGER, -- where its audio lies in the dump, which leaves out what was dropped
    dump_end_ms INTEGER,
    PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;

-- The sentences again, folded for searching: a line each, in order, from the id `first` on.
CREATE TABLE passages (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    first INTEGER NOT NULL,
    lines TEXT NOT NULL,
    PRIMARY KEY (session, first)
) STRICT;
