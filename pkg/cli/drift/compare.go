package drift

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// comparison holds the differences that lead from a manifest to a live object.
type comparison struct {
	differences []prism.Difference
	// masked counts the values of the manifest that the caller may not see, and that were not compared.
	masked int
	// leftOver are the paths that only the live object has, that Karmada wrote, and that are no known defaults.
	leftOver []string
	// takeover is set if the manifest is yet to replace an object that others wrote.
	takeover *takeover
}

// compare reports every field of the manifest that the live object lacks or has otherwise, and what was added to it.
func compare(manifest, live *unstructured.Unstructured) comparison {
	var c comparison
	c.objects(manifest, live)
	return c
}

// objects returns a copy of the live object that is like the manifest in all but the differences.
func (c *comparison) objects(manifest, live *unstructured.Unstructured) map[string]any {
	want, have := maps.Clone(manifest.Object), live.DeepCopy().Object
	for _, object := range []map[string]any{want, have} {
		delete(object, "metadata")
		delete(object, "status")
		if manifest.Object["aggregationRule"] != nil {
			// Each cluster gathers the rules of such a ClusterRole for itself.
			delete(object, "rules")
		}
	}
	// Karmada keeps whatever a member adds to the metadata, so it is compared without its owners.
	metadata := c.object("/metadata", labelsAndAnnotations(manifest), labelsAndAnnotations(live), nil)
	like := maps.Clone(manifest.Object)
	maps.DeleteFunc(like, func(name string, _ any) bool { return want[name] != nil })
	maps.Copy(like, c.object("", want, have, ownersOf(live)))
	if own, ok := manifest.Object["metadata"].(map[string]any); ok {
		for name, value := range own {
			if name != "labels" && name != "annotations" {
				metadata[name] = value
			} else if metadata[name] == nil {
				metadata[name] = map[string]any{}
			}
		}
		maps.DeleteFunc(metadata, func(name string, _ any) bool { return own[name] == nil })
		like["metadata"] = metadata
	}
	return like
}

func labelsAndAnnotations(object *unstructured.Unstructured) map[string]any {
	labels, _, _ := unstructured.NestedMap(object.Object, "metadata", "labels")
	annotations, _, _ := unstructured.NestedMap(object.Object, "metadata", "annotations")
	// It only repeats the other differences.
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return map[string]any{"labels": labels, "annotations": annotations}
}

// value returns have, less what is no difference. So do object and list.
func (c *comparison) value(path string, want, have any, by owners) any {
	wantObject, wantsObject := want.(map[string]any)
	haveObject, hasObject := have.(map[string]any)
	wantList, wantsList := want.([]any)
	haveList, hasList := have.([]any)
	found := len(c.differences)
	switch {
	case isMasked(want) && have != nil:
		c.masked++
	case c.takeover != nil && isMark(path):
	case wantsObject && have == nil && len(wantObject) == 0 && c.takeover != nil && countsWhenEmpty(path):
		c.differs(path, want, nil)
	case wantsObject && (hasObject || have == nil):
		if like := c.object(path, wantObject, haveObject, by); len(like) > 0 || have != nil {
			have = like
		}
	case wantsList && (hasList || have == nil):
		if like := c.list(path, wantList, haveList, by); have != nil {
			have = like
		}
	case text(want) != text(have):
		c.differs(path, want, have)
	}
	if len(c.differences) == found {
		return want
	}
	return have
}

func (c *comparison) object(path string, want, have map[string]any, by owners) map[string]any {
	names := slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(have))
	slices.Sort(names)
	like := map[string]any{}
	for _, name := range slices.Compact(names) {
		child, childBy := path+"/"+jsonpointer.Escape(name), by.field(name)
		var value any
		switch {
		case c.takeover != nil && c.takeover.fillsIn(child, want[name], have[name], want):
			value = want[name]
		case want[name] != nil:
			value = c.value(child, want[name], have[name], childBy)
		case c.takeover != nil:
			if value = c.takeover.lost(child, have[name], want, childBy); value != nil {
				c.differs(child, nil, value)
			}
		case have[name] != nil && (childBy.haveOutsider() || isData(child)):
			c.differs(child, nil, have[name])
		case childBy.haveKarmada() && !model.MayBeDefault(name, text(have[name])):
			c.leftOver = append(c.leftOver, child)
		}
		if value != nil {
			like[name] = value
		}
	}
	return like
}

// isData reports whether a path is in the payload of a ConfigMap or Secret, where nothing is a default.
func isData(path string) bool {
	field, _, _ := strings.Cut(path[1:], "/")
	return field == "data" || field == "binaryData"
}

// list pairs items by their keys if the list has some, and else by position. A path has the manifest's index, or
// for an added item, the live one.
func (c *comparison) list(path string, want, have []any, by owners) []any {
	keys, paired, order := by.listKeys(), map[int]bool{}, []int{}
	for i, item := range want {
		partner := -1
		for j := range have {
			if !paired[j] && agree(item, have[j], keys) {
				partner = j
				break
			}
		}
		if partner < 0 {
			c.differs(path+"/"+strconv.Itoa(i), item, nil)
			continue
		}
		paired[partner], order = true, append(order, partner)
		have[partner] = c.value(path+"/"+strconv.Itoa(i), item, have[partner], by.item(have[partner]))
	}
	like := []any{}
	for j, item := range have {
		// An item that has no owner in a list that has one came from admission, as a sidecar does.
		injected := len(by) > 0 && len(by.item(item)) == 0
		if !paired[j] && !injected {
			c.differs(path+"/"+strconv.Itoa(j), nil, item)
		}
		if paired[j] || !injected {
			like = append(like, item)
		} else if c.takeover != nil {
			c.takeover.noteAdmitted(path)
		}
	}
	// To a workload's controller, another order is another pod template.
	if c.takeover != nil && inPodTemplate(path) && !slices.IsSorted(order) {
		c.differs(path, want, like)
	}
	return like
}

// agree reports whether two items have the same keys. A key that the first leaves to a default, or masks, fits any.
func agree(want, have any, keys []string) bool {
	wanted, _ := want.(map[string]any)
	had, _ := have.(map[string]any)
	return !slices.ContainsFunc(keys, func(key string) bool {
		return wanted[key] != nil && !isMasked(wanted[key]) && text(wanted[key]) != text(had[key])
	})
}

func (c *comparison) differs(path string, want, have any) {
	c.differences = append(c.differences, prism.Difference{Path: path, Before: text(want), After: text(have)})
}

func isMasked(value any) bool { return value == redact.Masked }

// text returns a value as JSON, and nothing for an absent one.
func text(value any) string {
	if value == nil {
		return ""
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON, so it encodes.
	return strings.TrimSuffix(out.String(), "\n")
}
