package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// git runs it with no hook, and with nothing fetched. env holds further variables.
func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	quiet := []string{"-C", dir, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.sparseCheckout=false"}
	command := exec.CommandContext(ctx, "git", append(quiet, args...)...)
	command.Env = append(append(os.Environ(), "GIT_LFS_SKIP_SMUDGE=1", "GIT_NO_LAZY_FETCH=1"), env...)
	out, err := command.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && len(exit.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return string(out), err
}

// ignoredIn returns the paths that Git ignores in a folder, which no deployer sees. Without Git there are none.
func ignoredIn(ctx context.Context, dir string) map[string]bool {
	out, _ := git(ctx, dir, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(out, "\x00") {
		ignored[filepath.Join(dir, name)] = true
	}
	return ignored
}

func (t *Tree) isIgnored(path string) bool {
	for ; !strings.HasPrefix(t.dir+string(filepath.Separator), path+string(filepath.Separator)); path = filepath.Dir(path) {
		if t.ignored[path] || path == filepath.Dir(path) {
			return t.ignored[path]
		}
	}
	return false
}

// remotesOf returns the names of the hosted repositories that a folder is a clone of.
func remotesOf(ctx context.Context, dir string) (names []string) {
	out, _ := git(ctx, dir, nil, "config", "--local", "--get-regexp", `^remote\..*\.url$`)
	for line := range strings.Lines(out) {
		if _, url, _ := strings.Cut(strings.TrimSpace(line), " "); files.IsRemote(dir, url) && !strings.HasPrefix(url, "file:") {
			names = append(names, repositoryName(url))
		}
	}
	return names
}

// repositoryName returns the last part of a URL, which forks and mirrors keep.
func repositoryName(url string) string {
	url = strings.TrimSuffix(strings.TrimRight(strings.ToLower(url), "/"), ".git")
	return url[strings.LastIndexAny(url, "/:")+1:]
}

// Revision reads the same folder at a Git revision, into a copy that the caller must remove.
func (t *Tree) Revision(ctx context.Context, ref string) (base *Tree, remove func(), err error) {
	commit, err := git(ctx, t.dir, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if errors.As(err, new(*exec.ExitError)) {
		return nil, nil, fmt.Errorf("--base-ref: there is no revision %q; in a shallow clone, fetch it first", ref)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("--base-ref: %w", err)
	}
	scratch, err := os.MkdirTemp("", "prism-base-")
	if err != nil {
		return nil, nil, err
	}
	remove = func() { _ = os.RemoveAll(scratch) } // It is only a copy.
	if base, err = t.readCommit(ctx, strings.TrimSpace(commit), files.RealPath(scratch)); err != nil {
		remove()
		return nil, nil, fmt.Errorf("--base-ref: %w", err)
	}
	return base, remove, nil
}

func (t *Tree) readCommit(ctx context.Context, commit, scratch string) (*Tree, error) {
	root := filepath.Join(scratch, "tree")
	below, _ := filepath.Rel(t.checkout.Root, t.dir) // Both are absolute.
	base := &Tree{Options: t.Options, dir: filepath.Join(root, below), remotes: t.remotes, exclude: t.exclude, twin: t, absent: map[string]string{}}
	base.checkout.Root, base.checkout.Twin = root, t.checkout.Root
	if err := base.checkOut(ctx, t.checkout.Root, commit, root, scratch); err != nil {
		return nil, err
	}
	if !files.IsWithin(root, base.dir) {
		return nil, files.ErrOutside
	}
	if err := os.MkdirAll(base.dir, 0o700); err != nil {
		return nil, err
	}
	if err := t.copyIgnoredTo(root); err != nil {
		return nil, err
	}
	return base, base.read(ctx)
}

// copyIgnoredTo gives another revision the files that builds read and Git ignores, such as those of a secretGenerator.
func (t *Tree) copyIgnoredTo(root string) error {
	copied, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer copied.Close()
	for _, u := range t.units {
		for _, path := range u.files() {
			if below, _ := filepath.Rel(t.checkout.Root, path); t.isIgnored(path) && !exists(filepath.Join(root, below)) {
				// Without it, the build says what it lacks.
				if data, err := os.ReadFile(path); err == nil && copied.MkdirAll(filepath.Dir(below), 0o700) == nil { //nolint:gosec // A build has read it.
					_ = copied.WriteFile(below, data, 0o600)
				}
			}
		}
	}
	return nil
}

// InWorkTree returns a message about a revision with the paths that its files have in the work tree.
func (t *Tree) InWorkTree(message string) string {
	return t.twin.shownIn(strings.ReplaceAll(message, t.checkout.Root, t.twin.checkout.Root))
}
