package files

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/text/words"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const stdinName = "<stdin>"

// Loader reads objects from files, folders and Kustomize builds.
type Loader struct {
	Stdin io.Reader
	// Shallow leaves subfolders unread.
	Shallow bool
	// Exclude holds globs of files and folders to leave out.
	Exclude []string
	// Within, if set, is the folder that no path may lead out of.
	Within string
	// Built holds the real paths of charts that the caller has rendered.
	Built []string
	// Kustomize, if set, builds a folder in the place of what kubectl does.
	Kustomize func(folder string) Reading
}

// Load reads paths, each a file, a folder or Stdin, and builds each kustomization.
//
// A path that gives no object is an error: that is how a wrong folder, or a
// failed command in a pipe, would pass a check.
func (l Loader) Load(paths, folders []string) Reading {
	exclude, err := NewExclusion(l.Exclude)
	if err != nil {
		return Reading{Errs: []error{err}}
	}
	w := &walk{shallow: l.Shallow, within: l.Within, exclude: exclude, seen: map[string]bool{}, kustomizations: map[string]bool{}}
	// Builds go first, so that the walk leaves out the files that they used.
	built := l.build(folders)
	for _, path := range slices.Concat(built.Files, l.Built) {
		w.seen[path] = true
	}
	inputs := make([]input, len(paths))
	for i, path := range paths {
		if inputs[i].path = path; path == Stdin {
			continue
		}
		if inputs[i].entries, inputs[i].mayBeEmpty, err = w.list(path); err != nil {
			return Reading{Errs: []error{err}}
		}
	}
	read, found := Reading{Errs: w.errs, size: built.size}, readKustomizations(w.kustomizations)
	for _, in := range inputs {
		if err := l.read(&read, in, found); err != nil {
			return Reading{Errs: []error{err}}
		}
	}
	read.Add(built)
	read.GenerateNames()
	found.tell(&read)
	exclude.NoteUnused(&read.Notes)
	if len(w.subfolders) > 0 {
		read.warnings = append(read.warnings, "skipped subfolders; to read them, pass -R: "+words.Few(w.subfolders))
	}
	if given := slices.Concat(paths, folders); read.isEmpty() && len(given) > 0 {
		read.Errs = append(read.Errs, noObjects(strings.Join(given, ", ")))
	}
	return read
}

func (l Loader) build(folders []string) (all Reading) {
	kustomize := l.Kustomize
	if kustomize == nil {
		kustomize = kustomizeAsKubectl
	}
	for _, folder := range folders {
		built := kustomize(folder)
		if built.isEmpty() && len(built.Omitted) == 0 {
			built.Errs = append(built.Errs, noObjects(folder))
		}
		all.Add(built)
	}
	return all
}

func noObjects(path string) error { return fmt.Errorf("there are no objects in %s", path) }

// input is a path that the user named, and the files under it.
type input struct {
	path    string
	entries []entry
	// mayBeEmpty is true if its files are accounted for in another way.
	mayBeEmpty bool
}

// read adds one input. It fails only if no more should be read.
func (l Loader) read(into *Reading, in input, found kustomizations) error {
	before := len(into.Documents) + len(into.Errs)
	if in.path == Stdin {
		into.addStandardInput(l.Stdin)
	}
	charts := false
	for _, e := range in.entries {
		if e.inFolder && e.excuse == "" && found.usesAsInput(e.path) {
			e.excuse = patch
		}
		charts = charts || e.excuse == chart
		if into.addFile(e); into.size > MaxTotalBytes {
			return tooMuch(e.path)
		}
	}
	switch {
	case len(into.Documents)+len(into.Errs) > before, in.mayBeEmpty:
	case charts, len(found.unbuilt) > 0:
		into.Errs = append(into.Errs, fmt.Errorf("%w; to build its charts and overlays, use --repo", noObjects(in.path)))
	default:
		into.Errs = append(into.Errs, noObjects(in.path))
	}
	return nil
}
