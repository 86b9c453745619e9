package files

import (
	"bytes"
	"io"
	"os"

	"github.com/karmada-prism/prism/pkg/text/words"
)

// Reading is what some files hold. With errors, it still has the objects that could be read.
type Reading struct {
	Documents []*Document
	Omitted   []Omission
	Errs      []error
	// Notes tell of what was skipped or assumed.
	Notes words.Notes
	// Files are the real paths of those that went into it.
	Files []string

	warnings []string
	size     int
}

// Err returns all its errors as one, or nil.
func (r *Reading) Err() error { return Join(r.Errs) }

// Warnings tell of each Karmada policy that was skipped, and of unread subfolders.
func (r *Reading) Warnings() (warnings []string) {
	for _, o := range r.Omitted {
		if o.Warning != "" {
			warnings = append(warnings, o.Warning)
		}
	}
	return append(warnings, r.warnings...)
}

// Add appends another reading. The two then share its documents.
func (r *Reading) Add(other Reading) {
	r.Documents = append(r.Documents, other.Documents...)
	r.Omitted = append(r.Omitted, other.Omitted...)
	r.Errs = append(r.Errs, other.Errs...)
	r.Notes.AddAll(other.Notes)
	r.Files = append(r.Files, other.Files...)
	r.warnings = append(r.warnings, other.warnings...)
}

// GenerateNames names the objects that leave that to the server.
func (r *Reading) GenerateNames() {
	for _, d := range generateNames(r.Documents) {
		r.Notes.Add("assumed names for objects that have only generateName", d.GetName()+" at "+d.Position())
	}
}

func (r *Reading) isEmpty() bool { return len(r.Documents)+len(r.Errs) == 0 }

// ReadFound reads a file as one that was found in a folder: what is no manifest is skipped, and not refused.
func ReadFound(path string) (r Reading) {
	e := entry{path: path, inFolder: true, shownAs: path}
	if templateName.MatchString(path) {
		e.excuse = template
	}
	r.addFile(e)
	return r
}

// Output is text that a tool has made from a file.
type Output struct {
	File string
	Text []byte
	// Lines has, for a template, the line in File of each line of Text.
	Lines []int
}

// ReadRendered reads what a chart's templates gave.
func ReadRendered(outputs []Output) (r Reading) {
	for _, out := range outputs {
		r.take(parseOutput(out, nil), true)
	}
	return r
}

func (r *Reading) addStandardInput(stdin io.Reader) {
	data, err := readLimited(stdin)
	if err != nil {
		r.Errs = append(r.Errs, pathError(stdinName, err))
		return
	}
	c := parse(stdinName, data)
	if len(c.documents)+len(c.refusals) == 0 {
		r.Errs = append(r.Errs, &Error{File: stdinName, Cause: "it is empty; did the command before the pipe fail?"})
	}
	r.take(c, false)
}

func (r *Reading) addFile(e entry) {
	data, err := readFile(e.path)
	if err != nil {
		r.Errs = append(r.Errs, pathError(e.path, err))
		return
	}
	if e.excuse != "" {
		r.skipFile(e, data)
		return
	}
	r.Files = append(r.Files, RealPath(e.path))
	c := parse(e.path, data)
	if e.inFolder && len(c.documents)+len(c.refusals) == 0 {
		r.Notes.Add("passed over files that are empty, or all comments", e.path)
	}
	r.take(c, e.inFolder)
}

func (r *Reading) take(c *content, inFolder bool) {
	r.size += c.size
	for _, d := range c.documents {
		d.InFolder = inFolder
	}
	r.Documents = append(r.Documents, c.documents...)
	var last *source
	for _, refused := range c.refusals {
		why, err := refused.excuse(), Located(refused.err)
		at := positionOf(err)
		switch {
		case !inFolder || why == "":
			r.Errs = append(r.Errs, refused.err)
		case refused.source == last:
			// The items of one list need one note.
		case holdsPolicy(refused.source.text, why):
			r.Omitted = append(r.Omitted, refused.source.omission(at).OfPolicy(err.Cause))
		case why == notManifest && len(c.documents) == 0:
			r.Notes.Add(string(why), at.File)
		case why == notManifest:
			r.Notes.Add(string(why), at.String())
		default:
			subject := at.String()
			if err.placeholder != "" {
				subject += " (" + err.placeholder + ")"
			}
			r.Notes.Add(string(why), subject)
			r.Omitted = append(r.Omitted, refused.source.omission(at))
		}
		last = refused.source
	}
}

// skipFile notes a file that is not parsed, and each policy that it holds.
func (r *Reading) skipFile(e entry, data []byte) {
	// A file that is not text holds no policy.
	text, _ := decodeText(e.path, data)
	if e.excuse == template && !manifestKey.Match(text) {
		return
	}
	r.Notes.Add(string(e.excuse), e.shownAs)
	for _, s := range splitYAML(e.path, text) {
		o, cause := s.omission(Position{e.path, s.firstLine}), "it is in a template; fill it in first"
		if e.excuse != template {
			o.Subject, o.Message, o.Remedy = Subject{Steers: o.Steers}, e.shownAs+" was not built.", useRepo
			cause = "it is a Kustomize patch; to apply it, use --repo or -k"
		}
		if e.excuse == chart {
			o.Kind, cause = AnyKind, "it is part of a Helm chart; to build that, use --repo"
		}
		if found := policyKey.FindIndex(s.text); found != nil {
			o.At.Line += bytes.Count(s.text[:found[0]], newline)
			o = o.OfPolicy(cause)
		}
		r.Omitted = append(r.Omitted, o)
	}
}

const useRepo = "Use --repo in place of -f, which builds charts and overlays, or leave it out with --exclude."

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
