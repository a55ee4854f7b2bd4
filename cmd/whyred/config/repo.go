package config

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"whyred/rules/lazy"
)

var repoName = lazy.Regexp(`^[a-z0-9_-]+/(?:\*|\.*[a-z0-9_-][a-z0-9._-]*)$`)

// A Repo is a repository, or all of an owner's.
type Repo struct {
	// Name is owner/name or owner/*, in lower case: GitHub ignores case.
	Name string
	// host is the host of the URL that named it, if one did. It is never contacted.
	host string
}

// ParseRepo reads owner/name, owner/*, a repository's URL or its git remote.
func ParseRepo(text string) (Repo, error) {
	host, path := splitAddress(text)
	if host != "" && len(path) > 2 {
		path = path[:2]
	}
	name := strings.TrimSuffix(strings.Join(path, "/"), ".git")
	switch {
	case repoName().MatchString(name):
		return Repo{name, host}, nil
	case repoName().MatchString(name + "/*"):
		return Repo{}, fmt.Errorf(`%q is not a repository; write OWNER/NAME, or "%s/*" for all of that owner's`, text, name)
	}
	return Repo{}, fmt.Errorf("%q is not a repository; write OWNER/NAME, OWNER/* or its URL", text)
}

// UnmarshalText is ParseRepo, for the configuration file.
func (r *Repo) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRepo(string(text))
	return err
}

// splitAddress returns the host, for a web address, and the path's segments.
// An SSH remote's host may be an alias, so it says nothing and is left out.
func splitAddress(text string) (host string, path []string) {
	text = strings.ToLower(strings.TrimSpace(text))
	first, _, hasPath := strings.Cut(text, "/")
	switch {
	case strings.Contains(text, "://"):
	case strings.Contains(first, "@") && strings.Contains(first, ":"):
		text = "ssh://" + strings.Replace(text, ":", "/", 1)
	case strings.Contains(first, ".") && strings.Trim(first, ".") != "" && hasPath: // no owner has a dot
		text = "https://" + text
	default:
		return "", segments(text)
	}
	address, err := url.Parse(text)
	if err != nil {
		return "", nil
	}
	if strings.HasPrefix(address.Scheme, "http") {
		host = strings.TrimPrefix(address.Hostname(), "www.")
	}
	return host, segments(address.Path)
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// Overlaps reports whether some repository is named by both.
func (r Repo) Overlaps(other Repo) bool {
	owner, name, _ := strings.Cut(r.Name, "/")
	otherOwner, otherName, _ := strings.Cut(other.Name, "/")
	return owner == otherOwner && (name == otherName || name == "*" || otherName == "*")
}

// Names lists the repositories' names, each once.
func Names(repos []Repo) []string {
	var names []string
	for _, repo := range repos {
		if !slices.Contains(names, repo.Name) {
			names = append(names, repo.Name)
		}
	}
	return names
}
