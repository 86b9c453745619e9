package files

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/storage/names"
)

func checkIdentity(d *Document) error {
	for _, field := range []string{"apiVersion", "kind", "metadata.name"} {
		value, _, _ := unstructured.NestedFieldNoCopy(d.Object, strings.Split(field, ".")...)
		if value == nil || value == "" {
			if field == "metadata.name" && d.GetGenerateName() != "" {
				continue
			}
			return d.Errorf(field, "%s is missing", field)
		}
		if _, ok := value.(string); !ok {
			return d.Errorf(field, "%s %s", field, notText(value))
		}
	}
	if version, err := schema.ParseGroupVersion(d.GetAPIVersion()); err != nil || version.Version == "" {
		return d.Errorf("apiVersion", "apiVersion %q is neither VERSION nor GROUP/VERSION", d.GetAPIVersion())
	}
	metadata, _ := d.Object["metadata"].(map[string]any)
	if namespace := metadata["namespace"]; namespace != nil && namespace != d.GetNamespace() {
		return d.Errorf("metadata.namespace", "metadata.namespace %s", notText(namespace))
	}
	return Join([]error{
		checkTextMap(d, "labels", metadata["labels"]), checkTextMap(d, "annotations", metadata["annotations"]),
	})
}

func checkTextMap(d *Document, name string, value any) error {
	field := "metadata." + name
	entries, ok := value.(map[string]any)
	if !ok && value != nil {
		return d.Errorf(field, "%s must be a map", field)
	}
	var wrong []string
	for key, entry := range entries {
		if entry == nil {
			entries[key] = ""
		} else if _, ok := entry.(string); !ok {
			wrong = append(wrong, key)
		}
	}
	if len(wrong) == 0 {
		return nil
	}
	key := slices.Min(wrong)
	return d.Errorf(field+"."+key, "%s[%q] %s", field, key, notText(entries[key]))
}

func notText(value any) string {
	switch value.(type) {
	case map[string]any, []any:
		return "must be a string"
	}
	return fmt.Sprintf("must be a string, but reads as %v; put it in quotes", value)
}

// generateNames names the objects that leave that to the server, and returns
// them. They are numbered in order, so that the same files give the same answer.
func generateNames(documents []*Document) (named []*Document) {
	counts := map[[3]string]int{}
	for _, d := range documents {
		if d.GetName() != "" {
			continue
		}
		prefix := d.GetGenerateName()
		prefix = prefix[:min(len(prefix), names.MaxGeneratedNameLength)]
		series := [3]string{d.GetKind(), d.GetNamespace(), prefix}
		counts[series]++
		d.SetName(fmt.Sprintf("%s%05d", prefix, counts[series]))
		named = append(named, d)
	}
	return named
}
