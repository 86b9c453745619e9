package repo

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gobwas/glob"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
)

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
			file, lacking = "", name
		} else if strings.HasPrefix(name, "/") {
			file = filepath.Join(c.checkout.Root, name)
		}
		for _, other := range app.Spec.Sources {
			if below, named := strings.CutPrefix(name, "$"+other.Ref+"/"); named {
				top := c.locate(other.RepoURL, ".")
				if file = filepath.Join(top, below); top == "" {
					file, lacking = "", other.RepoURL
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
func (c *chain) directory(from applicationSource, folder, namespace, inputs string) *source {
	all := &source{form: folderForm, name: c.nameOf(folder)}
	matches := func(pattern, path string) bool {
		below, _ := filepath.Rel(folder, path) // Both are absolute.
		compiled, err := glob.Compile(pattern)
		return err == nil && compiled.Match(filepath.ToSlash(below))
	}
	imports := sync.OnceValue(func() string {
		return digestOf(slices.DeleteFunc(c.filesBelow(c.checkout.Root), func(other string) bool {
			return !strings.HasSuffix(other, "sonnet") && !files.IsWithin(folder, other)
		}))
	})
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch extension := filepath.Ext(path); {
		case err != nil:
			all.Errs = append(all.Errs, err)
		case entry.IsDir() && path != folder && (!from.Directory.Recurse || entry.Name() == ".git" || c.leavesOut(path)):
			return fs.SkipDir
		case entry.IsDir(), c.leavesOut(path), matches(from.Directory.Exclude, path), !matches(cmp.Or(from.Directory.Include, "*"), path):
		case extension == ".jsonnet":
			o := build.NotRun(files.Position{File: c.shown(path), Line: 1}, "a Jsonnet program", inputs+imports())
			o.Subject = files.Subject{Kind: files.AnyKind, Namespace: namespace}
			all.Omitted = append(all.Omitted, o)
		case extension == ".yaml", extension == ".yml", extension == ".json":
			all.Add(c.file(path).Reading)
		}
		return nil
	})
	return all
}
