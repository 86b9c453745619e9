package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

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
	RepoURL, TargetRevision, Path, Chart, Ref string
	Directory                                 struct {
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
		FileParameters []struct{ Name, Path string }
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
	server := strings.TrimSuffix(app.Spec.Destination.Server, "/")
	_, host, _ := strings.Cut(server, "://")
	to := destination{byName, app.Spec.Destination.Name}
	if to.name == "" {
		to = destination{byServer, cmp.Or(host, server)}
	}
	switch to.name {
	case "":
		return nil, errors.New("it has no destination")
	case inCluster.name, "kubernetes.default.svc":
		to = destination{}
	}
	var revisions []string
	for _, from := range app.Spec.Sources {
		revisions = append(revisions, cmp.Or(from.TargetRevision, "HEAD"))
	}
	revision := edited(d, app.Metadata.Name, "another revision", fmt.Sprint(sets.List(sets.New(revisions...))))
	var written struct{ Spec map[string]any }
	_ = decode(object, &written) // It has been decoded once.
	inputs := fmt.Sprint(written.Spec["source"], written.Spec["sources"], written.Spec["destination"])
	for _, from := range app.Spec.Sources {
		if from.Path == "" && from.Chart == "" {
			continue
		}
		folder := c.locate(from.RepoURL, from.Path)
		if folder != "" && from.Chart == "" {
			if from, err = c.withOverrides(from, folder, app.Metadata.Name); err != nil {
				return nil, err
			}
		}
		release, lacking := c.releaseOf(app, from, folder)
		run := c.buildOf(ctx, d, from, release, lacking, inputs)
		deployments = append(deployments, deployment{to, func() *source {
			s := run()
			if s.form != remoteForm {
				s.Omitted = append(s.Omitted, revision)
			}
			// Values in this repository decide what a chart from elsewhere gives.
			for _, values := range release.Values {
				if s.form == remoteForm && filepath.IsAbs(values.File) && files.IsWithin(c.checkout.Root, values.File) {
					s.Files = append(s.Files, files.RealPath(values.File))
				}
			}
			return s.deployedBy(files.ArgoCD, release.Namespace)
		}})
	}
	return deployments, nil
}

// buildOf picks the tool as Argo CD does. The release has the folder and the namespace, also if it is no chart's.
func (c *chain) buildOf(
	ctx context.Context, d *files.Document, from applicationSource, release build.Release, lacking, inputs string,
) func() *source {
	folder, namespace := release.Chart, release.Namespace
	switch {
	case from.Chart != "":
		return elsewhere(d, namespace, inputs, "the chart "+from.Chart, from.RepoURL)
	case folder == "" && c.isLacking(from.RepoURL, from.TargetRevision):
		return c.missing(d, from.Path)
	case folder == "":
		return elsewhere(d, namespace, inputs, "the path "+from.Path, from.RepoURL)
	case from.Plugin != nil:
		return unseen(d, namespace, inputs+digestOf(c.filesBelow(folder)), build.NotRun(d.PositionOf("spec"), "an Argo CD plugin", ""))
	case kustomizationIn(folder) != "":
		return func() *source { return c.overlay(ctx, folder, editsOf(from), nil) }
	case !exists(filepath.Join(folder, build.ChartFile)):
		return func() *source { return c.directory(from, folder, namespace) }
	case lacking != "":
		return elsewhere(d, namespace, inputs, "values", lacking)
	}
	return func() *source { return c.chart(ctx, release) }
}

// withOverrides applies the files in which a folder overrides its Application, as Argo CD Image Updater writes them.
func (c *chain) withOverrides(from applicationSource, folder, name string) (applicationSource, error) {
	for _, file := range []string{".argocd-source.yaml", ".argocd-source-" + name + ".yaml"} {
		path := filepath.Join(folder, file)
		if !exists(path) || !files.IsWithin(c.checkout.Root, path) {
			continue
		}
		data, err := os.ReadFile(path) //nolint:gosec // Reading the user's files is the point.
		if err != nil || yaml.Unmarshal(data, &from) != nil {
			return from, errors.New(c.shown(path) + " cannot be read")
		}
	}
	return from, nil
}

// releaseOf also returns the URL of values that are in another repository, if any are.
func (c *chain) releaseOf(app application, from applicationSource, folder string) (release build.Release, lacking string) {
	helm := from.Helm
	release = build.Release{
		Chart: folder, Name: cmp.Or(helm.ReleaseName, app.Metadata.Name), Namespace: app.Spec.Destination.Namespace, SkipCRDs: helm.SkipCrds,
	}
	expand := strings.NewReplacer(
		"$ARGOCD_APP_NAMESPACE", release.Namespace, "${ARGOCD_APP_NAMESPACE}", release.Namespace,
		"$ARGOCD_APP_NAME", app.Metadata.Name, "${ARGOCD_APP_NAME}", app.Metadata.Name, "$$", "$",
	).Replace
	pathOf := func(name string) string {
		name = expand(name)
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
		return file
	}
	for _, name := range helm.ValueFiles {
		if file := pathOf(name); exists(file) || !helm.IgnoreMissingValueFiles {
			release.Values = append(release.Values, build.Values{File: file})
		}
	}
	release.Values = append(release.Values, build.Values{Text: cmp.Or(string(helm.ValuesObject), helm.Values)})
	for _, p := range helm.Parameters {
		// Argo CD takes a comma for text, except in a list.
		if p.Value = expand(p.Value); !strings.HasPrefix(p.Value, "{") {
			p.Value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(p.Value)
		}
		if p.ForceString {
			release.Values = append(release.Values, build.Values{SetString: p.Name + "=" + p.Value})
		} else {
			release.Values = append(release.Values, build.Values{Set: p.Name + "=" + p.Value})
		}
	}
	for _, p := range helm.FileParameters {
		release.Values = append(release.Values, build.Values{File: pathOf(p.Path), Key: p.Name})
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
		case entry.IsDir() && path != folder && (!from.Directory.Recurse || entry.Name() == ".git" || c.leavesOut(path)):
			return fs.SkipDir
		case entry.IsDir(), c.leavesOut(path), matches(from.Directory.Exclude, path), !matches(cmp.Or(from.Directory.Include, "*"), path):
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
