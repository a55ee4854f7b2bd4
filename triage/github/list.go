package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// getList is get for a list, which is the whole answer or, with a key, that field of it. Total is the
// answer's total_count. A page of runs is over a megabyte, so items are decoded and converted one at a time.
func getList[From, To any](ctx context.Context, c *Client, owner, path, etag, key string, convert func(*From) To,
) (page Page[To], total int, err error) {
	var items []To
	readItems := func(d *json.Decoder) error {
		return eachIn(d, '[', func() error {
			var item From
			err := d.Decode(&item)
			items = append(items, convert(&item))
			return err
		})
	}
	page, err = getWith[To](ctx, c, owner, path, etag, func(d *json.Decoder) error {
		if key == "" {
			return readItems(d)
		}
		return eachIn(d, '{', func() error {
			switch name, err := d.Token(); {
			case err != nil:
				return err
			case name == key:
				return readItems(d)
			case name == "total_count":
				return d.Decode(&total)
			}
			return d.Decode(new(json.RawMessage))
		})
	})
	if err == nil {
		page.Items = items
	}
	return page, total, err
}

// eachIn calls read for each element of the array, or field of the object, that comes next. Null has none.
func eachIn(d *json.Decoder, opening json.Delim, read func() error) error {
	token, err := d.Token()
	if err != nil || token == nil {
		return err
	}
	if token != opening {
		return fmt.Errorf("GitHub's answer is not a list: it has %.40v where %v belongs", token, opening)
	}
	for err == nil && d.More() {
		err = read()
	}
	if err == nil {
		_, err = d.Token()
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
