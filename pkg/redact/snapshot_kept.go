package redact

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// keep leaves a text in clear wherever it stands in the same place. So all its copies are treated alike, wherever in a
// list an override moves them, and the other items of that list stay masked.
func (c *content) keep(path []string, leaf any) {
	if text, ok := leaf.(string); ok {
		c.kept.Insert(placed{placeKey(path), text})
	}
}

// placed is a text with the placeKey of its path.
type placed struct{ place, text string }

// keepImages keeps what imageOverriders parse: the text at a predicate's path, in the objects that its policy selects.
func (c *content) keepImages(s *snapshot) {
	for _, policy := range s.overrides {
		for _, overriders := range overridersOf(policy.Object) {
			for _, image := range mapsAt(overriders, "imageOverrider") {
				if path := splitPointer(textAt(image, "predicate", "path")); len(path) > 0 && !(scope{}).isStructure(placeOf(path)) {
					c.keepImagesAt(s, path, s.selectedBy(policy))
				}
			}
		}
	}
}

func (c *content) keepImagesAt(s *snapshot, path []string, selected map[model.Key]bool) {
	for key := range selected {
		c.keep(path, valueAt(s.templates[key], path...))
	}
	for _, work := range s.works {
		if !selected[work.template] {
			continue
		}
		for _, manifest := range work.manifests() {
			c.keep(path, valueAt(manifest, pathIn(manifest, s.templates[work.template], path)...))
		}
	}
	// Another override may put the image there.
	for _, policy := range s.overrides {
		for _, overriders := range overridersOf(policy.Object) {
			for _, patch := range mapsAt(overriders, "plaintext") {
				at := splitPointer(textAt(patch, "path"))
				if len(at) > len(path) || !slices.Equal(at, path[:len(at)]) {
					continue
				}
				for key := range s.selectedBy(policy) {
					if selected[key] {
						c.keep(path, valueAt(patch["value"], path[len(at):]...))
					}
				}
			}
		}
	}
}

// selectedBy returns the templates that an override selects, as they are or as their Works have them.
func (s *snapshot) selectedBy(override *unstructured.Unstructured) map[model.Key]bool {
	text, _ := override.MarshalJSON() // It came from JSON.
	decoded, _ := model.Decode(text)
	policy, readable := decoded.(*model.Policy)
	if !readable {
		return nil
	}
	selected := map[model.Key]bool{}
	note := func(template model.Key, fields map[string]any) {
		object := &unstructured.Unstructured{Object: fields}
		m := &model.Meta{
			Key: model.KeyOfObject(object), APIVersion: object.GetAPIVersion(), Labels: entries.Of(object.GetLabels()),
		}
		if s.selects(policy, m) {
			selected[template] = true
		}
	}
	for key, template := range s.templates {
		note(key, template)
	}
	for _, work := range s.works {
		for _, manifest := range work.manifests() {
			if work.template != anySecret {
				note(work.template, manifest)
			}
		}
	}
	return selected
}

// pathIn returns where a manifest has what its template has at path, as an override may have moved the items of a list.
func pathIn(manifest, template map[string]any, path []string) []string {
	moved := slices.Clone(path)
	for i := range path {
		items, isList := valueAt(manifest, moved[:i]...).([]any)
		if name := textAt(valueAt(template, path[:i+1]...), "name"); isList && name != "" {
			moved[i] = strconv.Itoa(slices.IndexFunc(items, func(item any) bool { return textAt(item, "name") == name }))
		}
	}
	return moved
}

// keepNamedItems keeps the value of each variable or header that a script of the object's kind asks for by its name.
func (c *content) keepNamedItems(object map[string]any) {
	read := c.read[textAt(object, "kind")]
	if !read.Has("value") {
		return
	}
	replaceLeaves(object, nil, func(path []string, leaf any) any {
		if n := len(path); n > 2 && path[n-1] == "value" && contentLists.Has(path[n-3]) &&
			read.HasAll(path[n-3], textAt(valueAt(object, path[:n-1]...), "name")) {
			c.keep(path, leaf)
		}
		return leaf
	})
}
