-- A history as schema version 1 wrote it. Never change it: every later version must read it.
PRAGMA application_id = 1347895880;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "calls" VALUES(1,1,'test/tiny',NULL,1,2,3,4,5,'stop','SELECT 1;',11,7,0.25);
INSERT INTO "calls" VALUES(2,2,'test/tiny',NULL,1,2,6,7,8,'error','Too long',NULL,NULL,NULL);
CREATE TABLE chunks (
    number INTEGER PRIMARY KEY,
    call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
    batch TEXT NOT NULL
);
INSERT INTO "chunks" VALUES(1,1,'[[0.000624, "Recorded", {"id": "60c0d86af76f"}], [0.000647, "Sent", {}], [0.00065, "ReasoningDelta", {"text": "Easy."}], [0.000652, "Prefix", {"text": "SELECT"}], [0.000653, "TextDelta", {"text": " 1;"}], [0.000655, "TokenOdds", {"token": " 1;", "logprob": -0.5, "alternatives": [[" 2;", -1.5]]}], [0.000656, "ToolCallDelta", {"index": 0, "name": "run", "arguments": "{\"a\": 1}"}], [0.00066, "Usage", {"input_tokens": 11, "output_tokens": 7, "cached_tokens": 3, "cache_write_tokens": 2, "reasoning_tokens": 1}], [0.000665, "Cost", {"dollars": 0.25}], [0.000666, "Note", {"text": "A note."}], [0.000668, "Finish", {"reason": "stop"}]]');
INSERT INTO "chunks" VALUES(2,2,'[[5.1e-05, "Recorded", {"id": "dd3c61648119"}], [6.3e-05, "Finish", {"reason": "error", "error": {"kind": "context_too_large", "message": "Too long", "current_size": 9, "target_size": 8}}]]');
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
INSERT INTO "runs" VALUES(1,'60c0d86af76f',1.79819567763369131093e+09,'a1b2c3',NULL,'SQL writer',1,'The best','the best');
INSERT INTO "runs" VALUES(2,'dd3c61648119',1.79819567764529323573e+09,'a1b2c3',NULL,'SQL writer',0,'','');
CREATE TABLE spending (
    project_id TEXT NOT NULL,
    project_path TEXT NOT NULL,
    calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    dollars REAL NOT NULL,
    unpriced_calls INTEGER NOT NULL,
    PRIMARY KEY (project_id, project_path)
);
INSERT INTO "spending" VALUES('a1b2c3','',2,11,7,0.25,0);
CREATE TABLE state (revision INTEGER NOT NULL, most_bytes INTEGER);
INSERT INTO "state" VALUES(6,NULL);
CREATE TABLE texts (number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, text TEXT NOT NULL);
INSERT INTO "texts" VALUES(1,'6a80236f54fad6bef6b97a93c9302125','{"format": 1, "id": "a1b2c3", "name": "SQL writer", "layers": {"system": "You write SQL.", "prefix": "SELECT"}, "variables": {"input": "用户"}, "params": {"temperature": 0}}');
INSERT INTO "texts" VALUES(2,'6217ab9f96b51496b8b380f894876bdd','{"entry": "test/tiny", "given": {}, "fingerprint": "f1", "notes": []}');
INSERT INTO "texts" VALUES(3,'2f0fff0687bf1f2198f03199ebd559cf','{"url": "http://127.0.0.1/v1/chat/completions", "body": {"messages": ["You write SQL.\n用户"]}}');
INSERT INTO "texts" VALUES(4,'8ee53eeccb84cdb5fb3cd70e6495f7dd','sql writer
you write sql.
用户');
INSERT INTO "texts" VALUES(5,'74544e023ac5aa77124f55eade9d7de6','select 1;
run({"a": 1})

easy.');
INSERT INTO "texts" VALUES(6,'57155dfdf908b3a5aa0265cefd4a15dc','{"url": "http://127.0.0.1/v1/chat/completions", "body": {"messages": ["Hi"]}}');
INSERT INTO "texts" VALUES(7,'689bd3ac67f260683a7ccc2fa9b7852d','sql writer
hi');
INSERT INTO "texts" VALUES(8,'e3964556013d662d6b410c221dd17b96','
too long
');
CREATE INDEX runs_by_project_id ON runs (project_id);
CREATE INDEX runs_by_project_path ON runs (project_path);
CREATE INDEX calls_by_run ON calls (run);
CREATE INDEX calls_by_version ON calls (version);
CREATE INDEX calls_by_setup ON calls (setup);
CREATE INDEX calls_by_request ON calls (request);
CREATE INDEX calls_by_prompt ON calls (folded_prompt);
CREATE INDEX calls_by_answer ON calls (folded_answer);
CREATE INDEX chunks_by_call ON chunks (call);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
INSERT INTO "sqlite_sequence" VALUES('calls',2);
COMMIT;
