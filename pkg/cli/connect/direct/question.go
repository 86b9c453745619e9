package direct

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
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
	essential []store.Range
	// subjects hold the objects or policies that have the views.
	subjects []store.Range
	others   []store.Range
}

func (q question) reading(kinds []model.Kind) reading {
	switch {
	case q.family == allSettings:
		return reading{others: append(bindingsIn(""), allWorks)}
	case q.family == clusters:
		return reading{
			essential: append(bindingsIn(""), store.InputRange(karmada.KindCluster, "")),
			subjects:  templatesIn("", kinds), others: append(inputsOf(""), allWorks),
		}
	case q.family == policies:
		return q.ofPolicies()
	case q.name != "":
		return q.ofOneObject(kinds)
	}
	r := reading{essential: []store.Range{q.bindings()}, others: inputsOf(q.namespace)}
	for _, kind := range kinds {
		if kind.Namespaced == q.namespaced {
			r.subjects = append(r.subjects, store.RangeOf(kind.GroupKind, q.namespace))
		}
	}
	// An orphan has no labels, and nothing but its Works, which no selector can find.
	if q.labels.Matches(labels.Set{}) {
		r.others = append(r.others, allWorks)
	}
	return r
}

func (q question) ofOneObject(kinds []model.Kind) reading {
	_, name, _ := strings.Cut(q.name, ":")
	for _, kind := range kinds {
		key := model.Key{Group: kind.Group, Kind: kind.Kind, Namespace: q.namespace, Name: name}
		if name == "" || kind.Namespaced != q.namespaced || key.ViewName() != q.name {
			continue
		}
		bindings := q.bindings()
		if q.everywhere() {
			bindings.Name = model.BindingKeyFor(key, "").Name
			return reading{essential: []store.Range{bindings}, subjects: []store.Range{{Key: key}}}
		}
		return reading{subjects: []store.Range{{Key: key}}, others: append(inputsOf(q.namespace), bindings, store.WorkRange(key))}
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
			r.subjects = append(r.subjects, store.InputRange(kind, q.namespace))
		}
	}
	if len(r.subjects) > 0 {
		r.essential = r.subjects[:1]
	}
	return r
}

// reachOf returns what bears on the policies of a namespace, or with none, on any.
func reachOf(namespace string, kinds []model.Kind) []store.Range {
	return append(append(templatesIn(namespace, kinds), inputsOf(namespace)...), bindingsIn(namespace)...)
}

var allWorks = store.InputRange(karmada.KindWork, "")

// inputsOf returns what every object in a namespace depends on.
func inputsOf(namespace string) []store.Range {
	return append(append(store.PolicyRanges(namespace), store.InterpreterRanges()...), store.InputRange(karmada.KindCluster, ""))
}

// templatesIn and bindingsIn cover a namespace, or with none, the whole control plane.
func templatesIn(namespace string, kinds []model.Kind) (ranges []store.Range) {
	for _, kind := range kinds {
		if kind.Namespaced || namespace == "" {
			ranges = append(ranges, store.RangeOf(kind.GroupKind, namespace))
		}
	}
	return ranges
}

func bindingsIn(namespace string) []store.Range {
	if namespace != "" {
		return []store.Range{store.BindingRange(namespace)}
	}
	return []store.Range{store.InputRange(karmada.KindResourceBinding, ""), store.BindingRange("")}
}

func (q question) bindings() store.Range {
	if q.namespaced {
		return store.InputRange(karmada.KindResourceBinding, q.namespace)
	}
	return store.BindingRange("")
}

func (q question) everywhere() bool { return q.namespaced && q.namespace == "" }

// covers reports whether an object's or policy's view is in question, whatever its labels.
func (q question) covers(key model.Key) bool {
	inScope := q.namespaced == (key.Namespace != "") && (q.namespace == "" || q.namespace == key.Namespace)
	return inScope && (q.name == "" || q.name == key.ViewName())
}
