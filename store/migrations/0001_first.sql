-- +goose Up
-- Times are Unix seconds, 0 for none. Run and job ids are unique on one GitHub host.

-- Facts.
CREATE TABLE repos (
  id             INTEGER PRIMARY KEY,
  name           TEXT NOT NULL COLLATE NOCASE,
  default_branch TEXT NOT NULL,
  url            TEXT NOT NULL,
  archived       INTEGER NOT NULL,
  since          INTEGER NOT NULL DEFAULT 0, -- failures from then on get a verdict
  proofs_since   INTEGER NOT NULL DEFAULT 0, -- reruns from then on are read for flakes
  scanned_at     INTEGER NOT NULL DEFAULT 0,
  had_model      INTEGER NOT NULL DEFAULT 0, -- at the last poll
  setup_checked  INTEGER NOT NULL DEFAULT 0,
  lacks_setup    INTEGER NOT NULL DEFAULT 0  -- copilot-setup-steps.yml
) STRICT;

CREATE TABLE runs (
  id             INTEGER PRIMARY KEY,
  repo_id        INTEGER NOT NULL,
  attempt        INTEGER NOT NULL,
  workflow_id    INTEGER NOT NULL,
  workflow       TEXT NOT NULL,
  path           TEXT NOT NULL,
  event          TEXT NOT NULL,
  branch         TEXT NOT NULL,
  head_sha       TEXT NOT NULL,
  head_repo_id   INTEGER NOT NULL,
  head_owner     TEXT NOT NULL,
  fork           INTEGER NOT NULL,
  actor          TEXT NOT NULL,
  head_author    TEXT NOT NULL,
  head_at        INTEGER NOT NULL,
  conclusion     TEXT NOT NULL,
  created_at     INTEGER NOT NULL,
  started_at     INTEGER NOT NULL,
  url            TEXT NOT NULL,
  pr             INTEGER NOT NULL,
  pull_sought    INTEGER NOT NULL,
  known_attempts INTEGER NOT NULL,
  etag           TEXT NOT NULL DEFAULT '',
  checked_at     INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX runs_by_commit ON runs (repo_id, head_sha, workflow_id, created_at);
CREATE INDEX runs_by_branch ON runs (repo_id, branch, workflow_id, created_at);
CREATE INDEX runs_of_forks ON runs (repo_id, branch) WHERE fork;
CREATE INDEX runs_by_pull ON runs (repo_id, pr, created_at) WHERE pr != 0;
CREATE INDEX runs_not_green ON runs (repo_id, started_at) WHERE conclusion NOT IN ('success', 'skipped') OR attempt > 1;

CREATE TABLE jobs (
  id            INTEGER PRIMARY KEY, -- minus the run's id, for a run that failed with no job
  run_id        INTEGER NOT NULL,
  attempt       INTEGER NOT NULL,
  name          TEXT NOT NULL,
  conclusion    TEXT NOT NULL,
  started_at    INTEGER NOT NULL,
  completed_at  INTEGER NOT NULL,
  url           TEXT NOT NULL,
  labels        TEXT NOT NULL,
  runner        TEXT NOT NULL,
  runner_group  TEXT NOT NULL,
  copy          INTEGER NOT NULL,
  stranded      INTEGER NOT NULL,
  failed_step   INTEGER NOT NULL,
  skipped_steps TEXT NOT NULL
) STRICT;
CREATE INDEX jobs_by_run ON jobs (run_id);
CREATE INDEX passing_jobs ON jobs (completed_at) WHERE conclusion IN ('success', 'skipped');

CREATE TABLE pulls (
  repo_id      INTEGER NOT NULL,
  number       INTEGER NOT NULL,
  author       TEXT NOT NULL,
  branch       TEXT NOT NULL,
  head_repo_id INTEGER NOT NULL,
  head_sha     TEXT NOT NULL,
  base_branch  TEXT NOT NULL,
  base_sha     TEXT NOT NULL,
  merged       INTEGER NOT NULL,
  created_at   INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL,
  closed_at    INTEGER NOT NULL,
  moved_at     INTEGER NOT NULL,
  url          TEXT NOT NULL,
  PRIMARY KEY (repo_id, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX pulls_by_branch ON pulls (repo_id, branch);

CREATE TABLE commits (
  repo_id INTEGER NOT NULL,
  sha     TEXT NOT NULL,
  parent  TEXT NOT NULL,
  at      INTEGER NOT NULL,
  search  INTEGER NOT NULL,
  PRIMARY KEY (repo_id, sha)
) STRICT, WITHOUT ROWID;

CREATE TABLE changes (
  repo_id  INTEGER NOT NULL,
  from_sha TEXT NOT NULL,
  to_sha   TEXT NOT NULL,
  own_of   INTEGER NOT NULL,
  body     TEXT NOT NULL, -- paths and sizes, never the patch
  at       INTEGER NOT NULL,
  UNIQUE (repo_id, from_sha, to_sha, own_of)
) STRICT;
CREATE INDEX changes_by_age ON changes (at);

CREATE TABLE readings (
  job_id INTEGER PRIMARY KEY,
  at     INTEGER NOT NULL,
  body   TEXT NOT NULL
) STRICT;
CREATE INDEX readings_by_age ON readings (at);

CREATE TABLE commands (
  repo_id    INTEGER NOT NULL,
  pr         INTEGER NOT NULL,
  comment_id INTEGER NOT NULL,
  verb       TEXT NOT NULL,
  class      TEXT NOT NULL,
  check_name TEXT NOT NULL,
  author     TEXT NOT NULL,
  at         INTEGER NOT NULL,
  state      TEXT NOT NULL,
  UNIQUE (repo_id, pr, comment_id, verb, class, check_name)
) STRICT;

-- Conclusions.
CREATE TABLE verdicts ( -- a row for each time that the ruling changed
  id       INTEGER PRIMARY KEY,
  job_id   INTEGER NOT NULL,
  at       INTEGER NOT NULL,
  evidence TEXT NOT NULL, -- apart from the body, so that retention can empty it
  body     TEXT NOT NULL
) STRICT;
CREATE INDEX verdicts_by_job ON verdicts (job_id);
CREATE INDEX verdicts_with_evidence ON verdicts (at) WHERE evidence != '[]';

CREATE TABLE cases ( -- the latest word on each failed job, narrow enough to scan
  job_id         INTEGER PRIMARY KEY,
  repo_id        INTEGER NOT NULL,
  failed_at      INTEGER NOT NULL,
  seen_at        INTEGER NOT NULL,
  verdict_id     INTEGER NOT NULL,
  class          TEXT NOT NULL,
  first_class    TEXT NOT NULL,
  kind           TEXT NOT NULL,
  own_tier       TEXT NOT NULL,
  cause_key      TEXT NOT NULL,
  summary        TEXT NOT NULL,
  test           TEXT NOT NULL,
  mend           TEXT NOT NULL,
  unread         INTEGER NOT NULL,
  feedback       TEXT NOT NULL DEFAULT '',
  outcome        TEXT NOT NULL DEFAULT 'open',
  judgement      TEXT NOT NULL DEFAULT 'open',
  ended_at       INTEGER NOT NULL DEFAULT 0,
  passed_in      INTEGER NOT NULL DEFAULT 0,
  agent_attempts INTEGER NOT NULL DEFAULT 0,
  origin         TEXT NOT NULL DEFAULT 'person',
  blockers       TEXT NOT NULL DEFAULT '',
  fix_lines      INTEGER NOT NULL DEFAULT 0,
  fix_by_agent   INTEGER NOT NULL DEFAULT 0,
  weakening      TEXT NOT NULL DEFAULT '',
  fix            TEXT NOT NULL DEFAULT 'null'
) STRICT;
CREATE INDEX cases_by_time ON cases (failed_at);
CREATE INDEX cases_by_cause ON cases (repo_id, cause_key, failed_at);

CREATE TABLE flakes (
  repo_id       INTEGER NOT NULL,
  test          TEXT NOT NULL,
  signature     TEXT NOT NULL,
  rules_version TEXT NOT NULL,
  job_id        INTEGER NOT NULL,
  pr            INTEGER NOT NULL,
  branch        TEXT NOT NULL,
  failed_at     INTEGER NOT NULL,
  passed_at     INTEGER NOT NULL,
  failed_url    TEXT NOT NULL,
  passed_url    TEXT NOT NULL
) STRICT;
CREATE INDEX flakes_by_test ON flakes (repo_id, test, failed_at);
CREATE INDEX flakes_by_job ON flakes (job_id);

CREATE TABLE explanations (
  id      INTEGER PRIMARY KEY,
  repo_id INTEGER NOT NULL,
  cause   TEXT NOT NULL,
  at      INTEGER NOT NULL,
  tokens  INTEGER NOT NULL,
  prompt  TEXT NOT NULL, -- apart from the body, so that retention can empty it
  body    TEXT NOT NULL
) STRICT;
CREATE INDEX explanations_by_cause ON explanations (repo_id, cause);
CREATE INDEX explanations_by_time ON explanations (at, tokens);
CREATE INDEX explanations_with_prompt ON explanations (at) WHERE prompt != '';

CREATE TABLE comments (
  repo_id    INTEGER NOT NULL,
  pr         INTEGER NOT NULL,
  comment_id INTEGER NOT NULL,
  body_hash  TEXT NOT NULL,
  suspected  INTEGER NOT NULL,
  PRIMARY KEY (repo_id, pr)
) STRICT, WITHOUT ROWID;

-- Bookkeeping.
CREATE TABLE listings ( -- what a name in github.repos stood for, a page a row
  pattern    TEXT NOT NULL COLLATE NOCASE,
  page       INTEGER NOT NULL,
  etag       TEXT NOT NULL,
  more       INTEGER NOT NULL,
  checked_at INTEGER NOT NULL,
  repo_ids   TEXT NOT NULL,
  PRIMARY KEY (pattern, page)
) STRICT;

CREATE TABLE polls (
  repo_id   INTEGER NOT NULL,
  feed      TEXT NOT NULL,
  etag      TEXT NOT NULL,
  newest    INTEGER NOT NULL,
  floor     INTEGER NOT NULL,
  oldest    INTEGER NOT NULL,
  next_page INTEGER NOT NULL,
  PRIMARY KEY (repo_id, feed)
) STRICT, WITHOUT ROWID;

CREATE TABLE work (
  id      INTEGER PRIMARY KEY,
  repo_id INTEGER NOT NULL,
  kind    TEXT NOT NULL,
  key     TEXT NOT NULL,
  pr      INTEGER NOT NULL,
  lane    INTEGER NOT NULL,
  stage   INTEGER NOT NULL,
  at      INTEGER NOT NULL,           -- of the event, so that the newest goes first
  version INTEGER NOT NULL DEFAULT 0, -- rises when it is queued again
  due_at  INTEGER NOT NULL DEFAULT 0, -- nanoseconds
  tries   INTEGER NOT NULL DEFAULT 0,
  error   TEXT NOT NULL DEFAULT '',
  UNIQUE (repo_id, kind, key)
) STRICT;
CREATE INDEX work_in_order ON work (lane, at);
CREATE INDEX work_by_pull ON work (repo_id, pr, stage);

CREATE TABLE interests ( -- the facts that each conclusion was drawn from
  topic  INTEGER NOT NULL,
  job_id INTEGER NOT NULL,
  kind   TEXT NOT NULL,
  PRIMARY KEY (topic, job_id, kind)
) STRICT, WITHOUT ROWID;
CREATE INDEX interests_by_job ON interests (job_id, kind);
