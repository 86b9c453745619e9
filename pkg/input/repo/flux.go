package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// kubeconfigPrefix starts the destination of what Flux applies with a kubeconfig.
const kubeconfigPrefix = "kubeconfig "

type fluxReference struct {
	Kind, Name            string
	ValuesKey, TargetPath string
	Optional              bool
}

// fluxSpec has the fields of a Kustomization and of a HelmRelease that decide their objects.
type fluxSpec struct {
	TargetNamespace string
	KubeConfig      struct{ SecretRef, ConfigMapRef fluxReference }
	CommonMetadata  struct{ Labels, Annotations map[string]string }

	Path, NamePrefix, NameSuffix string
	SourceRef                    fluxReference
	Patches                      []types.Patch
	Images                       []types.Image
	Components                   []string
	PostBuild                    *postBuild

	ReleaseName string
	Chart       struct {
		Spec struct {
			Chart       string
			SourceRef   fluxReference
			ValuesFiles []string
		}
	}
	ChartRef      fluxReference
	Values        json.RawMessage
	ValuesFrom    []fluxReference
	PostRenderers []json.RawMessage
}

type postBuild struct {
	Substitute     map[string]string
	SubstituteFrom []fluxReference
}

func (spec *fluxSpec) deploy(run func() *source) []deployment {
	destination := cmp.Or(spec.KubeConfig.SecretRef.Name, spec.KubeConfig.ConfigMapRef.Name)
	if destination != "" {
		destination = kubeconfigPrefix + destination
	}
	return []deployment{{destination, func() *source {
		s := run()
		for _, d := range s.Documents {
			if common := spec.CommonMetadata; len(common.Labels)+len(common.Annotations) > 0 {
				d.SetLabels(labels.Merge(d.GetLabels(), common.Labels))
				d.SetAnnotations(labels.Merge(d.GetAnnotations(), common.Annotations))
			}
		}
		return s
	}}}
}

func (c *chain) fluxKustomization(ctx context.Context, d *files.Document) ([]deployment, error) {
	var spec fluxSpec
	if err := decode(d.Object["spec"], &spec); err != nil {
		return nil, err
	}
	folder, origin := c.locateArtifact(spec.SourceRef, spec.Path)
	if folder == "" {
		return spec.deploy(elsewhere(d, spec.TargetNamespace, "the path "+cmp.Or(spec.Path, "."), origin)), nil
	}
	edits := &types.Kustomization{
		Namespace: spec.TargetNamespace, NamePrefix: spec.NamePrefix, NameSuffix: spec.NameSuffix,
		Patches: spec.Patches, Images: spec.Images, Components: spec.Components,
	}
	if kustomizationIn(folder) == "" {
		edits.Resources, edits.MetaData = manifestsBelow(folder), &types.ObjectMeta{Name: "generated"}
	}
	substitute, complete := c.substitution(spec.PostBuild)
	return spec.deploy(func() *source {
		s := c.overlay(ctx, folder, edits, substitute)
		if !complete {
			omitUnfilledPolicies(s)
		}
		return s.deployedBy(files.Flux, "")
	}), nil
}

// manifestsBelow returns the resources of the kustomization that Flux makes for a folder that has none.
func manifestsBelow(folder string) []string {
	resources := []string{}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == folder {
			return err
		}
		below, _ := filepath.Rel(folder, path) // Both are absolute.
		isHidden, extension := strings.HasPrefix(entry.Name(), "."), filepath.Ext(path)
		isBase := entry.IsDir() && kustomizationIn(path) != ""
		if !isHidden && entry.Name() != files.TestFile && (isBase || extension == ".yaml" || extension == ".yml") {
			resources = append(resources, below)
		}
		if entry.IsDir() && (isHidden || isBase) {
			return fs.SkipDir
		}
		return nil
	})
	return resources
}

// locateArtifact returns the folder at a path in a Flux source, or else what the source is.
func (c *chain) locateArtifact(ref fluxReference, at string) (folder, origin string) {
	origin = "the " + ref.Kind + " " + ref.Name
	switch ref.Kind {
	case "GitRepository":
		var spec struct{ URL string }
		if repository := c.lookUp(ref.Kind, ref.Name); repository != nil {
			_ = decode(repository.Object["spec"], &spec) // Without a URL, the path decides.
		}
		return c.locate(spec.URL, at), cmp.Or(spec.URL, origin)
	case "ExternalArtifact":
		if copied := c.copiedFrom(ref.Name, path.Clean(at)); copied != "" {
			return c.locate("", copied), origin
		}
	case "OCIRepository", "Bucket":
		// Many repositories push themselves as one, and every artifact has a top.
		if path.Clean("/"+at) != "/" {
			return c.locate("", at), origin
		}
	}
	return "", origin
}

// copiedFrom returns the path from which an ArtifactGenerator fills a folder of an artifact.
func (c *chain) copiedFrom(artifact, folder string) string {
	var spec struct {
		Artifacts []struct {
			Name string
			Copy []struct{ From, To string }
		}
	}
	generator := c.lookUp("ArtifactGenerator", "")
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
func (c *chain) lookUp(kind, name string) *files.Document {
	near := func(s *source) int {
		return sets.New(wordsOf(s.name)...).Intersection(sets.New(wordsOf(c.name)...)).Len()
	}
	var found *files.Document
	best := -1
	for i, s := range slices.Concat(c.all, c.found) {
		for _, d := range s.Documents {
			if d.GetKind() != kind || name != "" && d.GetName() != name {
				continue
			}
			if i < len(c.all) {
				return d
			}
			if near(s) > best {
				found, best = d, near(s)
			}
		}
	}
	return found
}
