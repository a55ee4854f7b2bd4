// Package daemon is what `whyred run` adds to a scan: schedules, the report on
// disk, and health and metrics over HTTP.
package daemon

import (
	"context"

	"github.com/robfig/cron/v3"
)

// Ticks fires on a schedule until ctx ends. Ticks that come while the receiver
// is busy merge into one, so its work neither overlaps nor piles up.
func Ticks(ctx context.Context, schedule cron.Schedule) <-chan struct{} {
	ticks := make(chan struct{}, 1)
	clock := cron.New()
	clock.Schedule(schedule, cron.FuncJob(func() {
		select {
		case ticks <- struct{}{}:
		default:
		}
	}))
	clock.Start()
	context.AfterFunc(ctx, func() { clock.Stop() })
	return ticks
}
