package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
)

// application has the fields of an Argo CD Application that decide its objects.
type application struct {
	Metadata struct{ Name string }
	Spec     struct {
		Destination struct{ Name, Server, Namespace string }
		Source      *applicationSource
		Sources     []applicationSource
	}
}

type applicationSource struct {
	RepoURL, Path, Chart, Ref string
	Directory                 struct {
		Recurse          bool
		Include, Exclude string
	}
	Helm struct {
		ReleaseName, Values               string
		ValueFiles                        []string
		ValuesObject                      json.RawMessage
		IgnoreMissingValueFiles, SkipCrds bool
		Parameters                        []struct {
			Name, Value string
			ForceString bool
		}
	}
	Kustomize *struct {
		Namespace, NamePrefix, NameSuffix string
		CommonLabels, CommonAnnotations   map[string]string
		LabelWithoutSelector              bool
		Images, Components                []string
		Patches                           []types.Patch
		Replicas                          []struct {
			Name  string
			Count intstr.IntOrString
		}
	}
	Plugin *struct{}
}

func (c *chain) application(ctx context.Context, d *files.Document) ([]deployment, error) {
	return c.deploy(ctx, d, d.Object)
}

// deploy is for an Application that d is, or generates.
func (c *chain) deploy(ctx context.Context, d *files.Document, object any) (deployments []deployment, err error) {
	var app application
	if err := decode(object, &app); err != nil {
		return nil, err
	}
	if len(app.Spec.Sources) == 0 && app.Spec.Source != nil {
		app.Spec.Sources = []applicationSource{*app.Spec.Source}
	}
	_, host, _ := strings.Cut(strings.TrimSuffix(app.Spec.Destination.Server, "/"), "://")
	destination := cmp.Or(app.Spec.Destination.Name, host, app.Spec.Destination.Server)
	switch destination {
	case "":
		return nil, errors.New("it has no destination")
	case inCluster, "kubernetes.default.svc":
		destination = ""
	}
	namespace, at := app.Spec.Destination.Namespace, d.PositionOf("spec")
	for _, from := range app.Spec.Sources {
		folder := c.locate(from.RepoURL, from.Path)
		var run func() *source
		switch {
		case from.Path == "" && from.Chart == "":
			continue
		case from.Chart != "":
			run = elsewhere(d, namespace, "the chart "+from.Chart, from.RepoURL)
		case folder == "":
			run = elsewhere(d, namespace, "the path "+from.Path, from.RepoURL)
		case from.Plugin != nil:
			run = func() *source { return unseen(d, namespace, build.NotRun(at, "an Argo CD plugin", "")) }
		case exists(filepath.Join(folder, build.ChartFile)) && kustomizationIn(folder) == "":
			release, lacking := c.releaseOf(app, from, folder)
			if run = func() *source { return c.chart(ctx, release) }; lacking != "" {
				run = elsewhere(d, namespace, "values", lacking)
			}
		case kustomizationIn(folder) != "":
			run = func() *source { return c.overlay(ctx, folder, editsOf(from), nil) }
		default:
			run = func() *source { return c.directory(from, folder, namespace) }
		}
		deployments = append(deployments, deployment{destination, func() *source { return run().deployedBy(files.ArgoCD, namespace) }})
	}
	return deployments, nil
}

// releaseOf also returns the URL of values that are in another repository, if any are.
func (c *chain) releaseOf(app application, from applicationSource, folder string) (release build.Release, lacking string) {
	helm := from.Helm
	release = build.Release{
		Chart: folder, Name: cmp.Or(helm.ReleaseName, app.Metadata.Name), Namespace: app.Spec.Destination.Namespace, SkipCRDs: helm.SkipCrds,
	}
	for _, name := range helm.ValueFiles {
		file := filepath.Join(folder, name)
		if strings.Contains(name, "://") {
			lacking = name
		} else if strings.HasPrefix(name, "/") {
			file = filepath.Join(c.checkout.Root, name)
		}
		for _, other := range app.Spec.Sources {
			if below, named := strings.CutPrefix(name, "$"+other.Ref+"/"); named {
				top := c.locate(other.RepoURL, ".")
				if file = filepath.Join(top, below); top == "" {
					lacking = other.RepoURL
				}
			}
		}
		if exists(file) || !helm.IgnoreMissingValueFiles {
			release.Values = append(release.Values, build.Values{File: file})
		}
	}
	release.Values = append(release.Values, build.Values{Text: cmp.Or(string(helm.ValuesObject), helm.Values)})
	for _, p := range helm.Parameters {
		// Argo CD takes a comma for text, except in a list.
		if !strings.HasPrefix(p.Value, "{") {
			p.Value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(p.Value)
		}
		if p.ForceString {
			release.Values = append(release.Values, build.Values{SetString: p.Name + "=" + p.Value})
		} else {
			release.Values = append(release.Values, build.Values{Set: p.Name + "=" + p.Value})
		}
	}
	return release, lacking
}

func editsOf(from applicationSource) *types.Kustomization {
	k := from.Kustomize
	if k == nil {
		return nil
	}
	edits := &types.Kustomization{
		Namespace: k.Namespace, NamePrefix: k.NamePrefix, NameSuffix: k.NameSuffix,
		CommonAnnotations: k.CommonAnnotations, Patches: k.Patches, Components: k.Components,
	}
	if len(k.CommonLabels) > 0 {
		edits.Labels = []types.Label{{Pairs: k.CommonLabels, IncludeSelectors: !k.LabelWithoutSelector}}
	}
	for _, replicas := range k.Replicas {
		edits.Replicas = append(edits.Replicas, types.Replica{Name: replicas.Name, Count: int64(replicas.Count.IntValue())})
	}
	for _, text := range k.Images {
		// It is [OLD=]NAME[:TAG][@DIGEST].
		old, next, renamed := strings.Cut(text, "=")
		var image types.Image
		image.NewName, image.Digest, _ = strings.Cut(cmp.Or(next, old), "@")
		if colon := strings.LastIndex(image.NewName, ":"); colon > strings.LastIndex(image.NewName, "/") {
			image.NewName, image.NewTag = image.NewName[:colon], image.NewName[colon+1:]
		}
		if image.Name = image.NewName; renamed {
			image.Name = old
		}
		edits.Images = append(edits.Images, image)
	}
	return edits
}

// directory reads the manifests of a folder, as Argo CD does.
func (c *chain) directory(from applicationSource, folder, namespace string) *source {
	all := &source{form: folderForm, name: c.nameOf(folder)}
	matches := func(pattern, path string) bool {
		below, _ := filepath.Rel(folder, path) // Both are absolute.
		compiled, err := glob.Compile(pattern)
		return err == nil && compiled.Match(filepath.ToSlash(below))
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch extension := filepath.Ext(path); {
		case err != nil:
			all.Errs = append(all.Errs, err)
		case entry.IsDir() && path != folder && (!from.Directory.Recurse || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir(), matches(from.Directory.Exclude, path), !matches(cmp.Or(from.Directory.Include, "*"), path):
		case extension == ".jsonnet":
			text, _ := os.ReadFile(path) //nolint:gosec // It is only compared.
			o := build.NotRun(files.Position{File: c.shown(path), Line: 1}, "a Jsonnet program", string(text))
			o.Subject = files.Subject{Kind: files.AnyKind, Namespace: namespace}
			all.Omitted = append(all.Omitted, o)
		case extension == ".yaml", extension == ".yml", extension == ".json":
			all.Add(c.file(path).Reading)
		}
		return nil
	})
	return all
}
