package triage

import "strings"

// A Change is the difference between two commits.
type Change struct {
	Files   []FileChange `json:"files"`
	Commits int          `json:"commits,omitempty"`
	// Partial means that files may be missing from the list.
	Partial bool `json:"partial,omitempty"`
	// Rewritten means that the older commit is no ancestor of the newer.
	Rewritten bool `json:"rewritten,omitempty"`
	// TookInBase means that the range merges or is rebased on another branch.
	TookInBase bool `json:"took_in_base,omitempty"`
}

// A FileChange is one file's part of a Change.
type FileChange struct {
	Path     string `json:"path"`
	Previous string `json:"previous,omitempty"` // before a rename
	Deleted  bool   `json:"deleted,omitempty"`
	Lines    int    `json:"lines"` // added and removed
	// Weakens says how the change weakens a check, if it does.
	Weakens string `json:"weakens,omitempty"`
	// Patch is unified diff hunks. It may hold secrets, so it is never stored.
	Patch string `json:"-"`
}

// Is reports whether name, as a log gave it, may be this file. Tools name
// files from the root, from their own folder, or by base name alone.
func (f FileChange) Is(name string) bool {
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	same := func(path string) bool {
		return path != "" && (path == name || strings.HasSuffix(path, "/"+name) || strings.HasSuffix(name, "/"+path))
	}
	return name != "" && (same(f.Path) || same(f.Previous))
}

// Touches reports whether the change lists the named file.
func (c Change) Touches(name string) bool {
	for _, f := range c.Files {
		if f.Is(name) {
			return true
		}
	}
	return false
}
