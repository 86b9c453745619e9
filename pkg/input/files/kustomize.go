package files

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kubeyaml "sigs.k8s.io/yaml"
)

// Build is what Kustomize made of a folder.
type Build struct {
	// Objects has one output for each, with the file that it came from.
	Objects []Output
	// Kustomizations are the files of that kind which it read, the outermost first.
	Kustomizations []string
	// Files are the real paths of all that it read.
	Files []string
}

// buildFiles is the disk as Kustomize sees it. It records the files that a build
// reads, and asks the build to say which file each object came from.
type buildFiles struct {
	filesys.FileSystem
	read           map[string]bool
	kustomizations []string
	// addedOrigins is true if the user's kustomization did not ask for them.
	addedOrigins bool
}

func (b *buildFiles) ReadFile(path string) ([]byte, error) {
	data, err := b.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b.read[RealPath(path)] = true
	if !IsKustomizationName(filepath.Base(path)) {
		return data, nil
	}
	b.kustomizations = append(b.kustomizations, path)
	var k types.Kustomization
	// Kustomize words what is wrong with a kustomization from the user's own text.
	if len(b.kustomizations) > 1 || k.Unmarshal(data) != nil || k.CheckEmpty() != nil ||
		slices.Contains(k.BuildMetadata, types.OriginAnnotations) {
		return data, nil
	}
	k.BuildMetadata, b.addedOrigins = append(k.BuildMetadata, types.OriginAnnotations), true
	return kubeyaml.Marshal(k)
}

// Kustomize builds a folder, with no plugin.
func Kustomize(disk filesys.FileSystem, folder string, restrictions types.LoadRestrictions) (built Build, err error) {
	// Kustomize would take any other argument for a repository to clone.
	if _, err := os.Stat(folder); err != nil {
		return built, err
	}
	options, recorder := krusty.MakeDefaultOptions(), &buildFiles{FileSystem: disk, read: map[string]bool{}}
	options.LoadRestrictions = restrictions
	resources, err := krusty.MakeKustomizer(options).Run(recorder, folder)
	built.Files = slices.Sorted(maps.Keys(recorder.read))
	for _, path := range recorder.kustomizations {
		below, _ := filepath.Rel(RealPath(folder), path) // Both are absolute.
		built.Kustomizations = append(built.Kustomizations, filepath.Join(folder, below))
	}
	if err != nil {
		return built, errors.New(causeOf(err))
	}
	for _, r := range resources.Resources() {
		out := Output{File: built.Kustomizations[0]}
		if origin, _ := r.GetOrigin(); origin != nil && origin.Repo == "" && origin.Path+origin.ConfiguredIn != "" {
			out.File = filepath.Join(folder, origin.Path+origin.ConfiguredIn)
		}
		if recorder.addedOrigins {
			if err := r.SetOrigin(nil); err != nil {
				return built, errors.New(causeOf(err))
			}
		}
		if out.Text, err = r.AsYAML(); err != nil {
			return built, errors.New(causeOf(err))
		}
		built.Objects = append(built.Objects, out)
	}
	return built, nil
}

// Read returns the objects of a build. With inFolder, what is no manifest is skipped, and not refused.
func (b Build) Read(inFolder bool) Reading {
	r, written := Reading{Files: b.Files}, &writtenFiles{kustomizations: b.Kustomizations}
	for _, out := range b.Objects {
		r.take(parseOutput(out, &origin{written, out}), inFolder)
	}
	return r
}

func kustomizeAsKubectl(folder string) Reading {
	built, err := Kustomize(filesys.MakeFsOnDisk(), folder, types.LoadRestrictionsRootOnly)
	if err != nil {
		return Reading{Errs: []error{pathError(folder, err)}, Files: built.Files}
	}
	return built.Read(false)
}
