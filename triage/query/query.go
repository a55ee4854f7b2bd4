// Package query answers everyday questions from the database alone: what is red now,
// which tests are flaky, and where an error was seen before. The terminal and the
// MCP server show its answers. It counts as the report does, with the report's code.
package query

import (
	"context"
	"errors"
	"time"

	"whyred/store"
	"whyred/triage"
)

// ErrNeverScanned means that no repository asked about has been scanned, so that no answer would be true.
var ErrNeverScanned = errors.New("nothing has been scanned yet")

// view runs a query on the repositories that "owner/name" or "owner/*" names, or on all for "".
func view(ctx context.Context, db *store.DB, name string, do func(*store.Tx, []triage.RepoStatus)) error {
	var repos []triage.RepoStatus
	err := db.View(ctx, triage.Repo{}, func(tx *store.Tx) {
		if repos = tx.ScannedReposNamed(name); len(repos) > 0 {
			do(tx, repos)
		}
	})
	if err == nil && len(repos) == 0 {
		return ErrNeverScanned
	}
	return err
}

// CheckScanned returns ErrNeverScanned unless a repository of that name has been scanned.
func CheckScanned(ctx context.Context, db *store.DB, name string) error {
	return view(ctx, db, name, func(*store.Tx, []triage.RepoStatus) {})
}

// Scans says how old an answer is.
type Scans struct {
	// Newest and Oldest are the last scans of the repositories scanned latest and longest ago.
	Newest, Oldest time.Time
	// From is how far back all of them have been scanned.
	From time.Time
}

func scansOf(repos []triage.RepoStatus) Scans {
	s := Scans{Oldest: repos[0].ScannedAt}
	for _, repo := range repos {
		s.Newest, s.From = triage.Later(s.Newest, repo.ScannedAt), triage.Later(s.From, repo.Since)
		s.Oldest = triage.Earlier(s.Oldest, repo.ScannedAt)
	}
	return s
}
