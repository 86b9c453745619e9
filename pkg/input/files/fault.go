package files

import (
	"regexp"
	"strings"
)

// plainCauses are the parts of Kustomize's errors that name only paths, fields and objects.
var plainCauses = regexp.MustCompile(strings.Join([]string{
	`/[^\s:']*: (no such file or directory|permission denied|is a directory)`, `unable to find one of .* in directory '.*?'`,
	`security; file '.*?' is not in or below '.*?'`, `cycle detected: candidate root '.*?'`, `kustomization.yaml is empty`,
	`Found multiple kustomization files under: \S+`, `expected kind .*? for path '.*?'`, `external plugins disabled`,
	`unknown field "[\w-]+"`, `cannot unmarshal \w+ into Go struct field \S+ of type \S+`, `missing (kind|metadata.name)`,
	`already registered id: [^\s']+`, `(no|multiple) matches for Id [^\s;]+`, `no resource matches strategic merge patch "\S+"`,
	`does not exist; cannot merge or replace`, `exists; behavior must be merge or replace`, `illegally repeats the key`,
	`namespace transformation produces ID conflict`, `\w+ operation does not apply: doc is missing (path|key): [^\s:]+`,
	`Unable to remove nonexistent key: [^\s:]+`, `must specify a target for JSON patch`, `unable to parse SM or JSON patch`,
	`patch and path can't be set at the same time`, `unable to find field "\S+" in replacement target`, `nothing selected by \S+`,
	`resource with name \S+ does not match a config`, `mapping key "[\w./-]+" already defined`, `nothing is fetched`,
}, "|"))

// generatorInput is in the error of a generator. A value that is listed as a file would be named as a missing one.
var generatorInput = regexp.MustCompile(`loading KV pairs: (literal sources|file sources: \[[^]]*=|env source files: \[.*?\]: (line |"))`)

// causeOf returns what can be shown of an error of Kustomize. It quotes its input in many ways, a Secret's too.
func causeOf(err error) string {
	if found := generatorInput.FindStringSubmatch(err.Error()); found != nil && strings.HasPrefix(found[1], "file") {
		return "a generator names a file that cannot be read"
	} else if found != nil {
		return "a generator has a literal that is not KEY=VALUE"
	}
	if found := plainCauses.FindAllString(lastCause(err.Error()), -1); found != nil {
		return found[len(found)-1]
	}
	return "its error may quote a Secret; to see it, run kubectl kustomize on the folder"
}

// asFile is how Kustomize reports a resource that is neither a good file nor a folder.
var asFile = regexp.MustCompile(`(?s).*accumulation err='accumulating (.*)': must build at directory`)

// lastCause leaves out how Kustomize tried each resource on the way both as a file and as a folder.
func lastCause(message string) string {
	if found := asFile.FindStringSubmatch(message); found != nil {
		return found[1]
	}
	return message[max(0, strings.LastIndex(message, "recursed accumulation of path")):]
}

// SyntaxErrors returns those of some files, and of some kustomizations and their patches. The tools that read these
// name no line.
func SyntaxErrors(paths, kustomizations []string) (errs []*Error) {
	w := &writtenFiles{kustomizations: kustomizations}
	var sources []*source
	for _, path := range append(paths, kustomizations...) {
		sources = append(sources, w.sourcesIn(path)...)
	}
	for _, p := range w.allPatches() {
		sources = append(sources, p.source)
	}
	for _, s := range sources {
		budget := MaxBytes
		if _, err := s.decode(false, &budget); err != nil {
			errs = append(errs, Located(err))
		}
	}
	return errs
}
