package files

import (
	"bytes"
	"fmt"
	"io"
	"os"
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
	// Note, if set, is told once of each kind of thing that was skipped or assumed.
	Note func(message string)
	// Warn, if set, is told of each Karmada policy among those, and of unread subfolders.
	Warn func(message string)
	// Omit, if set, is given each template, patch and kustomization that was skipped.
	Omit func(Omission)
}

// Load reads paths, each a file, a folder or Stdin, and builds each kustomization.
// It reports the errors of all of them together. With those it still returns
// the objects that it could read, so that the caller can look for more.
//
// A path that gives no object is an error: that is how a wrong folder, or a
// failed command in a pipe, would pass a check.
func (l Loader) Load(paths, folders []string) ([]*Document, error) {
	exclude, err := newExclusion(l.Exclude)
	if err != nil {
		return nil, err
	}
	w := &walk{shallow: l.Shallow, exclude: exclude, seen: map[string]bool{}, kustomizations: map[string]bool{}}
	// Builds go first, so that the walk leaves out the files that they used.
	built := &loading{}
	for _, folder := range folders {
		built.kustomization(folder, w.seen)
	}
	inputs := make([]input, len(paths))
	for i, path := range paths {
		inputs[i].path = path
		if path == Stdin {
			continue
		}
		inputs[i].entries, inputs[i].mayBeEmpty, err = w.list(path)
		if err != nil {
			return nil, err
		}
	}
	run := &loading{stdin: l.Stdin, kustomizations: readKustomizations(w.kustomizations), size: built.size}
	for _, in := range inputs {
		if err := run.input(in); err != nil {
			return nil, err
		}
	}
	documents := append(run.documents, built.documents...)
	for _, d := range generateNames(documents) {
		run.notes.Add("assumed names for objects that have only generateName", d.GetName()+" at "+d.Position())
	}
	l.summarize(run, w)
	errs := slices.Concat(w.errs, run.errs, built.errs)
	if given := slices.Concat(paths, folders); len(documents)+len(errs) == 0 && len(given) > 0 {
		return nil, noObjects(strings.Join(given, ", "))
	}
	return documents, Join(errs)
}

func (l Loader) summarize(run *loading, w *walk) {
	for _, folder := range run.kustomizations.roots() {
		run.notes.Add("did not build kustomizations, so what they change is left out; to build one, add", "-k "+folder)
	}
	for _, glob := range w.exclude.unused() {
		run.notes.Add("--exclude matches nothing", glob)
	}
	var warnings []string
	for _, o := range run.omissions {
		if o.Warning != "" {
			warnings = append(warnings, o.Warning)
		}
	}
	if len(w.subfolders) > 0 {
		warnings = append(warnings, "skipped subfolders; to read them, pass -R: "+words.Few(w.subfolders))
	}
	tell(l.Note, run.notes.Lines())
	tell(l.Warn, warnings)
	tell(l.Omit, slices.Concat(run.omissions, run.kustomizations.omissions))
}

func tell[T any](listener func(T), messages []T) {
	for _, message := range messages {
		if listener != nil {
			listener(message)
		}
	}
}

func noObjects(path string) error { return fmt.Errorf("there are no objects in %s", path) }

// input is a path that the user named, and the files under it.
type input struct {
	path    string
	entries []entry
	// mayBeEmpty is true if its files are accounted for in another way.
	mayBeEmpty bool
}

// loading gathers what the files of one Load hold.
type loading struct {
	stdin          io.Reader
	kustomizations kustomizations

	documents []*Document
	errs      []error
	notes     words.Notes
	omissions []Omission
	size      int
}

// input reads one input. It fails only if no more should be read.
func (l *loading) input(in input) error {
	before := len(l.documents) + len(l.errs)
	if in.path == Stdin {
		l.standardInput()
	}
	for _, e := range in.entries {
		l.file(e)
		if l.size > MaxTotalBytes {
			return tooMuch(e.path)
		}
	}
	if len(l.documents)+len(l.errs) == before && !in.mayBeEmpty {
		l.errs = append(l.errs, noObjects(in.path))
	}
	return nil
}

func (l *loading) standardInput() {
	data, err := readLimited(l.stdin)
	if err != nil {
		l.errs = append(l.errs, pathError(stdinName, err))
		return
	}
	c := parse(stdinName, data)
	if len(c.documents)+len(c.refusals) == 0 {
		const cause = "it is empty; did the command before the pipe fail?"
		l.errs = append(l.errs, &Error{File: stdinName, Cause: cause})
	}
	l.take(c, false)
}

func (l *loading) kustomization(folder string, read map[string]bool) {
	c, err := build(folder, read)
	switch {
	case err != nil:
		l.errs = append(l.errs, err)
	case len(c.documents)+len(c.refusals) == 0:
		l.errs = append(l.errs, noObjects(folder))
	default:
		l.take(c, false)
	}
}

func (l *loading) file(e entry) {
	data, err := readFile(e.path)
	if err != nil {
		l.errs = append(l.errs, pathError(e.path, err))
		return
	}
	if e.inFolder && e.excuse == "" && l.kustomizations.usesAsInput(e.path) {
		e.excuse = patch
	}
	if e.excuse != "" {
		l.skipFile(e, data)
		return
	}
	c := parse(e.path, data)
	if e.inFolder && len(c.documents)+len(c.refusals) == 0 {
		l.notes.Add("passed over files that are empty, or all comments", e.path)
	}
	l.take(c, e.inFolder)
}

func (l *loading) take(c *content, inFolder bool) {
	l.size += c.size
	for _, d := range c.documents {
		d.InFolder = inFolder
	}
	l.documents = append(l.documents, c.documents...)
	var last *source
	for _, r := range c.refusals {
		why := r.excuse()
		switch {
		case !inFolder || why == "":
			l.errs = append(l.errs, r.err)
		case r.source == last:
			// The items of one list need one note.
		case holdsPolicy(r.source.text, why):
			l.omissions = append(l.omissions, r.source.omission(positionOf(r.err)).OfPolicy(located(r.err).Cause))
		case why == notManifest && len(c.documents) == 0:
			l.notes.Add(string(why), r.source.file)
		default:
			l.skipDocument(r)
		}
		last = r.source
	}
}

func (l *loading) skipDocument(r refusal) {
	at := positionOf(r.err)
	subject := at.String()
	if text := located(r.err).placeholder; text != "" {
		subject += " (" + text + ")"
	}
	l.notes.Add(string(r.excuse()), subject)
	if r.excuse() == template {
		l.omissions = append(l.omissions, r.source.omission(at))
	}
}

// skipFile notes a file that is not parsed, and each policy that it seems to hold.
func (l *loading) skipFile(e entry, data []byte) {
	// A file that is not text holds no policy.
	text, _ := decodeText(e.path, data)
	if e.excuse == template && !manifestKey.Match(text) {
		return
	}
	l.notes.Add(string(e.excuse), e.shownAs)
	cause := map[excuse]string{
		chart:    "it is part of a Helm chart; pass the output of `helm template` instead",
		template: "it is in a template; fill it in first",
		patch:    "it is a Kustomize patch; to apply it, build its kustomization with -k",
	}[e.excuse]
	for _, s := range splitYAML(e.path, text) {
		o := s.omission(Position{e.path, s.firstLine})
		if found := policyKey.FindIndex(s.text); found != nil {
			o.At.Line += bytes.Count(s.text[:found[0]], newline)
			o = o.OfPolicy(cause)
		} else if e.excuse == patch {
			o.Kind = ""
		}
		l.omissions = append(l.omissions, o)
	}
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path) //nolint:gosec // Reading the user's files is the point.
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readLimited(file)
}

// readLimited reads one byte more than a file may have, for parse to refuse.
func readLimited(reader io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(reader, MaxBytes+1))
}
