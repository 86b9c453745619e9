package build

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// Overlay is a folder to build with Kustomize.
type Overlay struct {
	Checkout
	Folder string
	// Edits are those that a deployer makes to the folder's kustomization. With Resources, they are all of it.
	Edits *types.Kustomization
}

// Build runs Kustomize.
func (o Overlay) Build(ctx context.Context) Result { return resultOf(overlays.call(ctx, o)) }

func (o Overlay) build() Result {
	disk := &confinedDisk{FileSystem: filesys.MakeFsOnDisk(), Overlay: o, rendered: map[string]files.Output{}}
	// Deployers differ in whether a file may lie outside its kustomization's folder, so only the repository is a bound.
	built, err := files.Kustomize(disk, o.Folder, types.LoadRestrictionsNone)
	built.Files = append(built.Files, disk.charts...)
	for i, out := range built.Objects {
		built.Objects[i].File = cmp.Or(disk.rendered[out.File].File, out.File)
	}
	result := Result{Build: built, Omitted: disk.omitted}
	if err != nil {
		result.Failure = cmp.Or(disk.failure, failed(err))
		// One that is named through a folder is seen only now.
		if strings.Contains(err.Error(), "external plugins disabled") {
			result.Omitted = append(result.Omitted, NotRun(files.Position{File: built.Kustomizations[0], Line: 1}, "a Kustomize plugin", ""))
		}
	}
	return result
}

// confinedDisk is the repository as Kustomize sees it: with nothing outside, and nothing to fetch or run.
type confinedDisk struct {
	filesys.FileSystem
	Overlay
	omitted []files.Omission
	// rendered holds the output of the helmCharts under made-up paths, and charts their files.
	rendered map[string]files.Output
	charts   []string
	// failure is a better cause than Kustomize would give.
	failure *Failure
}

func (d *confinedDisk) ReadFile(path string) ([]byte, error) {
	if out, isChart := d.rendered[path]; isChart {
		return out.Text, nil
	}
	if !files.IsWithin(d.Root, path) {
		d.failure = failed(fmt.Errorf("%s: %w", path, files.ErrOutside))
		return nil, files.ErrOutside
	}
	data, err := d.FileSystem.ReadFile(path)
	if !files.IsKustomizationName(filepath.Base(path)) {
		return data, err
	}
	edited := d.Edits != nil && filepath.Dir(path) == files.RealPath(d.Folder)
	isMadeUp := edited && d.Edits.Resources != nil && filepath.Base(path) == konfig.DefaultKustomizationFileName()
	if isMadeUp && errors.Is(err, fs.ErrNotExist) {
		return yaml.Marshal(d.Edits)
	}
	var k types.Kustomization
	// Kustomize words what is wrong with a kustomization from the user's own text.
	if err != nil || k.Unmarshal(data) != nil || k.CheckEmpty() != nil {
		return data, err
	}
	k.FixKustomization()
	if edited {
		edit(&k, d.Edits)
	}
	if err := d.confine(&k, path, data); err != nil {
		return nil, err
	}
	return yaml.Marshal(k)
}

func edit(k, edits *types.Kustomization) {
	k.Namespace = cmp.Or(edits.Namespace, k.Namespace)
	k.NamePrefix, k.NameSuffix = cmp.Or(edits.NamePrefix, k.NamePrefix), cmp.Or(edits.NameSuffix, k.NameSuffix)
	k.Patches, k.Components = append(k.Patches, edits.Patches...), append(k.Components, edits.Components...)
	k.Labels, k.Replicas = append(k.Labels, edits.Labels...), append(k.Replicas, edits.Replicas...)
	for _, image := range edits.Images {
		k.Images = append(slices.DeleteFunc(k.Images, func(own types.Image) bool { return own.Name == image.Name }), image)
	}
	if k.CommonAnnotations == nil {
		k.CommonAnnotations = map[string]string{}
	}
	maps.Copy(k.CommonAnnotations, edits.CommonAnnotations)
}

// confine takes out what would be fetched or run, and puts the output of local charts in their place.
func (d *confinedDisk) confine(k *types.Kustomization, path string, text []byte) error {
	folder := filepath.Dir(path)
	at := func(entry string) files.Position {
		before, _, _ := bytes.Cut(text, []byte(entry))
		return files.Position{File: path, Line: 1 + bytes.Count(before, []byte("\n"))}
	}
	for _, list := range []*[]string{&k.Resources, &k.Components, &k.Generators, &k.Transformers, &k.Crds, &k.Configurations} {
		*list = slices.DeleteFunc(*list, func(entry string) bool {
			isRemote := files.IsRemote(folder, entry)
			if isRemote {
				d.omitted = append(d.omitted, files.Remote(at(entry), "the remote base", entry))
			}
			return isRemote
		})
	}
	for _, list := range []*[]string{&k.Generators, &k.Transformers} {
		*list = slices.DeleteFunc(*list, func(entry string) bool {
			config, isPlugin := pluginAt(folder, entry)
			if isPlugin {
				d.omitted = append(d.omitted, NotRun(at(entry), "a Kustomize plugin", config))
			}
			return isPlugin
		})
	}
	// A kustomization that is left with nothing would be refused as empty.
	k.Validators, k.MetaData = nil, &types.ObjectMeta{Name: "confined"}
	home := types.HelmDefaultHome
	if k.HelmGlobals != nil {
		home = cmp.Or(k.HelmGlobals.ChartHome, home)
	}
	for _, chart := range k.HelmCharts {
		release := d.releaseOf(chart, folder, home)
		if _, err := os.Stat(release.Chart); err != nil && chart.Repo != "" {
			omission := files.Remote(at(chart.Name), "the chart "+chart.Name+" of", chart.Repo)
			omission.Text = fmt.Sprint(chart)
			d.omitted = append(d.omitted, omission)
			continue
		}
		result := release.render()
		d.omitted, d.charts = append(d.omitted, result.Omitted...), append(d.charts, result.Files...)
		if d.failure = result.Failure; d.failure != nil {
			return errors.New(d.failure.Cause)
		}
		for _, out := range result.Objects {
			name := fmt.Sprint(path, ".helm-chart-", len(d.rendered))
			d.rendered[name], k.Resources = out, append(k.Resources, filepath.Base(name))
		}
	}
	k.HelmCharts, k.HelmGlobals = nil, nil
	return nil
}

func (d *confinedDisk) releaseOf(chart types.HelmChart, folder, home string) Release {
	release := Release{
		Checkout: d.Checkout, Chart: filepath.Join(folder, home, chart.Name), SkipCRDs: !chart.IncludeCRDs,
		Name: cmp.Or(chart.ReleaseName, "release-name"), Namespace: cmp.Or(chart.Namespace, "default"),
	}
	if chart.Repo != "" && chart.Version != "" {
		// This is where Kustomize puts one that it has pulled.
		release.Chart = filepath.Join(folder, home, chart.Name+"-"+chart.Version, chart.Name)
	}
	if chart.ValuesFile != "" {
		release.Values = append(release.Values, Values{File: filepath.Join(folder, chart.ValuesFile)})
	}
	inline, _ := yaml.Marshal(chart.ValuesInline) // It was decoded from YAML.
	release.Values = append(release.Values, Values{Text: string(inline)})
	for _, file := range chart.AdditionalValuesFiles {
		release.Values = append(release.Values, Values{File: filepath.Join(folder, file)})
	}
	return release
}

// pluginAt returns the text of a generator or transformer, and whether it is other than Kustomize's own.
func pluginAt(folder, entry string) (config string, isPlugin bool) {
	config = entry
	if data, err := os.ReadFile(filepath.Join(folder, entry)); err == nil {
		config = string(data)
	}
	nodes, _ := kio.FromBytes([]byte(config)) // Kustomize reports one that is broken.
	for _, node := range nodes {
		isPlugin = isPlugin || node.GetKind() != "" && node.GetApiVersion() != konfig.BuiltinPluginApiVersion
	}
	return config, isPlugin
}

// NotRun returns the omission for a program that a repository names. Its configuration is config.
func NotRun(at files.Position, what, config string) files.Omission {
	return files.Omission{
		At: at, Subject: files.Subject{Kind: files.AnyKind, Steers: true}, Text: config,
		Message: at.File + " names " + what + ", and Prism runs none.",
		Remedy:  "Commit what it makes, or run Prism on your own build with -f.",
	}
}
