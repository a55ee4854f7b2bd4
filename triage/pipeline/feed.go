package pipeline

import (
	"context"
	"maps"
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// A feed is a list that GitHub gives newest first.
type feed interface {
	// fetchNew reads pages until it reaches items that an earlier poll has seen.
	fetchNew(ctx context.Context) (feedUpdate, error)
	// fetchPast gets the next page of what came before the first poll.
	fetchPast(ctx context.Context) (save func(*store.Tx), err error)
}

// A feedUpdate is what a poll has read of a feed.
type feedUpdate struct {
	save    func(*store.Tx)
	changed bool
	// floor is the time after which every item has been seen as it is now.
	floor time.Time
	// dropped holds the ids of the awaited items that are missing from where they belong.
	dropped []int64
	// moved means that the repository has a new name.
	moved bool
}

type list[T any] struct {
	worker
	name store.Feed
	get  func(ctx context.Context, repo triage.Repo, page int, etag string) (github.Page[T], error)
	save func(*store.Tx, []T)
	time func(T) time.Time
	// awaited holds the times of the items that are expected to change, by id.
	awaited map[int64]time.Time
	id      func(T) int64 // needed only with awaited
}

func (l list[T]) cursor(ctx context.Context) (c store.Cursor, err error) {
	err = l.view(ctx, func(tx *store.Tx) { c = tx.Cursor(l.name) })
	return c, err
}

// floor is the oldest time on a page, or zero if nothing lies beyond it.
func (l list[T]) floor(page github.Page[T]) time.Time {
	if !page.More || len(page.Items) == 0 {
		return time.Time{}
	}
	return l.time(page.Items[len(page.Items)-1])
}

// fetchNew reads each stretch of a feed in two polls, since one can miss an item:
// a replica may lag, or a deletion shift the pages.
func (l list[T]) fetchNew(ctx context.Context) (feedUpdate, error) {
	known, err := l.cursor(ctx)
	if err != nil {
		return feedUpdate{}, err
	}
	first, err := l.get(ctx, l.repo, 1, known.ETag)
	if err != nil {
		return feedUpdate{}, err
	}
	next := l.advance(known, first)
	items, top, floor := first.Items, next.Newest, next.Floor
	awaited, dropped := slices.Collect(maps.Values(l.awaited)), l.droppedFrom(first, time.Time{})
	var pages []store.Page
	for n := 2; known.NextPage != 0 && !floor.IsZero() && (!floor.Before(known.Confirmed) || worthPaging(awaited, top, floor)); n++ {
		get := func(etag string) (github.Page[T], error) { return l.get(ctx, l.repo, n, etag) }
		page, seen, err := readPage(ctx, l.worker, string(l.name), n, get)
		if err != nil {
			return feedUpdate{}, err
		}
		if !page.Unchanged {
			seen.Floor = l.floor(page)
			items, pages = append(items, page.Items...), append(pages, seen)
		}
		dropped = append(dropped, l.droppedFrom(page, floor)...)
		top, floor = floor, seen.Floor
	}
	return feedUpdate{changed: !first.Unchanged, floor: floor, dropped: dropped, moved: first.Moved, save: func(tx *store.Tx) {
		l.save(tx, items)
		tx.SavePages(pages)
		if now := tx.Cursor(l.name); now.NextPage != 0 { // the past may have been paged meanwhile
			next.NextPage, next.Oldest = now.NextPage, now.Oldest
		}
		tx.SaveCursor(next)
	}}, nil
}

// droppedFrom returns the awaited items that a changed page should hold, and does not. top is zero for the first page.
func (l list[T]) droppedFrom(page github.Page[T], top time.Time) (ids []int64) {
	for id, t := range l.awaited {
		belongs := !page.Unchanged && t.After(l.floor(page)) && (top.IsZero() || t.Before(top))
		if belongs && !slices.ContainsFunc(page.Items, func(item T) bool { return l.id(item) == id }) {
			ids = append(ids, id)
		}
	}
	return ids
}

// advance returns a cursor as it is after a poll that began with a first page.
func (l list[T]) advance(c store.Cursor, first github.Page[T]) store.Cursor {
	c.Confirmed = c.Newest
	if !first.Unchanged {
		c.ETag, c.Floor = first.ETag, l.floor(first)
	}
	if len(first.Items) > 0 && l.time(first.Items[0]).After(c.Newest) {
		c.Newest = l.time(first.Items[0])
	}
	if c.NextPage == 0 {
		c.NextPage, c.Oldest, c.Confirmed = 2, c.Floor, justAfter(c.Floor)
	}
	return c
}

// justAfter returns a time just after a page's oldest item, so that a poll stops at that page.
func justAfter(floor time.Time) time.Time {
	if floor.IsZero() {
		return floor
	}
	return floor.Add(time.Second)
}

// confirmedPages is how many pages of the first backfill are read a second time.
const confirmedPages = 4

func (l list[T]) fetchPast(ctx context.Context) (func(*store.Tx), error) {
	known, err := l.cursor(ctx)
	if err != nil {
		return nil, err
	}
	page, err := l.get(ctx, l.repo, known.NextPage, "")
	if err != nil {
		return nil, err
	}
	return func(tx *store.Tx) {
		l.save(tx, page.Items)
		cursor := tx.Cursor(l.name)
		if cursor.NextPage++; l.floor(page).Before(cursor.Oldest) {
			cursor.Oldest = l.floor(page)
		}
		// The newest pages may hold a fresh failure, so the next poll reads them again.
		seen := store.Page{List: string(l.name), Number: known.NextPage, ETag: page.ETag, Floor: l.floor(page)}
		if seen.Number <= confirmedPages {
			tx.SavePages([]store.Page{seen})
			cursor.Confirmed = justAfter(seen.Floor)
		}
		tx.SaveCursor(cursor)
	}, nil
}

// readPage asks for a page with the ETag that it had, and returns what to remember of it.
func readPage[T any](ctx context.Context, w worker, list string, number int,
	get func(etag string) (github.Page[T], error),
) (page github.Page[T], seen store.Page, err error) {
	if err = w.view(ctx, func(tx *store.Tx) { seen = tx.Page(list, number) }); err != nil {
		return page, seen, err
	}
	if page, err = get(seen.ETag); err == nil && !page.Unchanged {
		seen.ETag, seen.More = page.ETag, page.More
	}
	return page, seen, err
}
