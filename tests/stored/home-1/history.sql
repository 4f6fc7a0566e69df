PRAGMA auto_vacuum = 2;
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
INSERT INTO "calls" VALUES(1,1,'lab/tiny',NULL,1,2,3,4,5,'length','Shelf 3，左边',40,9,3.8e-05);
INSERT INTO "calls" VALUES(2,2,'lab/tiny',NULL,1,2,3,4,6,'error','lab answered 400: This model''s maximum context length is 8 tokens. However, you requested 9 tokens.',NULL,NULL,NULL);
INSERT INTO "calls" VALUES(3,3,'lab/tiny',NULL,1,2,3,4,7,'error','lab answered 400: temperature is not supported.',NULL,NULL,NULL);
INSERT INTO "calls" VALUES(4,4,'lab/tiny','terse',8,9,10,11,12,'cancelled','4',NULL,NULL,NULL);
CREATE TABLE chunks (
    number INTEGER PRIMARY KEY,
    call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
    batch TEXT NOT NULL
);
INSERT INTO "chunks" VALUES(1,1,'[[0.006161, "Recorded", {"id": "1a5ec39bef1b"}], [0.294156, "Sent", {}], [0.464112, "ReasoningDelta", {"text": "Look it up."}], [0.464249, "Prefix", {"text": "Shelf"}], [0.464254, "TextDelta", {"text": " 3"}], [0.464262, "TokenOdds", {"token": " 3", "logprob": -0.25, "alternatives": [[" 4", -1.5]]}], [0.464343, "TextDelta", {"text": "，左边"}], [0.464484, "ToolCallDelta", {"index": 0, "name": "find", "arguments": "{\"colour\": \"blue\"}", "id": "call_1"}], [0.464618, "Usage", {"input_tokens": 40, "output_tokens": 9, "cached_tokens": 16, "cache_write_tokens": 8, "reasoning_tokens": 3}], [0.465005, "Carried", {"data": "{\"openai-chat\": [[\"own\", {\"reasoning_content\": \"Look it up.\"}], [\"call\", {}]]}"}], [0.465043, "Note", {"text": "The answer was cut off at the token limit."}], [0.468415, "Cost", {"dollars": 3.8e-05}], [0.468646, "Finish", {"reason": "length"}]]');
INSERT INTO "chunks" VALUES(2,2,'[[4.6e-05, "Recorded", {"id": "7019ee8f2bc5"}], [0.006648, "Sent", {}], [0.013637, "Finish", {"reason": "error", "error": {"kind": "context_too_large", "message": "lab answered 400: This model''s maximum context length is 8 tokens. However, you requested 9 tokens.", "current_size": 9, "target_size": 8}}]]');
INSERT INTO "chunks" VALUES(3,3,'[[5e-05, "Recorded", {"id": "360d97c3cf0f"}], [0.00246, "Sent", {}], [0.013344, "Finish", {"reason": "error", "error": {"kind": "bad_request", "message": "lab answered 400: temperature is not supported.", "refused": "temperature"}}]]');
INSERT INTO "chunks" VALUES(4,4,'[[3e-05, "Recorded", {"id": "a9d22c23fdb7"}], [0.003254, "Sent", {}], [0.007454, "TextDelta", {"text": " 4"}]]');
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
INSERT INTO "runs" VALUES(1,'1a5ec39bef1b',1.7985152759399027824e+09,'5d1c0a','/projects/shop.json','Shop 商店',1,'The best 最好','the best 最好');
INSERT INTO "runs" VALUES(2,'7019ee8f2bc5',1.79851527643046593665e+09,'5d1c0a','/projects/shop.json','Shop 商店',0,'','');
INSERT INTO "runs" VALUES(3,'360d97c3cf0f',1.79851527645651173593e+09,'5d1c0a','/projects/shop.json','Shop 商店',0,'','');
INSERT INTO "runs" VALUES(4,'a9d22c23fdb7',1.7985152764810795784e+09,'5d1c0a','/projects/shop.json','Shop 商店',0,'','');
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
INSERT INTO "spending" VALUES('5d1c0a','/projects/shop.json',4,40,9,3.8e-05,1);
INSERT INTO "spending" VALUES('5d1c0a','',6,66,42,0.000117,0);
CREATE TABLE state (revision INTEGER NOT NULL, most_bytes INTEGER);
INSERT INTO "state" VALUES(12,67108864);
CREATE TABLE texts (number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, text TEXT NOT NULL);
INSERT INTO "texts" VALUES(1,'1e55f8bcd581fed4d10af34ea418d5ab','{"format": 1, "id": "5d1c0a", "name": "Shop 商店", "locale": "zh", "layers": {"system": [{"id": "role", "text": "You sell {{ things }}."}], "instruction": [{"text": "Keep {braces}.", "engine": "static"}, {"enabled": false, "text": "Off."}, {"examples": [{"input": "Red pen", "output": "Shelf 2"}]}, {"history": "turns"}], "original_desk": [{"text": "Stock: {stock}", "engine": "fstring", "translations": {"zh": ["库存：", "{stock}"]}}], "current_desk": "{% for shelf in shelves %}[{{ shelf }}]{% endfor %}", "prefix": "Shelf"}, "variables": {"things": "pens", "stock": 12, "shelves": [1, 2], "input": "Blue pen", "turns": [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Welcome."}]}, "params": {"temperature": 0, "stop": ["END"], "extra": {"top_k": 40}}, "models": ["lab/tiny"], "variants": {"terse": {"blocks": {"role": {"text": "One word."}}, "params": {"max_tokens": 5}}}, "cases": [{"input": "Blue pen", "expected": "3"}, {"input": "绿笔", "expected": "4"}, {"input": "Ink", "expected": "3", "__id": "ink"}], "checks": [{"type": "contains", "value": "{{ expected }}"}]}');
INSERT INTO "texts" VALUES(2,'3c93ace2f1849097b6858c7f243c0696','{"entry": "lab/tiny", "given": {}, "fingerprint": "3314abf75729", "notes": []}');
INSERT INTO "texts" VALUES(3,'25f1e67e25e8471ff400df789e03f459','{"url": "http://127.0.0.1:43469/v1/chat/completions", "body": {"model": "tiny", "messages": [{"role": "system", "content": "You sell pens.\n\nKeep {braces}."}, {"role": "user", "content": "Red pen"}, {"role": "assistant", "content": "Shelf 2"}, {"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Welcome."}, {"role": "user", "content": "库存：\n12\n\nBlue pen\n\n[1][2]"}, {"role": "assistant", "content": "Shelf"}], "continue_final_message": true, "add_generation_prompt": false, "temperature": 0, "stop": ["END"], "stream": true, "stream_options": {"include_usage": true}, "top_k": 40}}');
INSERT INTO "texts" VALUES(4,'1f1b1c6cb79eafdfbd4a05ff0b390547','shop 商店
you sell pens.

keep {braces}.
red pen
shelf 2
hello
welcome.
库存:
12

blue pen

[1][2]
shelf');
INSERT INTO "texts" VALUES(5,'22234604c068113880d5f356c2c93d72','shelf 3,左边
find({"colour": "blue"})

look it up.');
INSERT INTO "texts" VALUES(6,'5416738a8eca30441637d4625dd1a387','
lab answered 400: this model''s maximum context length is 8 tokens. however, you requested 9 tokens.
');
INSERT INTO "texts" VALUES(7,'e91f573e46b41133da75c0a896329953','
lab answered 400: temperature is not supported.
');
INSERT INTO "texts" VALUES(8,'95a2db7b6bdc7ab07c34511c672cada1','{"format": 1, "id": "5d1c0a", "name": "Shop 商店", "locale": "zh", "layers": {"system": [{"id": "role", "text": "One word."}], "instruction": [{"text": "Keep {braces}.", "engine": "static"}, {"enabled": false, "text": "Off."}, {"examples": [{"input": "Red pen", "output": "Shelf 2"}]}, {"history": "turns"}], "original_desk": [{"text": "Stock: {stock}", "engine": "fstring", "translations": {"zh": ["库存：", "{stock}"]}}], "purpose": "{{ input }}", "intermediate": [], "current_desk": "{% for shelf in shelves %}[{{ shelf }}]{% endfor %}", "prefix": "Shelf"}, "variables": {"things": "pens", "stock": 12, "shelves": [1, 2], "input": "Blue pen", "turns": [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Welcome."}]}, "params": {"temperature": 0, "max_tokens": 5, "stop": ["END"], "extra": {"top_k": 40}}, "models": ["lab/tiny"], "variants": {"terse": {"blocks": {"role": {"text": "One word."}}, "params": {"max_tokens": 5}}}, "cases": [{"input": "Blue pen", "expected": "3"}, {"input": "绿笔", "expected": "4"}, {"input": "Ink", "expected": "3", "__id": "ink"}], "checks": [{"type": "contains", "value": "{{ expected }}"}]}');
INSERT INTO "texts" VALUES(9,'ffb8c3550d4a77e6e64dc2bfea80e414','{"entry": {"model": "lab/tiny", "variant": "terse", "prefix": "emulated"}, "given": {"input": "绿笔"}, "fingerprint": "18765e0eb6dc", "notes": ["The prefix is emulated: the model is told to start with it, and may not."]}');
INSERT INTO "texts" VALUES(10,'d1813c0b3e4fb486315cf54b7b6e71df','{"url": "http://127.0.0.1:43469/v1/chat/completions", "body": {"model": "tiny", "messages": [{"role": "system", "content": "One word.\n\nKeep {braces}."}, {"role": "user", "content": "Red pen"}, {"role": "assistant", "content": "Shelf 2"}, {"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Welcome."}, {"role": "user", "content": "库存：\n12\n\n绿笔\n\n[1][2]\n\nBegin your answer with exactly the following text, and go on from there:\nShelf"}], "temperature": 0, "max_tokens": 5, "stop": ["END"], "stream": true, "stream_options": {"include_usage": true}, "top_k": 40}}');
INSERT INTO "texts" VALUES(11,'72b2b01eaf3c66a1be27ade17d9abeeb','shop 商店
one word.

keep {braces}.
red pen
shelf 2
hello
welcome.
库存:
12

绿笔

[1][2]
shelf');
INSERT INTO "texts" VALUES(12,'9492eada59b3757693b51fefcf7fcc37',' 4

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
INSERT INTO "sqlite_sequence" VALUES('runs',4);
INSERT INTO "sqlite_sequence" VALUES('calls',4);
COMMIT;
