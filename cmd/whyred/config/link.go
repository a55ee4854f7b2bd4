package config

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"whyred/rules/lazy"
)

// A Link is what the URL of a job, run or pull request points at.
type Link struct {
	Repo    Repo
	PR      int
	RunID   int64
	Attempt int
	JobID   int64
}

// shortPull is a pull request as GitHub and "whyred list" abbreviate it.
var shortPull = lazy.Regexp(`^\s*([\w-]+/[\w.-]+)#(\d+)\s*$`)

// IsLink tells a web address, or owner/name#12, from a file's name.
func IsLink(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	host, _, hasPath := strings.Cut(strings.TrimPrefix(text, "www."), "/")
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://") ||
		hasPath && isCloudWebsite(host) || shortPull().MatchString(text)
}

// ParseLink reads a URL as a browser shows it, or owner/name#12.
func ParseLink(text string) (Link, error) {
	if m := shortPull().FindStringSubmatch(text); m != nil && positive(m[2]) != 0 {
		repo, err := ParseRepo(m[1])
		return Link{Repo: repo, PR: int(positive(m[2]))}, err
	}
	var link Link
	if _, path := splitAddress(text); len(path) > 2 {
		link = linkBelow(path[2:])
	}
	repo, err := ParseRepo(text)
	if err != nil || link == (Link{}) || strings.HasSuffix(repo.Name, "*") {
		return Link{}, fmt.Errorf("%q is not the URL of a job, run or pull request; "+
			"those end in /actions/runs/ID/job/ID, /actions/runs/ID or /pull/NUMBER", text)
	}
	link.Repo = repo
	// A pull request's Checks tab names the selected job in the query.
	if address, err := url.Parse(strings.TrimSpace(text)); err == nil && link.PR != 0 {
		if job := positive(address.Query().Get("check_run_id")); job != 0 {
			link.PR, link.JobID = 0, job
		}
	}
	return link, nil
}

// linkBelow reads the path after owner/name. It is zero for any other page.
func linkBelow(path []string) Link {
	after := func(word string) int64 {
		if i := slices.Index(path, word); i >= 0 && i+1 < len(path) {
			return positive(path[i+1])
		}
		return 0
	}
	switch {
	case path[0] == "pull":
		return Link{PR: int(after("pull"))}
	case path[0] == "runs": // the older address of a job
		return Link{JobID: after("runs")}
	case path[0] == "actions" && after("runs") != 0:
		return Link{RunID: after("runs"), Attempt: int(after("attempts")), JobID: after("job")}
	}
	return Link{}
}

func positive(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return max(n, 0)
}
