package files

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/karmada-prism/prism/pkg/text/words"
)

// Exclusion holds the globs of --exclude.
type Exclusion struct {
	globs []string
	used  sync.Map
}

// NewExclusion refuses what is no glob.
func NewExclusion(globs []string) (*Exclusion, error) {
	for _, glob := range globs {
		if glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return nil, fmt.Errorf("--exclude: %q is not a valid glob", glob)
		}
	}
	return &Exclusion{globs: globs}, nil
}

// Matches reports whether a file or folder under root is left out. A glob may
// match its path as messages show it, or its path below root, so that one glob
// serves both sides of a diff. A glob with no slash may match its name.
func (e *Exclusion) Matches(root, file string) bool {
	forms := []string{filepath.Clean(file)}
	if below, err := filepath.Rel(root, file); err == nil && below != "." {
		forms = append(forms, below)
	}
	matched := false
	for _, glob := range e.globs {
		pattern := strings.TrimSuffix(filepath.ToSlash(glob), "/")
		byName := !strings.Contains(pattern, "/")
		for _, form := range forms {
			form = filepath.ToSlash(form)
			if byName {
				form = path.Base(form)
			}
			if form != "." && doublestar.MatchUnvalidated(path.Clean(pattern), form) {
				e.used.Store(glob, true)
				matched = true
			}
		}
	}
	return matched
}

// NoteUnused tells of the globs that have matched nothing.
func (e *Exclusion) NoteUnused(notes *words.Notes) {
	for _, glob := range e.globs {
		if _, used := e.used.Load(glob); !used {
			notes.Add("--exclude matches nothing", glob)
		}
	}
}
