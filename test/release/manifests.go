package release

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// userRoles are the roles that operators bind. Prism's own may lose rights that it no longer needs.
var userRoles = []string{
	"karmada-prism:view", "karmada-prism:cluster-view", "karmada-prism:manifests",
	"karmada-prism:preview", "karmada-prism:metrics",
}

// keptFields are those that cannot change in a stored object, or that the docs name, as gjson paths.
var keptFields = []string{
	"spec.selector", "roleRef.name",
	"spec.template.spec.containers.#.image", "spec.template.spec.volumes.#.secret.secretName",
}

// listManifests builds each folder under artifacts/deploy.
func (c Checkout) listManifests(l Lists) error {
	files, err := filepath.Glob(filepath.Join(string(c), "artifacts", "deploy", "*", "kustomization.yaml"))
	if err != nil {
		return err
	}
	for _, file := range files {
		folder := filepath.Dir(file)
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), folder)
		if err != nil {
			return fmt.Errorf("building %s: %w", folder, err)
		}
		for _, object := range built.Resources() {
			data, err := object.MarshalJSON()
			if err != nil {
				return err
			}
			id := fmt.Sprintf("%s %s/%s", object.GetKind(), object.GetNamespace(), object.GetName())
			l.add("manifests", "%s has %s", filepath.Base(folder), id)
			listObject(l, id, gjson.ParseBytes(data))
		}
	}
	return nil
}

func listObject(l Lists, id string, object gjson.Result) {
	for _, path := range keptFields {
		for _, value := range object.Get(path).Array() {
			l.add("manifests", "%s %s: %s", id, path, value)
		}
	}
	// The docs' overlay appends flags to the first container.
	if first := object.Get("spec.template.spec.containers.0"); first.Get("args").IsArray() {
		l.add("manifests", "%s takes arguments in its first container, %s", id, first.Get("name"))
	}
	if !slices.Contains(userRoles, object.Get("metadata.name").String()) {
		return
	}
	for key, value := range object.Get("metadata.labels").Map() {
		l.add("manifests", "%s is labelled %s=%s", id, key, value)
	}
	for _, rule := range object.Get("rules").Array() {
		for _, verb := range rule.Get("verbs").Array() {
			for _, target := range slices.Concat(rule.Get("resources").Array(), rule.Get("nonResourceURLs").Array()) {
				l.add("manifests", "%s may %s %s", id, verb, target)
			}
		}
	}
}
