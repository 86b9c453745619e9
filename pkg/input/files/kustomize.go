package files

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kubeyaml "sigs.k8s.io/yaml"
)

// buildFiles is the disk as Kustomize sees it. It records the files that a build
// reads, and asks the build to say which file each object came from.
type buildFiles struct {
	filesys.FileSystem
	// root is the real path of the folder that is built.
	root string
	read map[string]bool
	// addedOrigins is true if the user's kustomization did not ask for them.
	addedOrigins bool
}

func (b *buildFiles) ReadFile(path string) ([]byte, error) {
	data, err := b.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b.read[realPath(path)] = true
	isRoot := realPath(filepath.Dir(path)) == b.root &&
		slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
	var k types.Kustomization
	// Kustomize words what is wrong with a kustomization from the user's own text.
	if !isRoot || k.Unmarshal(data) != nil || k.CheckEmpty() != nil ||
		slices.Contains(k.BuildMetadata, types.OriginAnnotations) {
		return data, nil
	}
	k.BuildMetadata, b.addedOrigins = append(k.BuildMetadata, types.OriginAnnotations), true
	return kubeyaml.Marshal(k)
}

// build runs Kustomize, and adds the real paths of the files that it read to read.
func build(folder string, read map[string]bool) (*content, error) {
	// Kustomize would take any other argument for a repository to clone.
	if _, err := os.Stat(folder); err != nil {
		return nil, pathError(folder, err)
	}
	disk := &buildFiles{FileSystem: filesys.MakeFsOnDisk(), root: realPath(folder), read: read}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, folder)
	if err != nil {
		// Kustomize would quote the generator's values, which may be a Secret's.
		if before, _, quotes := strings.Cut(err.Error(), "loading KV pairs: literal sources"); quotes {
			err = errors.New(before + "a generator has a literal that is not KEY=VALUE")
		}
		return nil, pathError(folder, err)
	}
	all, origins, budget := &content{}, originFiles{}, MaxBytes
	for _, r := range resources.Resources() {
		origin, _ := r.GetOrigin() // An object without one is placed at the folder.
		if disk.addedOrigins {
			if err := r.SetOrigin(nil); err != nil {
				return nil, pathError(folder, err)
			}
		}
		built, err := r.AsYAML()
		if err != nil {
			return nil, pathError(folder, err)
		}
		d := origins.find(folder, origin, r)
		value, err := (&source{file: "<kustomize " + folder + ">", firstLine: 1, text: built}).decode(false, &budget)
		if err != nil {
			all.refuse(d.source, err)
			continue
		}
		all.add(d, value)
		all.size += len(built)
	}
	return all, nil
}

// originFiles holds the objects of the files that a build's objects came from.
type originFiles map[string][]*Document

// find returns a document with no object yet, placed where r was written.
func (o originFiles) find(folder string, origin *resource.Origin, r *resource.Resource) *Document {
	if origin == nil || origin.Repo != "" || origin.Path+origin.ConfiguredIn == "" {
		return &Document{source: &source{file: "<kustomize " + folder + ">"}}
	}
	file := filepath.Join(folder, origin.Path+origin.ConfiguredIn)
	if _, parsed := o[file]; !parsed {
		data, _ := os.ReadFile(file) //nolint:gosec // Kustomize has just read it.
		o[file] = writtenIn(file, data)
	}
	found := &Document{source: &source{file: file, firstLine: 1}}
	longest := 0
	for _, d := range o[file] {
		// The build may have added a prefix and a suffix to the name.
		if name := d.GetName(); d.GetKind() == r.GetKind() && strings.Contains(r.GetName(), name) && len(name) > longest {
			found, longest = &Document{source: d.source, path: d.path}, len(name)
		}
	}
	return found
}

// writtenIn returns a file's documents unchecked, as a patch may yet complete them.
func writtenIn(file string, data []byte) (documents []*Document) {
	sources, isJSON, _ := split(file, data)
	budget := MaxBytes
	for _, s := range sources {
		value, _ := s.decode(isJSON, &budget)
		if fields, ok := value.(map[string]any); ok {
			documents = append(documents, &Document{Unstructured: &unstructured.Unstructured{Object: fields}, source: s})
		}
	}
	return documents
}

// kustomizations is what the kustomization files that a walk found say of other
// files. They are not built, as `kubectl apply -f` does not build them either.
type kustomizations struct {
	// folders holds those that have one, and unbuilt those that no build has used.
	folders, unbuilt []string
	// resources holds the real paths of manifests and bases, and inputs those of
	// all else that is named: patches, and the files of generators.
	resources, inputs map[string]bool
	// omissions are the unbuilt ones, and the objects that their generators would make.
	omissions []Omission
}

func readKustomizations(unbuilt map[string]bool) kustomizations {
	k := kustomizations{resources: map[string]bool{}, inputs: map[string]bool{}}
	for _, path := range slices.Sorted(maps.Keys(unbuilt)) {
		folder := filepath.Dir(path)
		k.folders = append(k.folders, folder)
		data, _ := os.ReadFile(path) //nolint:gosec // Reading the user's files is the point.
		if unbuilt[path] {
			k.unbuilt, k.omissions = append(k.unbuilt, folder), append(k.omissions, omissionsOf(path, data)...)
		}
		var fields map[string]any
		// A broken one names no files. Its fault shows when it is built.
		_ = kubeyaml.Unmarshal(data, &fields)
		for f := range fieldsOf(fields) {
			name, ok := f.value.(string)
			if !ok || strings.Contains(name, "\n") {
				continue
			}
			// A generator's file may be given as KEY=PATH.
			file := realPath(filepath.Join(folder, name[strings.LastIndex(name, "=")+1:]))
			if list, _, _ := strings.Cut(f.path, "["); list == "resources" || list == "bases" || list == "components" {
				k.resources[file] = true
			} else {
				k.inputs[file] = true
			}
		}
	}
	return k
}

func omissionsOf(path string, data []byte) []Omission {
	at := Position{path, 1}
	omissions := []Omission{{At: at, Text: string(data)}}
	var k types.Kustomization
	if k.Unmarshal(data) != nil {
		return omissions
	}
	for _, generator := range k.ConfigMapGenerator {
		omissions = append(omissions, Omission{At: at, Kind: "ConfigMap", Name: generator.Name})
	}
	for _, generator := range k.SecretGenerator {
		omissions = append(omissions, Omission{At: at, Kind: "Secret", Name: generator.Name})
	}
	return omissions
}

// roots returns the unbuilt folders that no other kustomization builds on.
func (k kustomizations) roots() []string {
	return slices.DeleteFunc(slices.Clone(k.unbuilt), func(folder string) bool { return k.resources[realPath(folder)] })
}

var patchName = regexp.MustCompile(`(?i)(^|[^a-z])patch(es)?([^a-z]|$)`)

// usesAsInput reports whether a file is a patch or a generator's input. A patch
// that is switched off is listed nowhere, and is known by its name.
func (k kustomizations) usesAsInput(path string) bool {
	if len(k.folders) == 0 || k.resources[realPath(path)] {
		return false
	}
	return k.inputs[realPath(path)] || slices.ContainsFunc(k.folders, func(folder string) bool {
		below, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(below) && patchName.MatchString(below)
	})
}
