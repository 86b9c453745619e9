// Package repo finds the environments of a repository, and builds each as the tools that deploy it would.
//
// A source is what one tool makes of one place: an overlay, a chart with its values, or a file. A unit is sources that
// certainly go together: those of a folder, of a deployer's destination, or of a test. An environment is units that
// refer to each other and do not conflict.
package repo

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Options say which repository to read, and how.
type Options struct {
	Dir     string
	Exclude []string
	// Namespace is for objects that get none from their files or their deployer.
	Namespace string
	// Progress is told what is being done. It is never called twice at once.
	Progress func(message string)
}

// Tree is one revision of a repository.
type Tree struct {
	// Notes tell of what belongs to no environment.
	Notes words.Notes

	Options
	checkout build.Checkout
	// dir is the real path of Dir, and base the folder that messages name files from, or empty for absolute paths.
	dir, base string
	// remotes are the names of the Git repositories that this is a clone of.
	remotes []string
	exclude *files.Exclusion
	// ignored holds the paths that Git ignores, and absent the commits of the submodules that are not checked out.
	ignored map[string]bool
	absent  map[string]string
	// twin is the work tree, if this is another revision.
	twin *Tree
	// found are the sources that a walk finds, whatever deploys them.
	found []*source
	units []*unit
}

// Read finds and builds all that the work tree holds. A fault in a file is no error of this, but of its environment.
func Read(ctx context.Context, o Options) (*Tree, error) {
	t, err := open(o)
	if err != nil {
		return nil, err
	}
	t.remotes, t.absent = remotesOf(ctx, t.dir), map[string]string{}
	t.ignored = ignoredIn(ctx, t.checkout.Root)
	commits := submodulesIn(ctx, t.checkout.Root, nil)
	for _, path := range slices.Sorted(maps.Keys(commits)) {
		if folder := filepath.Join(t.checkout.Root, path); !exists(filepath.Join(folder, ".git")) {
			t.absent[folder] = commits[path]
			t.Notes.Add("left out submodules that are not checked out", t.shown(folder))
		}
	}
	return t, t.read(ctx)
}

func open(o Options) (t *Tree, err error) {
	info, err := os.Stat(o.Dir)
	if err != nil {
		return nil, fmt.Errorf("--repo: %w", err)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("--repo: %s is not a folder; for a file, use --offline -f", o.Dir)
	}
	t = &Tree{Options: o, dir: files.RealPath(o.Dir)}
	t.checkout.Root = topOf(t.dir)
	if !filepath.IsAbs(o.Dir) {
		t.base = files.RealPath(".")
	}
	t.exclude, err = files.NewExclusion(o.Exclude)
	return t, err
}

// topOf returns the top of the Git work tree that has a folder. Without one, it is the working folder if that has it.
func topOf(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	if files.IsWithin(".", dir) {
		return files.RealPath(".")
	}
	return dir
}

func (t *Tree) read(ctx context.Context) error {
	found, err := t.scan()
	if err != nil {
		return err
	}
	t.exclude.NoteUnused(&t.Notes)
	t.found = t.discover(ctx, found)
	t.units = t.declared(ctx, found.suites)
	selectors := t.selectors()
	deployed, taken := t.deployed(ctx, selectors)
	taken = taken.Union(t.takenByTests(taken))
	t.units = append(append(t.units, deployed...), t.undeclared(taken, selectors)...)
	// A folder of deployers has the name of what they deploy, and a test may have any.
	names := sets.New[string]()
	for _, u := range t.units {
		for names.Has(u.name) {
			u.name += "/*"
		}
		names.Insert(u.name)
	}
	return ctx.Err()
}

// buildAll runs builds side by side, and keeps their order.
func (t *Tree) buildAll(builds []func() *source) []*source {
	built := make([]*source, len(builds))
	var group errgroup.Group
	var mu sync.Mutex
	group.SetLimit(runtime.GOMAXPROCS(0))
	done := 0
	for i := range builds {
		group.Go(func() error {
			built[i] = builds[i]()
			mu.Lock()
			defer mu.Unlock()
			done++
			t.Progress(fmt.Sprintf("Read %d of %d: %s", done, len(builds), built[i].name))
			return nil
		})
	}
	_ = group.Wait() // A build's failure is in its source.
	return built
}

// shown returns a path as the user would type it.
func (t *Tree) shown(path string) string {
	if below, err := filepath.Rel(t.base, path); err == nil && path != "" {
		return below
	}
	return path
}

// shownIn is shown for the paths in a message.
func (t *Tree) shownIn(message string) string {
	top := t.shown(t.checkout.Root) + string(filepath.Separator)
	return strings.ReplaceAll(message, t.checkout.Root+string(filepath.Separator), strings.TrimPrefix(top, "."+string(filepath.Separator)))
}

// nameOf returns a path from Dir, which is the same in every revision and on every system.
func (t *Tree) nameOf(path string) string {
	below, _ := filepath.Rel(t.dir, path) // Both are absolute.
	return filepath.ToSlash(below)
}
