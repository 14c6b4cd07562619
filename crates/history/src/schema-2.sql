-- What version 2 adds. It only adds tables, so a file of version 1 that cannot be written is read with empty ones.

-- A sentence has a row here only if there is something to say.
CREATE TABLE details (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    sentence INTEGER NOT NULL,
    untranslated INTEGER NOT NULL,
    words TEXT NOT NULL, -- JSON: [text, start_ms, end_ms] for each
    side TEXT, -- in a call: you or them
    PRIMARY KEY (session, sentence)
) STRICT;

CREATE TABLE gaps (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id INTEGER NOT NULL,
    start_ms INTEGER NOT NULL,
    end_ms INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;
