package repo

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
)

// fail records a build that gave nothing. That is no fault if it lacked something that Prism left out. Its manifests
// say what it would have given, and parsed are the files that the tool takes for YAML.
func (t *Tree) fail(s *source, result build.Result, what, anchor string, manifests, parsed []string) {
	s.failure = result.Failure
	for _, path := range manifests {
		if files.IsWithin(t.checkout.Root, path) {
			s.standIns, s.Files = append(s.standIns, files.SubjectsIn(path)...), append(s.Files, files.RealPath(path))
		}
	}
	at, cause := s.failure.At, s.failure.Cause
	if at.File == "" {
		at = files.Position{File: t.shown(anchor), Line: 1}
	}
	if lacked := t.submodulesAmong(append(manifests, parsed...)); len(lacked) > 0 {
		s.Omitted = append(s.Omitted, lacked...)
		return
	}
	parsed = slices.DeleteFunc(parsed, func(path string) bool { return !files.IsWithin(t.checkout.Root, path) })
	for i := range parsed {
		parsed[i] = t.shown(parsed[i])
	}
	for _, err := range files.SyntaxErrors(parsed, result.Kustomizations) {
		if err.Subject = anything; files.IsWithin(t.checkout.Root, err.File) {
			s.Errs = append(s.Errs, err)
		}
	}
	switch {
	case len(s.Errs) > 0:
	case len(result.Omitted) == 0, strings.Contains(cause, "no such file or directory"):
		s.Errs = append(s.Errs, &files.Error{File: at.File, Line: at.Line, Cause: what + ": " + cause, Subject: anything})
	default:
		s.Notes.Add("left out builds that fail without what Prism does not fetch or run", s.name)
	}
}

// missing returns the source for a path that a deployer names in this repository, and that is not there.
func (t *Tree) missing(d *files.Document, path string) func() *source {
	return func() *source {
		s, at := &source{form: folderForm, name: path}, d.PositionOf("spec")
		if s.Omitted = t.submodulesAmong([]string{filepath.Join(t.checkout.Root, path)}); len(s.Omitted) == 0 {
			cause := fmt.Sprintf("the %s %s names the path %s, which the repository lacks", d.GetKind(), d.GetName(), path)
			s.Errs = []error{&files.Error{File: at.File, Line: at.Line, Cause: cause, Subject: anything}}
		}
		return s
	}
}
