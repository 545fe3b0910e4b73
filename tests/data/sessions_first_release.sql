-- A dump of a sessions.db with index layout 1 and analyser 2, as the first release wrote it.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    session TEXT NOT NULL,      -- the transcript's own id, which subagents and copied files share
    cwd TEXT NOT NULL,
    started TEXT NOT NULL,
    forked INTEGER NOT NULL,
    project TEXT,
    path TEXT,                  -- where the transcript was last seen; NULL if it never was
    excluded INTEGER NOT NULL DEFAULT 0
);
INSERT INTO conversations VALUES(1,'claude-code','main','/srv/orchard','2026-03-03T12:00:01.000Z',1,'orchard','/gone/.claude/projects/-srv-orchard/main.jsonl',0);
INSERT INTO conversations VALUES(2,'pi','fork','/srv/orchard','2026-03-09T12:00:00.000Z',1,'orchard','/gone/.pi/agent/sessions/--project--/2026-03-09_fork.jsonl',0);
INSERT INTO conversations VALUES(3,'pi','parent','/srv/orchard','2026-03-02T12:00:00.000Z',0,'orchard','/gone/.pi/agent/sessions/--project--/2026-03-02_parent.jsonl',0);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL,
    entry TEXT NOT NULL,
    copy INTEGER NOT NULL,      -- another conversation holds the original, which is the one searched
    line INTEGER,
    role TEXT NOT NULL,
    timestamp TEXT NOT NULL,
    text TEXT NOT NULL
);
INSERT INTO messages VALUES(1000000016,3371017541184940757,'main-1',0,2,'user','2026-03-03T12:00:01.000Z','TypeError: medlar is undefined');
INSERT INTO messages VALUES(1000000017,5927021097783051831,'main-2',0,3,'assistant','2026-03-03T12:00:02.000Z','Import it first');
INSERT INTO messages VALUES(2000000023,-3537219347623652910,'parent-1',1,2,'user','2026-03-02T12:00:01.000Z','Which quince do we plant?');
INSERT INTO messages VALUES(2000000024,7027206719432660262,'parent-2',1,3,'assistant','2026-03-02T12:00:02.000Z','Selalu simpan cadangan di brankas 🚀');
INSERT INTO messages VALUES(2000000025,2209961954403347897,'fork-own',0,4,'user','2026-03-09T12:00:01.000Z','Мы перенесли базу на новый сервер');
INSERT INTO messages VALUES(3000000030,-3537219347623652910,'parent-1',0,2,'user','2026-03-02T12:00:01.000Z','Which quince do we plant?');
INSERT INTO messages VALUES(3000000031,7027206719432660262,'parent-2',0,3,'assistant','2026-03-02T12:00:02.000Z','Selalu simpan cadangan di brankas 🚀');
CREATE TABLE files (
    key BLOB PRIMARY KEY,       -- a hash, so that files which are left out leave no name behind
    modified INTEGER,           -- with size, NULL until the file has been read to its end
    size INTEGER,
    conversation INTEGER,
    offset INTEGER NOT NULL,
    line INTEGER NOT NULL,
    seal BLOB NOT NULL,
    tip TEXT NOT NULL,
    branched INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO files VALUES(X'06dd288bb281ceb2c8d5b7b2',1798230818345059332,540,3,540,3,X'4b0630bd0a3cbd62','parent-2',0);
INSERT INTO files VALUES(X'8c05725a9ea06f8a446b01d0',1798230818346119296,505,1,505,3,X'a11b7d7f7a56f439','',0);
INSERT INTO files VALUES(X'c3d9f9f1e709b9d655404950',1798230818345476323,953,2,953,4,X'9afc468c0992f48f','parent-2',0);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO settings VALUES('exclusions','e3b0c44298fc1c149afbf4c8');
INSERT INTO settings VALUES('index','layout 1, analyser 2, scanner 3eae50d9041a6d99');
INSERT INTO settings VALUES('index made','1798230821.00669');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','words','words',0,'CREATE VIRTUAL TABLE words USING fts5(
        terms, asked UNINDEXED, label UNINDEXED, columnsize=0, tokenize="ascii tokenchars ''+#.-''"
    )');
CREATE TABLE IF NOT EXISTS 'words_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO words_data VALUES(1,X'05190000');
INSERT INTO words_data VALUES(10,X'000000000101010001010101');
INSERT INTO words_data VALUES(137438953473,X'0000016b07306272616e6b618b96c1bc1f02060108636164616e67616e8b96c1bc1f0204010264698b96c1bc1f020502016f8b96c1bc1e020401056572726f7283dceb941002070105666972737483dceb941102040106696d706f727483dceb9411020202017383dceb9410020402017483dceb9411020301066d65646c617283dceb941002030105706c616e748b96c1bc1e020601057175696e638b96c1bc1e0203010673656c616c758b96c1bc1f02020205696d70616e8b96c1bc1f020301047479706583dceb9410020605056572726f7283dceb941002020107756e646566696e83dceb94100205010277658b96c1bc1e02050204686963688b96c1bc1e02020108d0b1d0b0d0b7d18387b9d6a81902040203bcd18b87b9d6a81902020203bdd0b087b9d6a81902050407bed0b2d18bd0b887b9d6a81902060211bfd0b5d180d0b5d0bdd0b5d181d0bbd0b887b9d6a8190203010cd181d0b5d180d0b2d0b5d18087b9d6a8190207040f110b0a0e0e0f0a0a0f0e0e0f0e0d0e100b0d110c0c101a');
CREATE TABLE IF NOT EXISTS 'words_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO words_idx VALUES(1,X'',2);
CREATE TABLE IF NOT EXISTS 'words_content'(id INTEGER PRIMARY KEY, c0, c1, c2);
INSERT INTO words_content VALUES(1000000016,' typeerror medlar is undefin type error ','','typeerror');
INSERT INTO words_content VALUES(1000000017,' import it first ','','');
INSERT INTO words_content VALUES(2000000025,' мы перенесли базу на новыи сервер ','','');
INSERT INTO words_content VALUES(3000000030,' which quinc do we plant ',' which quinc do we plant ','');
INSERT INTO words_content VALUES(3000000031,' selalu simpan cadangan di branka ','','');
CREATE TABLE IF NOT EXISTS 'words_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO words_config VALUES('version',4);
CREATE TABLE vocabulary (term TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO vocabulary VALUES('branka');
INSERT INTO vocabulary VALUES('cadangan');
INSERT INTO vocabulary VALUES('di');
INSERT INTO vocabulary VALUES('do');
INSERT INTO vocabulary VALUES('error');
INSERT INTO vocabulary VALUES('first');
INSERT INTO vocabulary VALUES('import');
INSERT INTO vocabulary VALUES('is');
INSERT INTO vocabulary VALUES('it');
INSERT INTO vocabulary VALUES('medlar');
INSERT INTO vocabulary VALUES('plant');
INSERT INTO vocabulary VALUES('quinc');
INSERT INTO vocabulary VALUES('selalu');
INSERT INTO vocabulary VALUES('simpan');
INSERT INTO vocabulary VALUES('type');
INSERT INTO vocabulary VALUES('typeerror');
INSERT INTO vocabulary VALUES('undefin');
INSERT INTO vocabulary VALUES('we');
INSERT INTO vocabulary VALUES('which');
INSERT INTO vocabulary VALUES('базу');
INSERT INTO vocabulary VALUES('мы');
INSERT INTO vocabulary VALUES('на');
INSERT INTO vocabulary VALUES('новыи');
INSERT INTO vocabulary VALUES('перенесли');
INSERT INTO vocabulary VALUES('сервер');
CREATE TABLE unindexed (id INTEGER PRIMARY KEY);
CREATE INDEX conversations_by_session ON conversations (session);
CREATE INDEX conversations_by_age ON conversations (excluded, started);
CREATE INDEX messages_by_time ON messages (timestamp, role, fingerprint, entry);
CREATE INDEX files_by_conversation ON files (conversation);
PRAGMA writable_schema=OFF;
COMMIT;
