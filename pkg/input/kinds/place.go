package kinds

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Place puts each object in its namespace, by default the given one, as kubectl
// would. It refuses kinds and versions that are not served, and copies of one
// object that differ. It returns each object that it could place, once.
func (c *Catalog) Place(documents []*files.Document, namespace string, noted *words.Notes) ([]*files.Document, error) {
	var placed []*files.Document
	var errs []error
	var differing []conflict
	seen := map[model.Key]*files.Document{}
	for _, d := range documents {
		written := d.GroupVersionKind()
		kind, known := c.kinds[written.GroupKind()]
		if !known {
			errs = append(errs, c.unknownKind(d))
			continue
		}
		if !slices.Contains(kind.Versions, written.Version) {
			errs = append(errs, notServed(d, kind))
			continue
		}
		if kind.Namespaced {
			d.SetNamespace(cmp.Or(d.GetNamespace(), d.DefaultNamespace, namespace))
		} else {
			d.SetNamespace("")
		}
		switch first := seen[KeyOf(d)]; {
		case first == nil:
			seen[KeyOf(d)] = d
			placed = append(placed, d)
		case reflect.DeepEqual(first.Object, d.Object):
			noted.Add("read equal copies of an object as one",
				fmt.Sprintf("%s (%s and %s)", KeyOf(d), first.Position(), d.Position()))
		default:
			differing = append(differing, conflict{first, d})
		}
	}
	return placed, files.Join(append(errs, conflictErrors(differing)...))
}

// conflict is two copies of one object that differ.
type conflict struct{ first, second *files.Document }

func (c conflict) files() [2]string {
	return [2]string{c.first.PositionOf("").File, c.second.PositionOf("").File}
}

// conflictErrors gives one error for each pair of files, as two versions of one
// bundle may differ in hundreds of objects.
func conflictErrors(conflicts []conflict) (errs []error) {
	counts := map[[2]string]int{}
	for _, c := range conflicts {
		counts[c.files()]++
	}
	for _, c := range conflicts {
		pair := c.files()
		count := counts[pair]
		if count == 0 {
			continue
		}
		delete(counts, pair)
		cause := fmt.Sprintf("%s is a duplicate of the one at %s, and differs from it", KeyOf(c.second), c.first.Position())
		if count > 1 {
			cause += fmt.Sprintf(" (one of %d such objects)", count)
		}
		fix := "leave one file out with --exclude, or use --repo if they are of different environments"
		if c.first.Position() == c.second.Position() {
			fix = "two builds make it, so give one -k at a time"
		} else if pair[0] == pair[1] {
			fix = "remove one, or leave the file out with --exclude"
		}
		errs = append(errs, c.second.Errorf("", "%s; %s", cause, fix))
	}
	return errs
}

func notServed(d *files.Document, kind Kind) error {
	return d.Errorf("apiVersion", "%s is not served as %s; use %s", kind.Kind, d.GetAPIVersion(), kind.Preferred())
}

func (c *Catalog) unknownKind(d *files.Document) error {
	written := d.GroupVersionKind()
	if meant, ok := meantKind(written.GroupKind()); ok {
		return notServed(d, meant)
	}
	var siblings []string
	for _, kind := range c.All() {
		if kind.Group == written.Group {
			siblings = append(siblings, kind.Kind)
		}
	}
	if suggestion := words.Suggest(written.Kind, slices.Values(siblings)); suggestion != "" {
		return d.Errorf("kind", "%s has no kind %s%s", d.GetAPIVersion(), written.Kind, suggestion)
	}
	if !mayBeCustom(written.GroupKind()) {
		return d.Errorf("kind", "the control plane does not serve %s as %s", written.Kind, d.GetAPIVersion())
	}
	const format = "the kind %s of %s is unknown; add its CustomResourceDefinition to the files"
	return d.Errorf("kind", format, written.Kind, d.GetAPIVersion())
}
