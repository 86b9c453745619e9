package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/plugin/kinds"
	"github.com/karmada-prism/prism/pkg/state"
)

// change is the question that diff asks.
type change struct {
	apply     []*files.Document
	deletions []prism.ObjectReference
}

// changeFrom returns the documents that differ from the base's, and the keys of
// the objects that only the base has.
func changeFrom(base map[state.Key]*files.Document, documents []*files.Document) (c *change, absent []state.Key) {
	c = &change{}
	present := map[state.Key]bool{}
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
	slices.SortFunc(absent, func(a, b state.Key) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Group, b.Group))
	})
	return c, absent
}

func (c *change) remove(apiVersion string, key state.Key) {
	if ref := (prism.ObjectReference{APIVersion: apiVersion, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}); !slices.Contains(c.deletions, ref) {
		c.deletions = append(c.deletions, ref)
	}
}

func (c *change) spec() (prism.PropagationPreviewSpec, error) {
	spec := prism.PropagationPreviewSpec{Delete: c.deletions}
	for _, d := range c.apply {
		data, err := json.Marshal(d.Object)
		if err != nil {
			return spec, d.Blame(err)
		}
		spec.Apply = append(spec.Apply, runtime.RawExtension{Raw: data})
	}
	return spec, nil
}

var applyIndex = regexp.MustCompile(`spec\.apply\[(\d+)\]:? ?`)

// locate turns a refusal of the nth object into one of a file and line.
func (c *change) locate(refusal error) error {
	message := refusal.Error()
	found := applyIndex.FindStringSubmatchIndex(message)
	if found == nil {
		return refusal
	}
	index, err := strconv.Atoi(message[found[2]:found[3]])
	if err != nil || index >= len(c.apply) {
		return refusal
	}
	return c.apply[index].Blame(errors.New(message[:found[0]] + message[found[1]:]))
}

// within returns the one object in the files that the target names.
func (t target) within(documents map[state.Key]*files.Document) (state.Key, error) {
	var found []state.Key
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
