package direct

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
)

// family is the views of objects, of policies, of clusters or of settings.
type family int

const (
	objects family = iota
	policies
	clusters
	allSettings
)

// question is the views that a request can return.
type question struct {
	family     family
	namespaced bool
	// An empty namespace or name stands for all. The name is that of a view.
	namespace, name string
	labels          labels.Selector
}

// questions has the widest question for each resource.
var questions = map[string]question{
	"effectivebindings":        {family: objects, namespaced: true},
	"clustereffectivebindings": {family: objects},
	"policymatches":            {family: policies, namespaced: true},
	"clusterpolicymatches":     {family: policies},
	"effectiveclusters":        {family: clusters},
	"effectivesettings":        {family: allSettings},
}

// reading is what a question needs from the start. What else it needs, the engine finds out.
type reading struct {
	// essential ranges are those without which an answer would pass for an empty one.
	essential []state.Range
	// subjects hold the objects or policies that have the views.
	subjects []state.Range
	others   []state.Range
}

func (q question) reading(kinds []state.Kind) reading {
	switch {
	case q.family == allSettings:
		return reading{others: append(bindingsIn(""), allWorks)}
	case q.family == clusters:
		return reading{
			essential: append(bindingsIn(""), state.InputRange(karmada.KindCluster, "")),
			subjects:  templatesIn("", kinds), others: append(inputsOf(""), allWorks),
		}
	case q.family == policies:
		return q.ofPolicies()
	case q.name != "":
		return q.ofOneObject(kinds)
	}
	r := reading{essential: []state.Range{q.bindings()}, others: inputsOf(q.namespace)}
	for _, kind := range kinds {
		if kind.Namespaced == q.namespaced {
			r.subjects = append(r.subjects, state.RangeOf(kind.GroupKind, q.namespace))
		}
	}
	// An orphan has no labels, and nothing but its Works, which no selector can find.
	if q.labels.Matches(labels.Set{}) {
		r.others = append(r.others, allWorks)
	}
	return r
}

func (q question) ofOneObject(kinds []state.Kind) reading {
	_, name, _ := strings.Cut(q.name, ":")
	for _, kind := range kinds {
		key := state.Key{Group: kind.Group, Kind: kind.Kind, Namespace: q.namespace, Name: name}
		if name == "" || kind.Namespaced != q.namespaced || key.ViewName() != q.name {
			continue
		}
		bindings := q.bindings()
		if q.everywhere() {
			bindings.Name = state.BindingKeyFor(key, "").Name
			return reading{essential: []state.Range{bindings}, subjects: []state.Range{{Key: key}}}
		}
		return reading{subjects: []state.Range{{Key: key}}, others: append(inputsOf(q.namespace), bindings, state.WorkRange(key))}
	}
	return reading{}
}

func (q question) ofPolicies() (r reading) {
	policyKinds := []string{karmada.KindClusterPropagationPolicy, karmada.KindClusterOverridePolicy}
	if q.namespaced {
		policyKinds = []string{karmada.KindPropagationPolicy, karmada.KindOverridePolicy}
	}
	for _, kind := range policyKinds {
		if q.name == "" || strings.HasPrefix(q.name, prism.ViewName("", kind, "")) {
			r.subjects = append(r.subjects, state.InputRange(kind, q.namespace))
		}
	}
	if len(r.subjects) > 0 {
		r.essential = r.subjects[:1]
	}
	return r
}

// reachOf returns what bears on the policies of a namespace, or with none, on any.
func reachOf(namespace string, kinds []state.Kind) []state.Range {
	return append(append(templatesIn(namespace, kinds), inputsOf(namespace)...), bindingsIn(namespace)...)
}

var allWorks = state.InputRange(karmada.KindWork, "")

// inputsOf returns what every object in a namespace depends on.
func inputsOf(namespace string) []state.Range {
	return append(append(state.PolicyRanges(namespace), state.InterpreterRanges()...), state.InputRange(karmada.KindCluster, ""))
}

// templatesIn and bindingsIn cover a namespace, or with none, the whole control plane.
func templatesIn(namespace string, kinds []state.Kind) (ranges []state.Range) {
	for _, kind := range kinds {
		if kind.Namespaced || namespace == "" {
			ranges = append(ranges, state.RangeOf(kind.GroupKind, namespace))
		}
	}
	return ranges
}

func bindingsIn(namespace string) []state.Range {
	if namespace != "" {
		return []state.Range{state.BindingRange(namespace)}
	}
	return []state.Range{state.InputRange(karmada.KindResourceBinding, ""), state.BindingRange("")}
}

func (q question) bindings() state.Range {
	if q.namespaced {
		return state.InputRange(karmada.KindResourceBinding, q.namespace)
	}
	return state.BindingRange("")
}

func (q question) everywhere() bool { return q.namespaced && q.namespace == "" }

// covers reports whether an object's or policy's view is in question, whatever its labels.
func (q question) covers(key state.Key) bool {
	inScope := q.namespaced == (key.Namespace != "") && (q.namespace == "" || q.namespace == key.Namespace)
	return inScope && (q.name == "" || q.name == key.ViewName())
}
