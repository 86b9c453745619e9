package store

import (
	"slices"

	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// Forbidden is the cause of a gap that the user's rights leave.
const Forbidden = "forbidden"

// EventKind is the kind from which Warnings are read.
var EventKind = schema.GroupKind{Kind: "Event"}

// Range is what one list request returns. An empty namespace or name stands for all.
type Range struct {
	model.Key
	// Label, if set, is a key=value that the objects have.
	Label string
}

// RangeOf returns the range of a kind's objects in a namespace.
func RangeOf(kind schema.GroupKind, namespace string) Range {
	return Range{Key: model.Key{Group: kind.Group, Kind: kind.Kind, Namespace: namespace}}
}

// InputRange is RangeOf for one of karmada.InputKinds. The namespace does not narrow a cluster-scoped kind.
func InputRange(kind, namespace string) Range {
	input := karmada.InputKinds[slices.IndexFunc(karmada.InputKinds, func(k karmada.InputKind) bool { return k.Kind == kind })]
	if !input.Namespaced {
		namespace = ""
	}
	return RangeOf(input.GroupKind(), namespace)
}

// BindingRange returns the range of a namespace's bindings, or with none, of the cluster-scoped ones.
func BindingRange(namespace string) Range { return Range{Key: model.BindingKey(namespace, "")} }

// PolicyRanges returns the ranges of the policies that reach a namespace, or with none, of all policies.
func PolicyRanges(namespace string) []Range {
	return []Range{
		InputRange(karmada.KindPropagationPolicy, namespace), InputRange(karmada.KindClusterPropagationPolicy, ""),
		InputRange(karmada.KindOverridePolicy, namespace), InputRange(karmada.KindClusterOverridePolicy, ""),
	}
}

// InterpreterRanges returns the ranges that configure the resource interpreter.
func InterpreterRanges() []Range {
	return []Range{InputRange(karmada.KindCustomization, ""), InputRange(karmada.KindWebhookConfiguration, "")}
}

// WorkRange returns the range of the Works whose manifests are of an object, in all clusters.
func WorkRange(object model.Key) Range {
	return Range{Key: model.WorkKey("", names.GenerateWorkName(object.Kind, object.Name, object.Namespace))}
}

// Wider returns the ranges that contain this one, itself among them.
func (r Range) Wider() [4]Range {
	everywhere := r
	everywhere.Namespace = ""
	return [4]Range{r, everywhere, RangeOf(r.GroupKind(), r.Namespace), RangeOf(r.GroupKind(), "")}
}

// Gap is a range that a reader was asked about, and that its store does not hold.
type Gap struct {
	Range
	// What names the range for people, as in "secrets in shop".
	What string
	// Cause says why it cannot be read. It is empty if nobody has tried.
	Cause string
}

// NewPartial returns a store that holds only the ranges that it is told of.
// Its readers note what else they are asked for.
func NewPartial() *Store {
	s := New()
	s.ranges = map[Range]string{}
	return s
}

func gapTopic(kind schema.GroupKind) Topic { return topic("gap", kind.Group, kind.Kind, "") }

// SetRange records that a partial store holds a range, or with a cause, why it cannot.
func (s *Store) SetRange(r Range, cause string) {
	if old, tried := s.ranges[r]; !tried || old != cause {
		s.ranges[r] = cause
		s.Invalidate(gapTopic(r.GroupKind()))
	}
}

// ForgetRange undoes SetRange. It goes with RemoveKind.
func (s *Store) ForgetRange(r Range) { delete(s.ranges, r) }

// Partial reports whether the store holds only some ranges.
func (r *Reader) Partial() bool { return r.store.ranges != nil }

// Gaps returns what the reader was asked about and could not tell.
func (r *Reader) Gaps() []Gap { return slices.Clip(r.gaps) }

// Need records that the result depends on all objects in the ranges. Every question of a
// Reader calls it, so that in a partial store an absent object is not taken for none.
func (r *Reader) Need(ranges ...Range) {
	if !r.Partial() {
		return
	}
	for _, needed := range ranges {
		gap, lacks := r.store.gap(needed)
		if lacks && !slices.Contains(r.gaps, gap) {
			r.gaps = append(r.gaps, gap)
			r.Note(gapTopic(needed.GroupKind()))
		}
	}
}

// want is Need for a range that can only add to an answer. It is read if the user may, and is otherwise no gap.
func (r *Reader) want(wanted Range) {
	if r.Partial() && len(r.Refused(wanted)) == 0 {
		r.Need(wanted)
	}
}

// Refused returns the gaps among some ranges that a list has failed to close.
func (r *Reader) Refused(ranges ...Range) []Gap {
	asking := r.store.Reader()
	asking.Need(ranges...)
	return slices.DeleteFunc(asking.gaps, func(gap Gap) bool { return gap.Cause == "" })
}

// needObject is Need for one object.
func (r *Reader) needObject(key model.Key) {
	if !r.Partial() {
		return
	}
	// A selector can name what cannot exist.
	if kind, _ := r.store.listable(key.GroupKind()); key.Name == "" || kind.Namespaced != (key.Namespace != "") {
		return
	}
	if key == model.WorkKey(key.Namespace, key.Name) {
		key.Namespace = "" // One list then serves for all clusters.
	}
	r.Need(Range{Key: key})
}

// needWorks is Need for the Works of a subject.
func (r *Reader) needWorks(subject model.Key, bindings []*model.Binding) {
	if !r.Partial() {
		return
	}
	r.Need(WorkRange(subject))
	// An override that renames a manifest renames its Work too.
	for _, b := range bindings {
		if b.ID() != "" {
			r.Need(Range{Key: model.WorkKey("", ""), Label: karmada.BindingIDLabel(b.Namespace) + "=" + b.ID()})
		}
	}
}

// needParents is Need for the bindings that may name a template as a dependency. Those
// of another namespace than its own show themselves by the binding that they gave it.
func (r *Reader) needParents(t model.Key) {
	if !r.Partial() {
		return
	}
	r.Need(BindingRange(t.Namespace))
	for _, b := range filed[*model.Binding](r.store, bindingsTopic(t)) {
		r.Need(BindingRange(b.Namespace))
	}
}

func (r *Reader) lacks(kind schema.GroupKind) bool {
	return slices.ContainsFunc(r.gaps, func(gap Gap) bool { return gap.GroupKind() == kind })
}

// listable returns a kind, and whether a store could hold its objects.
func (s *Store) listable(name schema.GroupKind) (model.Kind, bool) {
	if input, ok := karmada.InputKindOf(name); ok {
		return model.Kind{GroupKind: name, Resource: input.Resource, Namespaced: input.Namespaced}, true
	}
	if name == model.SyncKind {
		name = EventKind
	}
	kind, served := s.kinds[name]
	return kind, kind.Synced || served && name == EventKind
}

func (s *Store) gap(needed Range) (gap Gap, lacks bool) {
	for _, wider := range needed.Wider() {
		cause, tried := s.ranges[wider]
		if tried && cause == "" {
			return Gap{}, false
		}
		// Whoever may not list all namespaces may still list one.
		if tried && wider.Namespace == needed.Namespace {
			gap.Cause = cause
		}
	}
	kind, listable := s.listable(needed.GroupKind())
	gap.Range, gap.What = needed, kind.Resource
	switch {
	case needed.Namespace != "":
		gap.What += " in " + needed.Namespace
		listable = listable && kind.Namespaced && len(validation.IsDNS1123Label(needed.Namespace)) == 0
	case kind.Namespaced:
		gap.What += " in all namespaces"
	}
	return gap, listable
}
