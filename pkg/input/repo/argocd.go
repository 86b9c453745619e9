package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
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
			for _, each := range app.Spec.Sources {
				if each.Ref != "" && c.locate(each.RepoURL, ".") != "" || each.Path == from.Path && each.Chart == "" {
					s.pin(d, from.Path, each.TargetRevision)
				}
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
		return func() *source {
			s := unseen(d, namespace, inputs, build.NotRun(d.PositionOf("spec"), "an Argo CD plugin", ""))()
			s.Files = c.filesBelow(folder)
			return s
		}
	case kustomizationIn(folder) != "":
		return func() *source { return c.overlay(ctx, folder, editsOf(from), nil) }
	case !exists(filepath.Join(folder, build.ChartFile)):
		return func() *source { return c.directory(from, folder, namespace, inputs) }
	}
	return func() *source {
		s := c.chart(ctx, release)
		if lacking != "" {
			o := files.Remote(d.PositionOf("spec"), "values of", lacking)
			o.Kind, o.Remedy = "", nameTheValues
			s.Omitted = append(s.Omitted, o)
			excuseLackOfValues(s)
		}
		return s
	}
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
