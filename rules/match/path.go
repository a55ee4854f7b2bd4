package match

import (
	"path"
	"strings"

	"whyred/rules/lazy"
)

// workspaces mark where runners and build tools keep a checkout, and say how many folders later it starts.
var workspaces = []struct {
	mark    string
	folders int
}{
	{".runfiles/", 1}, {"/execroot/", 1}, {"/work/", 2}, {"/_work/", 2}, {"/__w/", 2},
	{":/a/", 2}, {"/workspace/", 0}, {"/travis/build/", 2},
}

// workdirs are where images usually hold a copy of the checkout, or of one of its folders.
var workdirs = []string{"/app/", "/usr/src/app/", "/home/node/app/", "/code/", "/var/www/html/"}

// RelativePath makes a path relative to the repository. rooted reports whether
// a runner's layout showed where the repository starts.
func RelativePath(file string) (relative string, rooted bool) {
	if file == "" {
		return "", false
	}
	file = strings.ReplaceAll(strings.TrimPrefix(file, "file://"), `\`, "/")
	if len(file) > 3 && file[0] == '/' && file[2] == ':' {
		file = file[1:]
	}
	if strings.Contains(file, "://") {
		return file, false
	}
	absolute := strings.HasPrefix(file, "/") || strings.Index(file, ":/") == 1
	if absolute || strings.Contains(file, "execroot/") || strings.Contains(file, ".runfiles/") {
		file, rooted = withinWorkspace(file)
	}
	return path.Clean(file), rooted
}

func withinWorkspace(file string) (string, bool) {
	for _, w := range workspaces {
		_, rest, ok := strings.Cut("/"+file, w.mark)
		// The runner's own folders, such as _temp and _actions, lie beside the checkout.
		if !ok || w.folders != 1 && strings.HasPrefix(rest, "_") {
			continue
		}
		if parts := strings.SplitN(rest, "/", w.folders+1); len(parts) > w.folders {
			return parts[w.folders], true
		}
	}
	for _, workdir := range workdirs {
		if rest, ok := strings.CutPrefix(file, workdir); ok {
			return rest, false
		}
	}
	return file, false
}

var (
	packagePath = lazy.New(`(?i)(?:^|/)(?:node_modules|(?:site|dist)-packages|gems/[^/]*\d\.\d[^/]*|bundler/gems|_deps|\.?venv` +
		`|\.(?:cargo|m2|gradle|nuget|tox|pub-cache)|pkg/mod)/`)
	otherOutsidePath = lazy.New(`(?i)(?:^|/)(?:\.cache|hostedtoolcache|_actions)/` +
		`|^(?:/(?:usr/(?:lib|include|share|local/(?:go|lib|include))|opt|rustc|nix|Applications|Library)` +
		`|[a-z]:/Program Files.*|external|vendor)/|^(?:node:|internal/\S+\.js$)`)
)

// InPackage reports whether a path lies where a package manager installs packages.
func InPackage(file string) bool { return packagePath.MatchString(file) }

// IsDependency reports whether a relative path, as RelativePath gives it, belongs
// to a dependency or a toolchain, and so is not the project's to change.
func IsDependency(file string) bool { return InPackage(file) || otherOutsidePath.MatchString(file) }
