package drift

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// owners are the entries of a live object's managedFields that reach one field. They tell what someone added from
// what the API server filled in, and by which keys a list is merged, for custom kinds too.
type owners []owner

type owner struct {
	// fields is the subtree in the FieldsV1 format. An empty one stands for the whole value.
	fields map[string]any
	// outsider is true of a writer other than Karmada and the member's own controller manager.
	outsider, karmada bool
}

func ownersOf(live *unstructured.Unstructured) owners {
	var all owners
	for _, entry := range live.GetManagedFields() {
		var fields map[string]any
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil || len(fields) == 0 {
			continue
		}
		// Karmada's name as a manager is that of its program, so it is known by the label that it writes.
		const label = "f:" + util.ManagedByKarmadaLabel
		_, isKarmada, _ := unstructured.NestedFieldNoCopy(fields, "f:metadata", "f:labels", label)
		all = append(all, owner{fields, !isKarmada && entry.Manager != "kube-controller-manager", isKarmada})
	}
	return all
}

// narrow returns the owners of the child that is accepts.
func (o owners) narrow(is func(name string) bool) owners {
	var narrowed owners
	for _, parent := range o {
		if len(parent.fields) == 0 {
			narrowed = append(narrowed, parent)
		}
		for name, child := range parent.fields {
			if fields, ok := child.(map[string]any); ok && is(name) {
				narrowed = append(narrowed, owner{fields, parent.outsider, parent.karmada})
			}
		}
	}
	return narrowed
}

func (o owners) field(name string) owners {
	return o.narrow(func(child string) bool { return child == "f:"+name })
}

func (o owners) item(value any) owners {
	return o.narrow(func(child string) bool {
		if key := keyIn(child); key != nil {
			return agree(key, value, slices.Collect(maps.Keys(key)))
		}
		return child == "v:"+text(value)
	})
}

// listKeys returns the fields that identify an item, or nil for a list that is replaced as a whole.
func (o owners) listKeys() []string {
	for _, list := range o {
		for child := range list.fields {
			if key := keyIn(child); key != nil {
				return slices.Collect(maps.Keys(key))
			}
		}
	}
	return nil
}

func keyIn(child string) (key map[string]any) {
	if encoded, keyed := strings.CutPrefix(child, "k:"); keyed {
		_ = kjson.Unmarshal([]byte(encoded), &key) // What does not decode is no key.
	}
	return key
}

func (o owners) haveOutsider() bool {
	return slices.ContainsFunc(o, func(one owner) bool { return one.outsider })
}

func (o owners) haveKarmada() bool {
	return slices.ContainsFunc(o, func(one owner) bool { return one.karmada })
}
