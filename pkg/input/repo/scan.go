package repo

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
)

// inventory is the paths of the files that may matter, by what their names say that they are.
type inventory struct {
	kustomizations, suites, manifests []string
	// charts holds the folders of those that lie in no other chart, and values their further values files.
	charts []string
	values map[string][]string
}

// scan reads no file, so a tree that is too large is refused before any time is spent on it.
func (t *Tree) scan() (*inventory, error) {
	found := &inventory{values: map[string][]string{}}
	chartOf := map[string]string{}
	var count, size int64
	err := filepath.WalkDir(t.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, chart := entry.Name(), chartOf[filepath.Dir(path)]
		skipped := path != t.dir && t.skips(path)
		if entry.IsDir() {
			isPartOfChart := chart == filepath.Dir(path) && (name == "templates" || name == "charts" || name == "crds" || name == "ci")
			if skipped || isPartOfChart {
				return fs.SkipDir
			}
			if chartOf[path] = chart; exists(filepath.Join(path, build.ChartFile)) {
				chartOf[path], found.charts = path, append(found.charts, path)
			}
			return nil
		}
		info, err := os.Stat(path)
		if skipped || err != nil || !info.Mode().IsRegular() || !found.add(path, chart) {
			return nil //nolint:nilerr // A broken link holds nothing.
		}
		if count, size = count+1, size+info.Size(); count > files.MaxFiles || size > files.MaxTotalBytes {
			return fmt.Errorf("%s is over the limit of %d files or %d MiB in all; name a subfolder, or use --exclude",
				t.Dir, files.MaxFiles, files.MaxTotalBytes>>20)
		}
		return nil
	})
	return found, err
}

func (t *Tree) skips(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "vendor" || name == "testdata" || t.leavesOut(path)
}

// leavesOut is true of what is not read even in a folder that a deployer names.
func (t *Tree) leavesOut(path string) bool {
	return t.ignored[path] || t.exclude.Matches(t.Dir, filepath.Join(t.Dir, t.nameOf(path)))
}

// add reports whether the file matters. chart is the folder of the one that it lies in, if any.
func (found *inventory) add(path, chart string) bool {
	name, below := filepath.Base(path), filepath.ToSlash(strings.TrimPrefix(path, chart+string(filepath.Separator)))
	switch {
	case files.IsKustomizationName(name):
		found.kustomizations = append(found.kustomizations, path)
	case name == files.TestFile:
		found.suites = append(found.suites, path)
	case chart != "" && (below == build.ChartFile || below == "values.yaml" || below == "requirements.yaml"):
	case chart != "" && valuesName.MatchString(below):
		found.values[chart] = append(found.values[chart], path)
	case files.IsManifestName(name):
		found.manifests = append(found.manifests, path)
	default:
		return false
	}
	return true
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// kustomizationIn returns the path of a folder's kustomization, or nothing.
func kustomizationIn(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if path := filepath.Join(folder, name); exists(path) {
			return path
		}
	}
	return ""
}

// filesBelow returns the regular files in and below a folder of the repository.
func (t *Tree) filesBelow(folder string) (paths []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || t.ignored[path]):
			return fs.SkipDir
		case entry.Type().IsRegular() && !t.ignored[path]:
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
