package repo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
)

// The forms of a source, as messages name them.
const (
	overlayForm = "overlay"
	chartForm   = "chart"
	folderForm  = "folder"
	fileForm    = "file"
	remoteForm  = "remote"
)

// source is what one tool makes of one place.
type source struct {
	files.Reading
	form, name string
	// anchors are the real paths of the files that make it this source. Whatever reads them all has taken it.
	anchors []string
	// failure is set if the build gave nothing. standIns are then what its files say that it would have given.
	failure  *build.Failure
	standIns []files.Subject
	// unlisted marks a file among those of a kustomization, which does not list it.
	unlisted bool
	// unfollowed is set if a deployer that Prism cannot follow may name it.
	unfollowed bool
}

func (s *source) String() string { return s.form + " " + s.name }

func (s *source) isTaken(taken sets.Set[string]) bool {
	if s.form == chartForm {
		// Its values may turn out to be those of another chart.
		return taken.Has(s.anchors[len(s.anchors)-1])
	}
	return taken.HasAll(s.anchors...)
}

// digest stands for the content of its files.
func (s *source) digest() string { return digestOf(s.Files) }

func digestOf(paths []string) string {
	hash := sha256.New()
	for _, path := range paths {
		if file, err := os.Open(path); err == nil { //nolint:gosec // A build has read it.
			_, _ = io.Copy(hash, io.LimitReader(file, files.MaxBytes))
			file.Close()
		}
	}
	return string(hash.Sum(nil))
}

// deployedBy says how the objects are applied. An empty namespace leaves theirs to the default.
func (s *source) deployedBy(deployer files.Deployer, namespace string) *source {
	for _, d := range s.Documents {
		d.Deployer, d.DefaultNamespace = deployer, namespace
	}
	return s
}

func (t *Tree) file(path string) *source {
	s := &source{form: fileForm, name: t.nameOf(path), anchors: []string{files.RealPath(path)}}
	if files.IsWithin(t.checkout.Root, path) {
		s.Reading = files.ReadFound(t.shown(path))
		s.Files = slices.Clone(s.anchors)
		for _, err := range files.Errors(s.Err()) {
			// A deployer that cannot be read may be that of any policy.
			if located := files.Located(err); deployerKind.MatchString(located.Subject.Kind) {
				located.Subject.Steers = true
			}
		}
	} else {
		s.Errs = []error{&files.Error{File: t.shown(path), Line: 1, Cause: files.ErrOutside.Error(), Subject: anything}}
	}
	return s
}

var anything = files.Subject{Kind: files.AnyKind}

// overlay builds a folder with Kustomize. edits, and substitute for the text of each object, may be nil.
func (t *Tree) overlay(
	ctx context.Context, folder string, edits *types.Kustomization, substitute func([]byte) ([]byte, error),
) *source {
	result := t.shownResult(build.Overlay{Checkout: t.checkout, Folder: folder, Edits: edits}.Build(ctx))
	for i := 0; substitute != nil && i < len(result.Objects); i++ {
		out, err := &result.Objects[i], error(nil)
		if out.Text, err = substitute(out.Text); err != nil {
			result.Objects, result.Failure = nil, &build.Failure{At: files.Position{File: out.File, Line: 1}, Cause: err.Error()}
		}
	}
	anchor := kustomizationIn(folder)
	s := &source{Reading: result.Read(true), form: overlayForm, name: t.nameOf(folder), anchors: []string{files.RealPath(anchor)}}
	if anchor == "" {
		s.form, s.anchors, anchor = folderForm, s.Files, folder
	}
	s.Omitted = append(s.Omitted, result.Omitted...)
	if result.Failure != nil {
		resources := resourcesOf(folder, sets.New[string]())
		if edits != nil {
			for _, name := range edits.Resources {
				resources = append(resources, resourcesOf(filepath.Join(folder, name), sets.New[string]())...)
			}
		}
		read := slices.DeleteFunc(slices.Clone(resources), func(path string) bool { return !slices.Contains(result.Files, files.RealPath(path)) })
		t.fail(s, result, "Kustomize cannot build "+t.shown(folder), anchor, resources, read)
	}
	return s
}

// resourcesOf returns the manifests that a kustomization lists, and those of its bases. For a file, it is that file.
func resourcesOf(path string, seen sets.Set[string]) (resources []string) {
	if seen.Has(path) {
		return nil
	}
	seen.Insert(path)
	kustomization := kustomizationIn(path)
	if kustomization == "" {
		return []string{path}
	}
	for _, resource := range files.ReadKustomization(kustomization).Resources {
		resources = append(resources, resourcesOf(resource, seen)...)
	}
	return resources
}

// chart renders a release, without its tests. Its name is that of its last values file, if it has one.
func (t *Tree) chart(ctx context.Context, release build.Release) *source {
	release.Checkout, release.Namespace = t.checkout, cmp.Or(release.Namespace, t.Namespace)
	result := t.shownResult(release.Render(ctx))
	anchor := filepath.Join(release.Chart, build.ChartFile)
	s := &source{
		Reading: files.ReadRendered(result.Objects),
		form:    chartForm, name: t.nameOf(release.Chart), anchors: []string{files.RealPath(anchor)},
	}
	for _, values := range release.Values {
		if values.File != "" && values.Key == "" {
			s.name, s.anchors = t.nameOf(values.File), append(s.anchors, files.RealPath(values.File))
		}
	}
	s.Documents = slices.DeleteFunc(s.Documents, func(d *files.Document) bool {
		return strings.HasPrefix(d.GetAnnotations()["helm.sh/hook"], "test")
	})
	s.Files, s.Omitted = slices.Concat(result.Files, s.anchors), append(s.Omitted, result.Omitted...)
	if result.Failure != nil {
		templates := t.filesBelow(filepath.Join(release.Chart, "templates"))
		t.fail(s, result, "Helm cannot render "+s.name, anchor, templates, append([]string{filepath.Join(release.Chart, "values.yaml")}, s.anchors...))
	}
	return s.deployedBy(files.Helm, release.Namespace)
}

// shownResult gives a build the paths that the user would type.
func (t *Tree) shownResult(result build.Result) build.Result {
	for i := range result.Objects {
		result.Objects[i].File = t.shown(result.Objects[i].File)
	}
	for i := range result.Kustomizations {
		result.Kustomizations[i] = t.shown(result.Kustomizations[i])
	}
	for i := range result.Omitted {
		o := &result.Omitted[i]
		o.At.File, o.Message = t.shown(o.At.File), t.shownIn(o.Message)
	}
	if failure := result.Failure; failure != nil {
		failure.At.File, failure.Cause = t.shown(failure.At.File), t.shownIn(failure.Cause)
	}
	return result
}
