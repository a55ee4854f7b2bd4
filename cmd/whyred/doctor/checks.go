package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"whyred/cmd/whyred/config"
	"whyred/cmd/whyred/terminal"
	"whyred/store"
	"whyred/triage/github"
)

func (d *doctor) checkRules() {
	file := d.Config.Scan.RulesFile
	engine, err := d.NewEngine(file)
	if err == nil && file != "" && len(engine.Test()) > 0 {
		err = fmt.Errorf(`with %s, some samples do not hold; "whyred rules test" lists them`, file)
	}
	if !d.failed("rules", err) {
		d.pass("rules", terminal.RuleCount(engine, file))
	}
}

func (d *doctor) checkDatabase(ctx context.Context) {
	path := d.Config.Database
	db, err := d.OpenDatabase(ctx)
	switch {
	case errors.Is(err, store.ErrNoDatabase):
		if !d.failed("database", writable(filepath.Dir(path), "database")) {
			d.pass("database", path+" will be made by the first scan")
		}
	case !d.failed("database", err):
		defer db.Close()
		if !d.failed("database", cmp.Or(db.Check(ctx), writable(filepath.Dir(path), "database"))) {
			d.pass("database", path)
			d.checkBacklog(ctx, db)
		}
	}
}

// writable tries the folder, or the nearest one above it that exists.
func writable(dir, key string) error {
	probe, err := os.CreateTemp(dir, ".whyred-doctor-")
	if parent := filepath.Dir(dir); errors.Is(err, os.ErrNotExist) && parent != dir {
		return writable(parent, key)
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w; fix that, or change %s in the configuration", dir, errors.Unwrap(err), key)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (d *doctor) checkGitHub(ctx context.Context) {
	client, err := d.NewGitHub()
	if !d.failed("credentials", err) {
		login := config.GitHubToken().Variable
		if d.Config.GitHub.AppID != 0 {
			login = fmt.Sprintf("the key of App %d", d.Config.GitHub.AppID)
		}
		d.pass("credentials", fmt.Sprintf("found %s, for %s", login, d.Config.GitHub.APIURL))
	}
	if d.failed("repository", d.ChooseRepos()) || err != nil {
		return
	}
	for _, pattern := range config.Names(d.Config.GitHub.Repos) {
		readable := true
		for _, probe := range client.CheckAccess(ctx, pattern) {
			switch {
			case probe.Err == nil:
			case probe.Optional:
				d.warn("repository", fmt.Sprintf("%s: %v", probe.Name, probe.Err))
			case errors.Is(probe.Err, github.ErrUnauthorized):
				d.failed("credentials", probe.Err)
				return
			default:
				readable = false
				d.failed("repository", fmt.Errorf("%s: %w", probe.Name, probe.Err))
			}
		}
		if readable {
			d.pass("repository", pattern+": runs, pull requests and commits can be read")
		}
	}
	if left := client.Usage().Remaining; left > 0 {
		d.pass("quota", english.Plural(left, "request", "")+" left this hour")
	}
}

func (d *doctor) checkComments() {
	settings := d.Config.Comment
	if !settings.Post {
		d.pass("comments", `off; preview them with "whyred scan --dry-run", then set post = true under [comment]`)
		return
	}
	d.pass("comments", `on; they need "Pull requests: write", which cannot be tried without posting`)
	d.warnOfUnscanned("comments", "comment.repos", settings.Repos)
}

func (d *doctor) checkReports() {
	settings := d.Config.Report
	if len(settings.Formats) == 0 || settings.Dir == "" || d.failed("report", writable(settings.Dir, "report.dir")) {
		return
	}
	next := settings.Schedule.Next(time.Now()).Local().Format("Mon 2 Jan 15:04 MST")
	d.pass("report", fmt.Sprintf(`"whyred run" would write the next on %s, in %s`, next, settings.Dir))
}

// checkNotifications makes no request: a webhook cannot be tried without posting.
func (d *doctor) checkNotifications() {
	const what = "notifications"
	webhook, err := d.NewWebhook()
	switch {
	case d.failed(what, err):
		return
	case webhook == nil:
		d.pass(what, "off; set WHYRED_WEBHOOK_URL to a Slack-style incoming webhook")
		return
	case !config.IsPrivateChannel(config.WebhookURL().Value):
		d.warn(what, "WHYRED_WEBHOOK_URL is not encrypted, so others on the network can read it; use https")
	}
	d.pass(what, "on; WHYRED_WEBHOOK_URL is well formed, and cannot be tried without posting")
	d.warnOfUnscanned(what, "notify.repos", d.Config.Notify.Repos)
}

// warnOfUnscanned names the repositories under a key that github.repos leaves out.
func (d *doctor) warnOfUnscanned(what, key string, repos []config.Repo) {
	for _, repo := range repos {
		if !slices.ContainsFunc(d.Config.GitHub.Repos, repo.Overlaps) {
			d.warn(what, repo.Name+" is in "+key+" but is not scanned; add it to github.repos")
		}
	}
}
