package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/dryrun"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// change is the question that diff asks.
type change struct {
	apply     []*files.Document
	deletions []prism.ObjectReference
	// replace are the documents that the API server would store as those in stored.
	replace []*files.Document
	stored  []*unstructured.Unstructured
	mode    prism.Mode
	// notes are the limits of the answer that only the client knows.
	notes words.Notes
	gaps  []prism.Gap
}

// changeFrom returns the documents that differ from the base's, and the keys of
// the objects that only the base has.
func changeFrom(base map[model.Key]*files.Document, documents []*files.Document) (c *change, absent []model.Key) {
	c = &change{}
	present := map[model.Key]bool{}
	for _, d := range documents {
		present[kinds.KeyOf(d)] = true
		if before := base[kinds.KeyOf(d)]; before == nil || !reflect.DeepEqual(before.Object, d.Object) {
			c.apply = append(c.apply, d)
		}
	}
	for key := range base {
		if !present[key] {
			absent = append(absent, key)
		}
	}
	slices.SortFunc(absent, func(a, b model.Key) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Group, b.Group))
	})
	return c, absent
}

// prunable returns the absent objects that --prune deletes. A snapshot has far more than any repository, so of
// one it takes only what a tool would prune: in the files' namespaces, and of their cluster-scoped kinds.
func prunable(base map[model.Key]*files.Document, documents []*files.Document, absent []model.Key, snapshot bool) []model.Key {
	if !snapshot {
		return absent
	}
	scopeOf := func(key model.Key) model.Key {
		if key.Namespace != "" {
			return model.Key{Namespace: key.Namespace}
		}
		return model.Key{Group: key.Group, Kind: key.Kind}
	}
	covered := map[model.Key]bool{}
	for _, d := range documents {
		covered[scopeOf(kinds.KeyOf(d))] = true
	}
	return slices.DeleteFunc(absent, func(key model.Key) bool {
		// A repository that has its own Namespace says nothing about the others.
		return !covered[scopeOf(key)] || key.IsNamespace() || !dryrun.Prunes(key, base[key])
	})
}

func (c *change) remove(apiVersion string, key model.Key) {
	if ref := (prism.ObjectReference{APIVersion: apiVersion, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}); !slices.Contains(c.deletions, ref) {
		c.deletions = append(c.deletions, ref)
	}
}

func (c *change) spec() (prism.PropagationPreviewSpec, error) {
	spec := prism.PropagationPreviewSpec{Delete: c.deletions, Reconcile: c.mode}
	for _, d := range c.apply {
		data, err := json.Marshal(d.Object)
		if err != nil {
			return spec, d.Blame(err)
		}
		spec.Apply = append(spec.Apply, runtime.RawExtension{Raw: data})
	}
	for i, object := range c.stored {
		data, err := object.MarshalJSON()
		if err != nil {
			return spec, c.replace[i].Blame(err)
		}
		spec.Replace = append(spec.Replace, runtime.RawExtension{Raw: data})
	}
	return spec, nil
}

// locate turns a refusal of the nth object into one of a file and line.
func (c *change) locate(refusal error) error {
	list, index, cause, found := preview.EntryOf(refusal.Error())
	documents := map[string][]*files.Document{"apply": c.apply, "replace": c.replace}[list]
	if !found || index >= len(documents) {
		return refusal
	}
	return documents[index].Blame(errors.New(cause))
}

// within returns the one object in the files that the target names.
func (t target) within(documents map[model.Key]*files.Document) (model.Key, error) {
	var found []model.Key
	for key := range documents {
		if key.GroupKind() == t.GroupKind() && key.Name == t.Name && (t.Namespace == "" || key.Namespace == t.Namespace) {
			found = append(found, key)
		}
	}
	switch len(found) {
	case 0:
		return t.Key, fmt.Errorf("%s is not in the base", t.Key)
	case 1:
		return found[0], nil
	}
	return t.Key, fmt.Errorf("%s is in %d namespaces; choose one with -n", t.Key, len(found))
}
