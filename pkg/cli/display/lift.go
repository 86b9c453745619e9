package display

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

// Held returns the objects that wait behind the brake, as a request to lift it names them, and a
// token that stands for just those objects with just their guarded writes.
func (d *Due) Held() (names []string, token string) {
	var seen []string
	for _, object := range d.Objects {
		if !object.HeldByBrake {
			continue
		}
		r := object.Resource
		name := plan.Name(model.KeyOf(r.APIVersion, r.Kind, r.Namespace, r.Name))
		names, seen = append(names, name), append(seen, name)
		for _, action := range object.Actions {
			if action.Guarded {
				seen = append(seen, fmt.Sprintf("%q", []string{name, action.Type, action.Cluster, action.Message}))
			}
		}
	}
	slices.Sort(seen)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", seen))
	return names, fmt.Sprintf("%d-%x", len(names), digest[:6])
}

// liftCommand names the namespace if there is only one, so that it also fits a list that was made with -n.
func (d *Due) liftCommand() string {
	var namespaces []string
	for _, object := range d.Objects {
		if object.HeldByBrake {
			namespaces = append(namespaces, object.Resource.Namespace)
		}
	}
	command := "kubectl prism actions"
	if namespaces = slices.Compact(namespaces); len(namespaces) == 1 && namespaces[0] != "" {
		command += " -n " + namespaces[0]
	}
	_, token := d.Held()
	return command + " --lift-brake=" + token
}
