"""The tables. A released step is never changed: a new version of the schema is one more step."""

APPLICATION_ID = 0x50574248  # "PWBH"

# Long values have tables of their own, so that lists read only short rows.
_VERSION_1 = """
CREATE TABLE state (revision INTEGER NOT NULL, most_bytes INTEGER);
INSERT INTO state VALUES (0, NULL);

CREATE TABLE texts (number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, text TEXT NOT NULL);

CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    started REAL NOT NULL,
    project_id TEXT,
    project_path TEXT,
    project_name TEXT NOT NULL,
    starred INTEGER NOT NULL DEFAULT 0,
    note TEXT NOT NULL DEFAULT '',
    folded_note TEXT NOT NULL DEFAULT ''
);
CREATE INDEX runs_by_project_id ON runs (project_id);
CREATE INDEX runs_by_project_path ON runs (project_path);

CREATE TABLE calls (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    model TEXT NOT NULL,
    variant TEXT,
    version INTEGER NOT NULL REFERENCES texts,
    setup INTEGER NOT NULL REFERENCES texts,
    request INTEGER NOT NULL REFERENCES texts,
    folded_prompt INTEGER NOT NULL REFERENCES texts,
    folded_answer INTEGER REFERENCES texts,
    finish TEXT,
    excerpt TEXT NOT NULL DEFAULT '',
    input_tokens INTEGER,
    output_tokens INTEGER,
    dollars REAL
);
CREATE INDEX calls_by_run ON calls (run);
CREATE INDEX calls_by_version ON calls (version);
CREATE INDEX calls_by_setup ON calls (setup);
CREATE INDEX calls_by_request ON calls (request);
CREATE INDEX calls_by_prompt ON calls (folded_prompt);
CREATE INDEX calls_by_answer ON calls (folded_answer);

CREATE TABLE chunks (
    number INTEGER PRIMARY KEY,
    call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
    batch TEXT NOT NULL
);
CREATE INDEX chunks_by_call ON chunks (call);

CREATE TABLE spending (
    project_id TEXT NOT NULL,
    project_path TEXT NOT NULL,
    calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    dollars REAL NOT NULL,
    unpriced_calls INTEGER NOT NULL,
    PRIMARY KEY (project_id, project_path)
)
"""

STEPS = (_VERSION_1,)
TEXT_COLUMNS = ("version", "setup", "request", "folded_prompt", "folded_answer")  # those of `calls` that name a text
