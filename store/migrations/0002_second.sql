-- +goose Up
-- Format 2. Times are Unix seconds, 0 for none.

-- Facts.
ALTER TABLE repos RENAME COLUMN proofs_since TO flakes_since;
ALTER TABLE repos ADD COLUMN pruned_before INTEGER NOT NULL DEFAULT 0;  -- runs from before then may have been deleted
ALTER TABLE repos ADD COLUMN no_pulls INTEGER NOT NULL DEFAULT 0;       -- pull requests are switched off
ALTER TABLE repos ADD COLUMN checks_refused INTEGER NOT NULL DEFAULT 0; -- when the credential last could not read Checks
ALTER TABLE repos ADD COLUMN rules_version TEXT NOT NULL DEFAULT '';    -- at the last poll

-- A stored_ column holds '=' where its value follows from other rows: see derived.go.
ALTER TABLE runs RENAME COLUMN url TO stored_url;
ALTER TABLE runs RENAME COLUMN path TO stored_path;
ALTER TABLE runs ADD COLUMN pull_assigned INTEGER NOT NULL DEFAULT 0; -- its log has said which of two pull requests it belongs to
ALTER TABLE runs ADD COLUMN updated_at INTEGER NOT NULL DEFAULT 0;
DROP INDEX runs_by_commit;
DROP INDEX runs_not_green;
CREATE INDEX runs_by_workflow ON runs (repo_id, workflow_id, created_at, conclusion);
CREATE INDEX runs_watched ON runs (repo_id, started_at) WHERE checked_at >= 0 AND conclusion NOT IN ('success', 'skipped');
CREATE INDEX runs_by_commit ON runs (substr(head_sha, 1, 10), workflow_id);

ALTER TABLE jobs RENAME COLUMN url TO stored_url;
ALTER TABLE jobs ADD COLUMN steps_passed INTEGER NOT NULL DEFAULT 0; -- it ended badly after all of its steps had passed
ALTER TABLE jobs ADD COLUMN stopped INTEGER NOT NULL DEFAULT 0;      -- it was cancelled along with others
ALTER TABLE jobs ADD COLUMN failed_step_started_at INTEGER NOT NULL DEFAULT 0;
DROP INDEX passing_jobs;

ALTER TABLE commits ADD COLUMN pr INTEGER NOT NULL DEFAULT 0; -- the pull request that its subject names

ALTER TABLE changes ADD COLUMN lines TEXT NOT NULL DEFAULT '{}'; -- line numbers of edits and names added, never the patch
-- These do not say which check they weaken. They are fetched again if they are needed.
DELETE FROM changes WHERE body LIKE '%"weakens":%';

-- Retention counts from the time of the failure, not from when it was stored.
UPDATE readings SET at = coalesce((SELECT nullif(completed_at, 0) FROM jobs WHERE id = job_id), at);

CREATE TABLE workflows (
  repo_id   INTEGER NOT NULL,
  id        INTEGER NOT NULL,
  name      TEXT NOT NULL, -- empty if GitHub does not list it
  named_at  INTEGER NOT NULL,
  tolerates TEXT NOT NULL, -- the jobs that have failed in a run that passed
  path      TEXT NOT NULL DEFAULT '', -- of its first run
  PRIMARY KEY (repo_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE code_owners (
  repo_id   INTEGER PRIMARY KEY,
  path      TEXT NOT NULL, -- empty if the repository has no such file
  etag      TEXT NOT NULL,
  run_id    INTEGER NOT NULL, -- the default branch's latest run when it was looked for
  sought_at INTEGER NOT NULL, -- when it was last looked for in every folder where it may be
  body      TEXT NOT NULL
) STRICT;

-- Conclusions.
DROP INDEX verdicts_with_evidence;
ALTER TABLE verdicts RENAME COLUMN evidence TO stored_evidence;

ALTER TABLE cases ADD COLUMN whose TEXT NOT NULL DEFAULT 'unclear';
ALTER TABLE cases ADD COLUMN first_whose TEXT NOT NULL DEFAULT 'unclear';
ALTER TABLE cases ADD COLUMN pruned INTEGER NOT NULL DEFAULT 0;    -- its log text is gone
ALTER TABLE cases ADD COLUMN other_tests TEXT NOT NULL DEFAULT ''; -- the next few that failed beside `test`, a line each
CREATE INDEX cases_with_text ON cases (failed_at) WHERE NOT pruned;
CREATE INDEX cases_by_end ON cases (ended_at, failed_at);
CREATE INDEX cases_by_category ON cases (kind, origin, own_tier, failed_at);
-- It holds all that ranking flaky tests reads of a case: see flaky.go.
CREATE INDEX cases_of_tests ON cases (failed_at, job_id, repo_id, ended_at, class, kind, outcome, cause_key, test, other_tests)
  WHERE test != '' OR other_tests != '' OR class = 'flaky';

-- Format 1 kept the verdicts of a case that it had withdrawn.
DELETE FROM verdicts WHERE job_id NOT IN (SELECT job_id FROM cases);

-- Each stored verdict gets the grade that its own evidence supports. A line that
-- no rule named ("fallback") was a guess, and a guess is "probably" at most.
CREATE TEMP VIEW graded AS
SELECT id, job_id, class, CASE
    WHEN class IN ('flaky', 'base-already-red') THEN 'not-yours'
    WHEN class = 'unknown' OR kind IN ('timeout', 'memory') AND base != 'red' THEN 'unclear'
    WHEN class != 'code' THEN iif(guess, 'probably-not', 'not-yours')
    ELSE as_code
  END AS whose, as_code
FROM (
  SELECT *, CASE
      WHEN shared AND NOT touched THEN 'probably-not'
      WHEN base = 'green' OR touched THEN iif(guess, 'probably-yours', 'yours')
      ELSE 'unclear'
    END AS as_code
  FROM (
    SELECT id, job_id, body ->> 'class' AS class, body ->> 'kind' AS kind, body ->> 'base' AS base,
      body ->> 'rule' IS 'fallback' AS guess, body ->> 'touched' IS 1 AS touched,
      coalesce(json_array_length(body, '$.shared_with'), 0) >= 3 AS shared
    FROM verdicts));

-- A failure that was first read after its rerun has no verdict of its first class.
UPDATE cases SET
  whose = (SELECT whose FROM graded WHERE id = cases.verdict_id),
  first_whose = coalesce(
    (SELECT whose FROM graded WHERE job_id = cases.job_id AND class = cases.first_class ORDER BY id LIMIT 1),
    (SELECT as_code FROM graded WHERE id = cases.verdict_id AND cases.first_class = 'code'),
    iif(first_class IN ('flaky', 'base-already-red'), 'not-yours', 'unclear'));

UPDATE verdicts SET body = json_set(body, '$.whose', (SELECT whose FROM graded WHERE graded.id = verdicts.id));
DROP VIEW graded;

-- A reason was a bare sentence. The first only repeated the class, and the last goes with the witnesses.
UPDATE verdicts SET body = json_set(json_remove(body, '$.reasons'), '$.why', json((
    SELECT json_group_array(json_object(
      'text', value,
      'obvious', json(iif(key = 0, 'true', 'false')),
      'witnesses', iif(key = json_array_length(body, '$.reasons') - 1, body -> 'witnesses', NULL)) ORDER BY key)
    FROM json_each(body, '$.reasons'))))
  WHERE body -> 'reasons' IS NOT NULL;

UPDATE cases SET other_tests = coalesce((SELECT group_concat(name, char(10)) FROM (
  SELECT DISTINCT failure.value ->> 'test' AS name FROM verdicts, json_each(verdicts.body, '$.failures') failure
  WHERE verdicts.id = cases.verdict_id AND name != '' AND name != cases.test LIMIT 10)), '');

-- Every flake so far was a blip that passed on its own commit.
ALTER TABLE flakes RENAME TO blips;
ALTER TABLE blips ADD COLUMN identity TEXT NOT NULL DEFAULT '';
ALTER TABLE blips ADD COLUMN error_type TEXT NOT NULL DEFAULT '';
ALTER TABLE blips ADD COLUMN same_commit INTEGER NOT NULL DEFAULT 1;
ALTER TABLE blips ADD COLUMN workflow_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE blips ADD COLUMN run_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE blips ADD COLUMN job TEXT NOT NULL DEFAULT '';
UPDATE blips SET workflow_id = runs.workflow_id, run_id = runs.id, job = jobs.name
  FROM jobs JOIN runs ON runs.id = jobs.run_id WHERE jobs.id = blips.job_id;
CREATE INDEX blips_by_workflow ON blips (repo_id, workflow_id, failed_at);

ALTER TABLE explanations ADD COLUMN failed_at INTEGER NOT NULL DEFAULT 0; -- of the job whose log was sent
UPDATE explanations SET failed_at = coalesce((SELECT max(failed_at) FROM cases WHERE cases.repo_id = explanations.repo_id
  AND cause_key = substr(cause, 1, instr(cause, ' ') - 1) AND cases.failed_at <= explanations.at), at);
DROP INDEX explanations_with_prompt;
CREATE INDEX explanations_with_text ON explanations (failed_at) WHERE cause != '';

ALTER TABLE comments RENAME COLUMN suspected TO may_exist;
ALTER TABLE comments ADD COLUMN author TEXT NOT NULL DEFAULT ''; -- whom whyred writes as

-- Bookkeeping.
ALTER TABLE polls ADD COLUMN confirmed INTEGER NOT NULL DEFAULT 0; -- two polls have listed everything before then
UPDATE polls SET confirmed = newest;

DROP INDEX work_in_order;
DROP INDEX work_by_pull;
ALTER TABLE work RENAME COLUMN stage TO rank;
ALTER TABLE work ADD COLUMN queued_at INTEGER NOT NULL DEFAULT 0;
-- Only the backfill, lane 0, is ranked by stage. Paging through the past has the new lane 5. A task that only waits has no error.
UPDATE work SET queued_at = unixepoch(), rank = iif(lane = 0, rank, 0), lane = iif(kind = 'history', 5, lane),
  error = iif(error IN ('held back', 'a fact has yet to arrive'), '', error);
CREATE INDEX work_in_order ON work (lane, rank, at DESC);
CREATE INDEX work_by_pull ON work (repo_id, pr, kind);

ALTER TABLE interests RENAME TO dependencies;
DROP INDEX interests_by_job;
CREATE INDEX dependencies_by_job ON dependencies (job_id, kind);

CREATE TABLE pages ( -- of lists that are asked for again while they may change
  repo_id INTEGER NOT NULL,
  list    TEXT NOT NULL,
  number  INTEGER NOT NULL,
  etag    TEXT NOT NULL,
  more    INTEGER NOT NULL,
  floor   INTEGER NOT NULL,
  at      INTEGER NOT NULL,
  PRIMARY KEY (repo_id, list, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE guesses ( -- verdicts that rest on a guess which no model has read
  job_id    INTEGER PRIMARY KEY,
  repo_id   INTEGER NOT NULL,
  failed_at INTEGER NOT NULL,
  tries     INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX guesses_in_order ON guesses (repo_id, tries, failed_at DESC);

CREATE TABLE notifications ( -- what the chat channel last heard about a default branch
  repo_id INTEGER PRIMARY KEY, -- 0 for the report
  checks  TEXT NOT NULL,
  at      INTEGER NOT NULL
) STRICT;

CREATE TABLE compaction ( -- one row
  wanted        INTEGER NOT NULL, -- the file may hold traces of deleted text
  at            INTEGER NOT NULL,
  repacked_size INTEGER NOT NULL DEFAULT 0 -- in bytes, after the last Repack
) STRICT;
INSERT INTO compaction (wanted, at) SELECT EXISTS (SELECT 1 FROM cases), 0;

-- Search. It comes last, so that its triggers do not fire on the updates above.
-- The words of each case's latest verdict, for search. Triggers keep them, so they
-- follow whatever changes a verdict, retention included. The first word stands for
-- the repository, which lets a search of one skip the others' rows.
-- The index keeps no copy of the text, so a row is removed by giving its words again,
-- before they change. contentless_delete would spare that, but SQLite before 3.43,
-- as in Debian 12, could then not dump the file.
CREATE VIRTUAL TABLE search USING fts5(words, content = '', tokenize = 'unicode61 remove_diacritics 0');

CREATE VIEW searchable AS
SELECT cases.job_id, concat_ws(' ', 'inrepo' || cases.repo_id, cases.summary, body ->> '$.cause.text',
    (SELECT group_concat(concat_ws(' ', value ->> 'file', value ->> 'test', value ->> 'message'), ' ')
      FROM json_each(body, '$.failures') WHERE type = 'object'),
    (SELECT group_concat(value ->> 'text', ' ') FROM json_each(iif(stored_evidence = '=',
      (SELECT readings.body -> 'evidence' FROM readings WHERE readings.job_id = cases.job_id), stored_evidence)) WHERE type = 'object')
  ) AS words
FROM cases JOIN verdicts ON verdicts.id = cases.verdict_id;

INSERT INTO search (rowid, words) SELECT * FROM searchable;

-- +goose StatementBegin
CREATE TRIGGER search_new_case AFTER INSERT ON cases BEGIN
  INSERT INTO search (rowid, words) SELECT * FROM searchable WHERE job_id = new.job_id;
END;
CREATE TRIGGER search_before_case BEFORE UPDATE OF verdict_id, summary ON cases
WHEN new.verdict_id != old.verdict_id OR new.summary != old.summary BEGIN
  INSERT INTO search (search, rowid, words) SELECT 'delete', * FROM searchable WHERE job_id = old.job_id;
END;
CREATE TRIGGER search_after_case AFTER UPDATE OF verdict_id, summary ON cases
WHEN new.verdict_id != old.verdict_id OR new.summary != old.summary BEGIN
  INSERT INTO search (rowid, words) SELECT * FROM searchable WHERE job_id = new.job_id;
END;
CREATE TRIGGER search_before_verdict BEFORE UPDATE OF body, stored_evidence ON verdicts
WHEN new.stored_evidence != old.stored_evidence
  OR json_extract(new.body, '$.cause', '$.failures') != json_extract(old.body, '$.cause', '$.failures')
BEGIN
  INSERT INTO search (search, rowid, words) SELECT 'delete', * FROM searchable WHERE job_id = old.job_id;
END;
CREATE TRIGGER search_after_verdict AFTER UPDATE OF body, stored_evidence ON verdicts
WHEN new.stored_evidence != old.stored_evidence
  OR json_extract(new.body, '$.cause', '$.failures') != json_extract(old.body, '$.cause', '$.failures')
BEGIN
  INSERT INTO search (rowid, words) SELECT * FROM searchable WHERE job_id = new.job_id;
END;
CREATE TRIGGER search_deleted_case BEFORE DELETE ON cases BEGIN
  INSERT INTO search (search, rowid, words) SELECT 'delete', * FROM searchable WHERE job_id = old.job_id;
END;
CREATE TRIGGER search_deleted_reading BEFORE DELETE ON readings BEGIN
  UPDATE verdicts SET stored_evidence = '[]' WHERE job_id = old.job_id AND stored_evidence = '=';
END;
-- +goose StatementEnd
