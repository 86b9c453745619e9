package repo

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// submodulesIn returns the commit of each submodule in a Git index, by its path from the top.
func submodulesIn(ctx context.Context, top string, env []string) map[string]string {
	out, _ := git(ctx, top, env, "ls-files", "-z", "--stage") // Without Git there are none.
	commits := map[string]string{}
	for entry := range strings.SplitSeq(out, "\x00") {
		if rest, isSubmodule := strings.CutPrefix(entry, "160000 "); isSubmodule {
			_, path, _ := strings.Cut(rest, "\t")
			commits[path] = strings.Fields(rest)[0]
		}
	}
	return commits
}

// submodulesAmong returns an omission for each submodule that is not checked out, and that has one of the paths.
func (t *Tree) submodulesAmong(paths []string) (omitted []files.Omission) {
	for _, folder := range slices.Sorted(maps.Keys(t.absent)) {
		if slices.ContainsFunc(paths, func(path string) bool { return files.IsWithin(folder, path) }) {
			omitted = append(omitted, files.Omission{
				At: files.Position{File: t.shown(folder)}, Subject: files.Subject{Kind: files.AnyKind, Steers: true}, Text: t.absent[folder],
				Message: "The submodule " + t.shown(folder) + " is not checked out at " + t.absent[folder][:7] + ", and Prism fetches nothing.",
				Remedy:  "Run git submodule update --init --recursive first.",
			})
		}
	}
	return omitted
}

// checkOut copies a commit of the repository at from into a folder, with the submodules that are there to copy.
func (t *Tree) checkOut(ctx context.Context, from, commit, to, scratch string) error {
	// An index of its own leaves the user's as it is. Unlike git archive, this leaves out no file.
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	for _, args := range [][]string{{"read-tree", commit}, {"checkout-index", "--all", "--prefix=" + filepath.ToSlash(to) + "/"}} {
		if _, err := git(ctx, from, index, args...); err != nil {
			return err
		}
	}
	for path, commit := range submodulesIn(ctx, from, index) {
		own, copied := filepath.Join(from, path), filepath.Join(to, path)
		if !exists(filepath.Join(own, ".git")) || t.checkOut(ctx, own, commit, copied, scratch) != nil {
			t.absent[copied] = commit
		}
	}
	return nil
}
