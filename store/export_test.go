package store

import "testing"

// These are for fixture_test.go, which imports the pipeline and so cannot be in this package.
var (
	DescribeAll   = describeAll
	LatestVersion = latestVersion
)

// EmptyTables names the tables that have no row.
func EmptyTables(t *testing.T, db *DB) (empty []string) {
	update(t, db, func(tx *Tx) {
		for _, table := range all(tx, itself[string], `SELECT name FROM sqlite_schema WHERE type = 'table'`) {
			if _, hasRow := one(tx, itself[int], `SELECT 1 FROM `+table+` LIMIT 1`); !hasRow {
				empty = append(empty, table)
			}
		}
	})
	return empty
}
