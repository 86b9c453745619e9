package repo

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// unit is sources that certainly go together.
type unit struct {
	name    string
	sources []*source
	// destination is the control plane that a deployer sends it to, if one does.
	destination destination
	// test is set if a test gives exactly these as its input.
	test *Inputs

	items     []item
	selectors []selector
	// definitions are the objects that it lends to other environments.
	definitions []item
	// places is set if it has a policy, or something that may be one.
	places bool
}

// item is an object, with all that a selector looks at.
type item struct {
	model.Key
	labels labels.Set
	// document is nil for one that could not be read, whose key has only what is known.
	document *files.Document
	// isExample is set for a definition in a folder of examples.
	isExample bool
}

var builtinKinds = sync.OnceValue(kinds.Builtin)

func (t *Tree) itemOf(d *files.Document) item {
	key := kinds.KeyOf(d)
	key.Namespace = cmp.Or(key.Namespace, d.DefaultNamespace, t.Namespace)
	if kind, known := builtinKinds().Get(key.GroupKind()); known && !kind.Namespaced {
		key.Namespace = ""
	}
	return item{Key: key, labels: d.GetLabels(), document: d}
}

// passive are those of Karmada's kinds that place nothing.
var passive = regexp.MustCompile(
	`^(Cluster|Karmada\w*|Work|\w*Binding|ResourceInterpreter\w+|ResourceRegistry|Remedy|PlacementRule|Snapshot|\*)$`)

func isPlacing(s files.Subject) bool { return s.Steers && !passive.MatchString(s.Kind) }

func (t *Tree) newUnit(name string, sources ...*source) *unit {
	u := &unit{name: name, sources: sources}
	for _, s := range sources {
		for _, d := range s.Documents {
			object := t.itemOf(d)
			u.items, u.selectors = append(u.items, object), append(u.selectors, selectorsOf(object)...)
			u.places = u.places || isPlacing(d.Subject())
			if isDefinition(object.Kind) && (object.Kind != karmada.KindCluster || object.Key == model.ClusterKey(object.Name)) {
				object.isExample = examplesOf(name) != ""
				u.definitions = append(u.definitions, object)
			}
		}
		for _, unread := range s.unread() {
			u.items = append(u.items, item{Key: model.Key{Kind: unread.Kind, Namespace: unread.Namespace, Name: unread.Name}})
			u.places = u.places || isPlacing(unread)
		}
	}
	return u
}

// unread returns what the source would also hold, if all of it could be read.
func (s *source) unread() []files.Subject {
	subjects := slices.Clone(s.standIns)
	for _, o := range s.Omitted {
		if o.Kind != "" || o.Warning != "" {
			subjects = append(subjects, o.Subject)
		}
	}
	for _, err := range files.Errors(s.Err()) {
		if located := (*files.Error)(nil); errors.As(err, &located) {
			if located.Subject.Kind != files.AnyKind || len(s.standIns) == 0 {
				subjects = append(subjects, located.Subject)
			}
		}
	}
	return subjects
}

func (u *unit) files() (paths []string) {
	for _, s := range u.sources {
		paths = append(paths, s.Files...)
	}
	return paths
}

func (u *unit) isDeployed() bool { return u.destination != destination{} }

// isWhole reports whether it has a policy, and an object that the policy propagates.
func (u *unit) isWhole() bool { return slices.ContainsFunc(u.items, u.propagates) }

func (u *unit) propagates(object item) bool {
	return slices.ContainsFunc(u.selectors, func(s selector) bool { return s.propagates && object.isSelectedBy(s) })
}

func (u *unit) hasFailed() bool {
	return slices.ContainsFunc(u.sources, func(s *source) bool { return s.failure != nil })
}
