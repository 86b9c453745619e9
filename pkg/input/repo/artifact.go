package repo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
)

// locateArtifact returns the folder at a path in a Flux source if that is here, what the source is, and its revision.
func (c *chain) locateArtifact(ref fluxReference, at string) (folder, origin, revision string) {
	var spec struct {
		URL string
		Ref struct{ Commit, Digest, Name, Semver, Tag, Branch string }
	}
	if found := c.lookUp(ref.Kind, ref.Namespace, ref.Name); found != nil {
		_ = decode(found.Object["spec"], &spec) // Without a URL, the path decides.
	}
	origin = "the " + ref.Kind + " " + ref.Name
	switch ref.Kind {
	case "GitRepository":
		folder, origin = c.locate(spec.URL, at), cmp.Or(spec.URL, origin)
	case "ExternalArtifact":
		if copied := c.copiedFrom(ref.Name, path.Clean(at)); copied != "" {
			folder = c.locate("", copied)
		}
	case "OCIRepository", "Bucket":
		// Many repositories push themselves as one, and every artifact has a top.
		if path.Clean("/"+at) != "/" {
			folder = c.locate("", at)
		}
	}
	return folder, origin, cmp.Or(spec.Ref.Commit, spec.Ref.Digest, spec.Ref.Name, spec.Ref.Semver, spec.Ref.Tag, spec.Ref.Branch)
}

// copiedFrom returns the path from which an ArtifactGenerator fills a folder of an artifact.
func (c *chain) copiedFrom(artifact, folder string) string {
	var spec struct {
		Artifacts []struct {
			Name string
			Copy []struct{ From, To string }
		}
	}
	generator := c.lookUp("ArtifactGenerator", "", "")
	if generator == nil || decode(generator.Object["spec"], &spec) != nil {
		return ""
	}
	for _, a := range spec.Artifacts {
		for _, rule := range a.Copy {
			_, from, _ := strings.Cut(strings.TrimSuffix(rule.From, "**"), "/")
			_, to, _ := strings.Cut(rule.To, "/")
			if rest, within := strings.CutPrefix(folder+"/", to); a.Name == artifact && within {
				return path.Join(".", from, rest)
			}
		}
	}
	return ""
}

// lookUp returns an object that a deployer refers to: one of its chain, or else the one whose source has the nearest name.
// Of differing ones that are as near, it returns none.
func (c *chain) lookUp(kind, namespace, name string) (found *files.Document) {
	if found = findIn(c.all, kind, namespace, name); found != nil {
		return found
	}
	best := -1
	for _, s := range c.found {
		if d := findIn([]*source{s}, kind, namespace, name); d != nil {
			near := sets.New(wordsOf(s.name)...).Intersection(sets.New(wordsOf(c.name)...)).Len()
			if near > best {
				found, best = d, near
			} else if near == best && found != nil && !areAlike(found, d) {
				found = nil
			}
		}
	}
	return found
}

func findIn(sources []*source, kind, namespace, name string) *files.Document {
	for _, s := range sources {
		for _, d := range s.Documents {
			if d.GetKind() == kind && model.Overlap(name, d.GetName()) && model.Overlap(namespace, d.GetNamespace()) {
				return d
			}
		}
	}
	return nil
}

// awaitsValues reports whether a deployer takes values or variables from an object that its chain does not have yet.
func (c *chain) awaitsValues(d deployer) bool {
	var spec fluxSpec
	_ = decode(d.document.Object["spec"], &spec) // One that is broken waits for nothing.
	return slices.ContainsFunc(spec.valueSources(), func(ref fluxReference) bool {
		return findIn(c.all, ref.Kind, d.document.GetNamespace(), ref.Name) == nil
	})
}
