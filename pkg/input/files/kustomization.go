package files

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	kubeyaml "sigs.k8s.io/yaml"
)

// Kustomization is what one such file says of other files, without a build.
type Kustomization struct {
	// Resources holds the real paths of manifests and bases, and Inputs those of all else that it names: patches,
	// and the files of generators.
	Resources, Inputs []string
	IsComponent       bool

	path   string
	text   []byte
	fields types.Kustomization
}

// ReadKustomization returns one that names no files if the file is broken. Its fault shows when it is built.
func ReadKustomization(path string) Kustomization {
	k := Kustomization{path: path}
	k.text, _ = readFile(path)
	var fields map[string]any
	_, _ = kubeyaml.Unmarshal(k.text, &fields), k.fields.Unmarshal(k.text)
	k.IsComponent = fields["kind"] == types.ComponentKind
	for f := range fieldsOf(fields) {
		name, ok := f.value.(string)
		if !ok || name == "" || strings.Contains(name, "\n") {
			continue
		}
		// A generator's file may be given as KEY=PATH.
		file := RealPath(filepath.Join(filepath.Dir(path), name[strings.LastIndex(name, "=")+1:]))
		if list, _, _ := strings.Cut(f.path, "["); list == "resources" || list == "bases" || list == "components" {
			k.Resources = append(k.Resources, file)
		} else {
			k.Inputs = append(k.Inputs, file)
		}
	}
	return k
}

// remoteEntry is what Kustomize takes for a URL or a Git repository.
var remoteEntry = regexp.MustCompile(`(?i)^(git::|[a-z]+://|[\w.-]+@|github\.com[/:])`)

// IsRemote reports whether Kustomize would fetch an entry of the kustomization in a folder.
func IsRemote(folder, entry string) bool {
	_, err := os.Stat(filepath.Join(folder, entry))
	return remoteEntry.MatchString(entry) && err != nil
}

// credentials are those in a URL.
var credentials = regexp.MustCompile(`//[^/@]*@|\?.*`)

// Remote returns the omission for something that is named at a place, and that Prism does not fetch.
func Remote(at Position, what, url string) Omission {
	shown := credentials.ReplaceAllStringFunc(url, func(found string) string {
		if found[0] == '?' {
			return ""
		}
		return "//"
	})
	return Omission{
		At: at, Subject: Subject{Kind: AnyKind, Steers: true}, Text: url,
		Message: at.File + " names " + what + " " + shown + ", and Prism fetches nothing.",
		Remedy:  "Copy it into the repository, or run Prism on your own build with -f.",
	}
}

// kustomizations are those that a walk found. They are not built, as `kubectl apply -f` does not build them either.
type kustomizations struct {
	// unbuilt holds those that no build has used.
	unbuilt           []Kustomization
	resources, inputs map[string]bool
}

func readKustomizations(unbuilt map[string]bool) kustomizations {
	all := kustomizations{resources: map[string]bool{}, inputs: map[string]bool{}}
	for _, path := range slices.Sorted(maps.Keys(unbuilt)) {
		k := ReadKustomization(path)
		if unbuilt[path] {
			all.unbuilt = append(all.unbuilt, k)
		}
		for _, file := range k.Resources {
			all.resources[file] = true
		}
		for _, file := range k.Inputs {
			all.inputs[file] = true
		}
	}
	return all
}

// usesAsInput reports whether a file is a patch or a generator's input.
func (all kustomizations) usesAsInput(path string) bool {
	return len(all.inputs) > 0 && all.inputs[RealPath(path)] && !all.resources[RealPath(path)]
}

// tell adds what a build would have changed, made or fetched.
func (all kustomizations) tell(r *Reading) {
	for _, k := range all.unbuilt {
		folder, at := filepath.Dir(k.path), Position{k.path, 1}
		if !all.resources[RealPath(folder)] {
			r.Notes.Add("did not build kustomizations, so what they change is left out; to build them, use --repo or -k", folder)
		}
		omit := func(subject Subject, text []byte) {
			r.Omitted = append(r.Omitted, Omission{
				At: at, Subject: subject, Text: string(text), Message: k.path + " was not built.", Remedy: useRepo,
			})
		}
		omit(Subject{}, k.text)
		for _, generator := range k.fields.ConfigMapGenerator {
			omit(Subject{Kind: "ConfigMap", Name: generator.Name}, nil)
		}
		for _, generator := range k.fields.SecretGenerator {
			omit(Subject{Kind: "Secret", Name: generator.Name}, nil)
		}
		for _, entry := range slices.Concat(k.fields.Resources, k.fields.Components, k.fields.Bases) { //nolint:staticcheck // Files still have bases.
			if IsRemote(folder, entry) {
				r.Omitted = append(r.Omitted, Remote(at, "the remote base", entry))
			}
		}
	}
}
