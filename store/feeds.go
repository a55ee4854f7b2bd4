package store

import "time"

// A Feed is one of a repository's lists that is polled.
type Feed string

// The feeds.
const (
	RunFeed     Feed = "runs"
	PullFeed    Feed = "pulls"
	CommentFeed Feed = "comments"
	// FailedRunFeed is read no further than its first page. Its cursor holds the ETag and, as Confirmed, when it was asked for.
	FailedRunFeed Feed = "failed runs"
)

// A Cursor says how much of a feed is stored: everything from Oldest to Newest.
type Cursor struct {
	Feed   Feed
	ETag   string // of the first page
	Newest time.Time
	// Confirmed is the time before which two polls have listed everything.
	Confirmed time.Time
	// Floor is the oldest time on the first page, or zero if that is the only one.
	Floor time.Time
	// Oldest is zero once the feed has been read to its end.
	Oldest time.Time
	// NextPage is the next page of older items to fetch. It is 0 before the first poll.
	NextPage int
}

var cursors = newTable("polls", "feed etag newest confirmed floor oldest next_page", func(c *Cursor) []any {
	return []any{&c.Feed, &c.ETag, unix{&c.Newest}, unix{&c.Confirmed}, unix{&c.Floor}, unix{&c.Oldest}, &c.NextPage}
})

// Cursor returns a feed's cursor.
func (tx *Tx) Cursor(feed Feed) Cursor {
	c, _ := cursors.one(tx, `WHERE repo_id = ? AND feed = ?`, tx.repo.ID, feed)
	c.Feed = feed
	return c
}

// SaveCursor belongs in the transaction that stores the items it covers, or a
// crash would hide them behind a 304.
func (tx *Tx) SaveCursor(c Cursor) {
	if old := tx.Cursor(c.Feed); c.Feed == RunFeed && (old.NextPage == 0 || !c.Oldest.Equal(old.Oldest)) {
		tx.change(aboutListing, nil)
	}
	cursors.put(tx, c, "repo_id", tx.repo.ID)
}

// ListedAt reports whether every run created since then is stored.
func (tx *Tx) ListedAt(t time.Time) bool {
	c := tx.Cursor(RunFeed)
	listed := c.NextPage != 0 && (c.Oldest.IsZero() || t.After(c.Oldest)) && !t.Before(tx.prunedBefore())
	if !listed { // true never turns false, so only a false needs the dependency
		tx.note(aboutListing, nil)
	}
	return listed
}

// A Page is what is remembered of a page of a list, so that it costs no quota
// while it stays the same.
type Page struct {
	List   string
	Number int
	ETag   string
	More   bool
	// Floor is the oldest time on a feed's page, or zero on its last.
	Floor time.Time
}

var pages = newTable("pages", "list number etag more floor", func(p *Page) []any {
	return []any{&p.List, &p.Number, &p.ETag, &p.More, unix{&p.Floor}}
})

// Page returns a page as last seen. One never seen has no ETag.
func (tx *Tx) Page(list string, number int) Page {
	p, _ := pages.one(tx, `WHERE repo_id = ? AND list = ? AND number = ?`, tx.repo.ID, list, number)
	p.List, p.Number = list, number
	return p
}

// SavePages belongs in the transaction that stores what was on them.
func (tx *Tx) SavePages(seen []Page) {
	for _, p := range seen {
		pages.put(tx, p, "repo_id", tx.repo.ID, "at", seconds(tx.now))
	}
}

// ForgetPages drops the pages, of all repositories, that have not changed since a time.
func (tx *Tx) ForgetPages(before time.Time) {
	tx.exec(`DELETE FROM pages WHERE at < ?`, seconds(before))
}
