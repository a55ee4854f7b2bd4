package pipeline

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"whyred/store"
	"whyred/triage"
)

// BenchmarkBacklog reports the share of one core that goes on measuring a queue over 200 repositories.
func BenchmarkBacklog(b *testing.B) {
	const repoCount = 200
	for _, tasks := range []int{2_700, 27_000, 270_000} {
		b.Run(fmt.Sprint("tasks=", tasks), func(b *testing.B) {
			db, err := store.Open(b.Context(), filepath.Join(b.TempDir(), "whyred.db"))
			if err != nil {
				b.Fatal(err)
			}
			defer db.Close()
			var repos []int64
			now := time.Now()
			for id := range int64(repoCount) {
				repos = append(repos, id)
				if err := db.Update(b.Context(), triage.Repo{ID: id}, func(tx *store.Tx) {
					for n := range tasks / repoCount {
						tx.Queue(store.Task{Kind: store.Decide, Key: fmt.Sprint(n), At: now.Add(-time.Duration(n) * time.Hour)})
					}
				}); err != nil {
					b.Fatal(err)
				}
			}
			var backlog Backlog
			for b.Loop() {
				if err := db.View(b.Context(), triage.Repo{}, func(tx *store.Tx) { backlog = MeasureBacklog(tx, repos, now, now) }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/measureEvery(backlog).Seconds(), "%-of-a-core")
		})
	}
}
