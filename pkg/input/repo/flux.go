package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/karmada-prism/prism/pkg/input/files"
)

type fluxReference struct {
	Kind, Namespace, Name string
	ValuesKey, TargetPath string
	Optional              bool
}

// fluxSpec has the fields of a Kustomization and of a HelmRelease that decide their objects.
type fluxSpec struct {
	TargetNamespace string
	KubeConfig      struct{ SecretRef, ConfigMapRef fluxReference }
	CommonMetadata  struct{ Labels, Annotations map[string]string }

	Path, NamePrefix, NameSuffix string
	DeletionPolicy               string
	SourceRef                    fluxReference
	Patches                      []types.Patch
	Images                       []types.Image
	Components                   []string
	PostBuild                    postBuild
	Prune                        *bool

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

func (spec *fluxSpec) valueSources() []fluxReference {
	return slices.Concat(spec.ValuesFrom, spec.PostBuild.SubstituteFrom)
}

// fluxObject is a Kustomization or a HelmRelease.
type fluxObject struct {
	*files.Document
	fluxSpec
	namespace string
	// from is its source, and referred are all the objects that it refers to.
	from     fluxReference
	referred []*files.Document
}

func (c *chain) readFlux(d *files.Document) (*fluxObject, error) {
	f := &fluxObject{Document: d, namespace: cmp.Or(d.GetNamespace(), d.DefaultNamespace)}
	if err := decode(d.Object["spec"], &f.fluxSpec); err != nil {
		return nil, err
	}
	f.from = cmp.Or(f.SourceRef, f.Chart.Spec.SourceRef, f.ChartRef)
	f.from.Namespace = cmp.Or(f.from.Namespace, f.namespace)
	for _, ref := range append(f.valueSources(), f.from) {
		if found := c.lookUp(ref.Kind, cmp.Or(ref.Namespace, f.namespace), ref.Name); found != nil {
			f.referred = append(f.referred, found)
		}
	}
	return f, nil
}

// inputs stands for all that decides its objects, but for the files of its source.
func (f *fluxObject) inputs() string {
	text := specOf(f.Document)
	for _, d := range f.referred {
		text += fmt.Sprint(d.Object["spec"], d.Object["data"], d.Object["stringData"])
	}
	return text
}

// deploy gives the objects the labels that Flux does.
func (f *fluxObject) deploy(revision string, run func() *source) []deployment {
	var to destination
	if name := cmp.Or(f.KubeConfig.SecretRef.Name, f.KubeConfig.ConfigMapRef.Name); name != "" {
		to = destination{byKubeconfig, name}
	}
	group := f.GroupVersionKind().Group
	added := labels.Merge(f.CommonMetadata.Labels, labels.Set{group + "/name": f.GetName(), group + "/namespace": cmp.Or(f.namespace, "default")})
	return []deployment{{to, func() *source {
		s := run()
		for _, d := range s.Documents {
			if d.SetLabels(labels.Merge(d.GetLabels(), added)); len(f.CommonMetadata.Annotations) > 0 {
				d.SetAnnotations(labels.Merge(d.GetAnnotations(), f.CommonMetadata.Annotations))
			}
			d.Owner, d.Unpruned = identityOf(f.Document), f.Prune != nil && !*f.Prune && !slices.Contains([]string{"Delete", "WaitForTermination"}, f.DeletionPolicy)
		}
		s.pin(f.Document, cmp.Or(f.Path, f.Chart.Spec.Chart, "."), revision)
		return s
	}}}
}

// areAlike compares two objects without the labels that say which of Flux's objects applies each.
func areAlike(a, b *files.Document) bool {
	unowned := func(d *files.Document) map[string]any {
		if d.Owner == "" {
			return d.Object
		}
		own, clone := d.GetLabels(), d.Clone()
		maps.DeleteFunc(own, func(key, _ string) bool { return strings.Contains(key, ".toolkit.fluxcd.io/name") })
		clone.SetLabels(own)
		return clone.Object
	}
	return reflect.DeepEqual(unowned(a), unowned(b))
}

func (c *chain) fluxKustomization(ctx context.Context, d *files.Document) ([]deployment, error) {
	spec, err := c.readFlux(d)
	if err != nil {
		return nil, err
	}
	folder, origin, revision := c.locateArtifact(spec.from, spec.Path)
	if folder == "" && c.isLacking(origin, revision) {
		return spec.deploy(revision, c.missing(d, spec.Path)), nil
	}
	if folder == "" {
		return spec.deploy(revision, elsewhere(d, spec.TargetNamespace, spec.inputs(), "the path "+cmp.Or(spec.Path, "."), origin)), nil
	}
	edits := &types.Kustomization{
		Namespace: spec.TargetNamespace, NamePrefix: spec.NamePrefix, NameSuffix: spec.NameSuffix,
		Patches: spec.Patches, Images: spec.Images, Components: spec.Components,
	}
	if kustomizationIn(folder) == "" {
		edits.Resources, edits.MetaData = c.manifestsBelow(folder), &types.ObjectMeta{Name: "generated"}
	}
	variables := c.variablesOf(spec)
	return spec.deploy(revision, func() *source {
		s := c.overlay(ctx, folder, edits, variables.substitute)
		if variables.lacked {
			omitUnfilledPolicies(s)
			from := fmt.Sprint(sets.List(variables.unknownFrom))
			s.Omitted = append(s.Omitted, unread(d, spec.Path, "variables from a Secret or from elsewhere", from))
		}
		return s.deployedBy(files.Flux, "")
	}), nil
}

// manifestsBelow returns the resources of the kustomization that Flux makes for a folder that has none.
func (t *Tree) manifestsBelow(folder string) []string {
	resources := []string{}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == folder {
			return err
		}
		below, _ := filepath.Rel(folder, path) // Both are absolute.
		isHidden, extension := strings.HasPrefix(entry.Name(), ".") || t.leavesOut(path), filepath.Ext(path)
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
