package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
)

// Limits on all the paths of one Load.
const (
	// MaxFiles bounds the files that are read, and MaxTotalBytes their size.
	MaxFiles      = 100_000
	MaxTotalBytes = 1 << 30
	// MaxFolderDepth bounds the nesting of folders.
	MaxFolderDepth = 100
)

var (
	manifestName = regexp.MustCompile(`(?i)\.(ya?ml|json)$`)
	// templateName is that of a file that becomes a manifest, such as app.yaml.j2.
	templateName = regexp.MustCompile(`(?i)\.(tpl|tmpl|gotmpl|tftpl|template|j2|jinja2?|erb|envsubst)$|\.ya?ml\.in$`)
)

// IsManifestName reports whether a file of this name is a manifest, or a template for one.
func IsManifestName(name string) bool {
	return manifestName.MatchString(name) || templateName.MatchString(name)
}

// IsKustomizationName reports whether Kustomize takes a file of this name for a kustomization.
func IsKustomizationName(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// TestFile is the name of the files that hold expectations, and no objects.
const TestFile = "prism-test.yaml"

// entry is a file that a walk found.
type entry struct {
	path string
	// inFolder is false if the user named the file.
	inFolder bool
	// excuse is set if the file's name or place says that it is not a manifest.
	// A note then names shownAs.
	excuse  excuse
	shownAs string
}

// walk lists the files under the paths of one Load, and reads none of them. So
// a tree that is too large is refused before any time is spent on it.
type walk struct {
	shallow bool
	// within, if set, is the folder that no link may lead out of.
	within  string
	exclude *Exclusion
	// seen holds real paths, so that a file is listed once and links cannot loop.
	seen map[string]bool

	// root is the path that the user named, and entries are the files under it.
	root    string
	entries []entry
	// repeated is true if root holds something that was listed or built already.
	repeated bool

	// kustomizations holds the paths of such files, and whether each is still unbuilt.
	kustomizations map[string]bool
	subfolders     []string
	errs           []error
	files          int
	bytes          int64
}

// list returns the files under a path that the user named. It fails only if no
// more should be listed.
func (w *walk) list(root string) (entries []entry, mayBeEmpty bool, err error) {
	w.root, w.entries, w.repeated = root, nil, false
	reported := len(w.errs)
	info, err := os.Stat(root)
	switch {
	case err != nil:
		w.errs = append(w.errs, pathError(root, err))
		return nil, true, nil
	case w.exclude.Matches(root, root):
		return nil, true, nil
	case info.IsDir():
		err = w.folder(root, 0, "")
	default:
		err = w.file(entry{path: root}, info)
	}
	return w.entries, w.repeated || len(w.errs) > reported, err
}

// folder lists a folder. If it is part of a Helm chart, inChart is the chart's folder.
func (w *walk) folder(folder string, depth int, inChart string) error {
	if depth > MaxFolderDepth {
		return &Error{File: w.root, Cause: fmt.Sprintf("its folders nest deeper than the limit of %d", MaxFolderDepth)}
	}
	if !w.visit(folder) {
		return nil
	}
	children, err := os.ReadDir(folder)
	if err != nil {
		w.errs = append(w.errs, pathError(folder, err))
	}
	isChart := slices.ContainsFunc(children, func(c fs.DirEntry) bool { return c.Name() == "Chart.yaml" })
	for _, child := range children {
		name, path := child.Name(), filepath.Join(folder, child.Name())
		if strings.HasPrefix(name, ".") || name == "node_modules" || w.exclude.Matches(w.root, path) {
			continue
		}
		chartFolder := inChart
		if inChart == "" && isChart && isPartOfChart(name) {
			chartFolder = folder
		}
		if err := w.child(path, depth+1, chartFolder); err != nil {
			return err
		}
	}
	return nil
}

// isPartOfChart leaves out crds, which Helm applies as they are, and whatever
// else is kept beside a chart.
func isPartOfChart(name string) bool {
	return slices.Contains([]string{"Chart.yaml", "requirements.yaml", "templates", "charts", "ci", "tests"}, name) ||
		strings.HasPrefix(name, "values")
}

func (w *walk) child(path string, depth int, inChart string) error {
	name := filepath.Base(path)
	found := entry{path: path, inFolder: true, shownAs: path}
	if inChart != "" {
		found.excuse, found.shownAs = chart, inChart
	} else if templateName.MatchString(name) {
		found.excuse = template
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		if manifestName.MatchString(name) {
			w.errs = append(w.errs, pathError(path, err))
		}
	case info.IsDir() && w.shallow:
		w.subfolders = append(w.subfolders, path)
	case info.IsDir():
		return w.folder(path, depth, inChart)
	case !info.Mode().IsRegular(), name == TestFile:
	case IsKustomizationName(name):
		if inChart == "" {
			w.kustomizations[path] = w.visit(path)
		}
	case IsManifestName(name):
		return w.file(found, info)
	}
	return nil
}

func (w *walk) file(found entry, info fs.FileInfo) error {
	if !w.visit(found.path) {
		return nil
	}
	if w.within != "" && !IsWithin(w.within, found.path) {
		w.errs = append(w.errs, &Error{File: found.path, Line: 1, Cause: ErrOutside.Error()})
		return nil
	}
	if info.Size() > MaxBytes {
		w.errs = append(w.errs, &Error{File: found.path, Cause: tooLarge})
		return nil
	}
	w.entries = append(w.entries, found)
	w.files++
	w.bytes += info.Size()
	if w.files > MaxFiles || w.bytes > MaxTotalBytes {
		return tooMuch(w.root)
	}
	return nil
}

func tooMuch(path string) error {
	const format = "the input is over the limit of %d files or %d MiB in all; name fewer folders, or use --exclude"
	return &Error{File: path, Cause: fmt.Sprintf(format, MaxFiles, MaxTotalBytes>>20)}
}

// visit records a path, and reports whether it is new.
func (w *walk) visit(path string) bool {
	path = RealPath(path)
	seen := w.seen[path]
	w.seen[path] = true
	w.repeated = w.repeated || seen
	return !seen
}

// ErrOutside is the error of a path that a repository names, and that is not in it.
var ErrOutside = errors.New("it leads out of the repository")

// IsWithin reports whether a path is in or below a folder, once links are followed.
func IsWithin(folder, path string) bool {
	below, err := filepath.Rel(RealPath(folder), RealPath(path))
	return err == nil && filepath.IsLocal(below)
}

// RealPath returns the absolute path, with links followed.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

func pathError(path string, err error) error {
	if bare, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped one is about another path.
		err = errors.Unwrap(bare)
	}
	return &Error{File: path, Cause: err.Error()}
}
