package rest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/show"
)

// kind describes one view resource, whose views are kept as T.
type kind[T any] struct {
	*family[T]
	name, plural, shortName string
	namespaced              bool
	// example shows the form of its names, unless they are plain.
	example string
	// object wraps a view in this kind's API type. It copies the top level only, which is all that the server writes to.
	object    func(T) runtime.Object
	emptyList runtime.Object
}

// family is what the namespaced and the cluster-scoped twin share.
type family[T any] struct {
	empty T
	meta  func(T) *metav1.ObjectMeta
	// fields say whether a view has a value, by field selector.
	fields map[string]func(view T, value string) bool
	// entries counts those of the lists that can make a view large. It is nil if there are none.
	entries func(T) int
	// aliases are the names by which someone might ask for a view.
	aliases func(T) []string
	// summary is true if a view sums up other objects, of any namespace when it
	// is cluster-scoped.
	summary bool
	// recorded is true of the history, which is fed as it is stored and owes nothing to the present views.
	recorded bool
	columns  []metav1.TableColumnDefinition
	cells    func(runtime.Object) []any
}

// size estimates the memory of a view.
func (f *family[T]) size(view T) int {
	const viewBytes, entryBytes = 1024, 200
	if f.entries == nil {
		return viewBytes
	}
	return viewBytes + entryBytes*f.entries(view)
}

// binding is an EffectiveBinding and how its object bears on policies.
type binding struct {
	view      *prism.EffectiveBinding
	relations show.Relations
	since     since
}

var bindingFamily = &family[binding]{
	empty:  binding{view: &prism.EffectiveBinding{}},
	meta:   func(b binding) *metav1.ObjectMeta { return &b.view.ObjectMeta },
	fields: bindingFields,
	entries: func(b binding) int {
		s := &b.view.Status
		return len(s.Clusters) + len(s.Actions) + len(s.Findings) + len(s.Dependencies) + len(s.RequiredBy)
	},
	aliases: func(b binding) []string {
		r := b.view.Spec.Resource
		return []string{r.Name, r.Name + "-" + r.Kind}
	},
	columns: bindingColumns,
	cells: func(object runtime.Object) []any {
		if twin, ok := object.(*prism.ClusterEffectiveBinding); ok {
			return bindingCells((*prism.EffectiveBinding)(twin))
		}
		return bindingCells(object.(*prism.EffectiveBinding))
	},
}

var matchFamily = &family[*prism.PolicyMatch]{
	empty:   &prism.PolicyMatch{},
	meta:    func(m *prism.PolicyMatch) *metav1.ObjectMeta { return &m.ObjectMeta },
	entries: func(m *prism.PolicyMatch) int { return len(m.Status.Objects) + len(m.Status.Findings) },
	aliases: func(m *prism.PolicyMatch) []string { return []string{m.Spec.Policy.Name} },
	summary: true,
	columns: matchColumns,
	cells: func(object runtime.Object) []any {
		if twin, ok := object.(*prism.ClusterPolicyMatch); ok {
			return matchCells((*prism.PolicyMatch)(twin))
		}
		return matchCells(object.(*prism.PolicyMatch))
	},
}

var effectiveBindings = kind[binding]{
	family: bindingFamily, name: "EffectiveBinding", plural: "effectivebindings", shortName: "eb",
	namespaced: true, example: "deployment.apps:nginx",
	object:    func(b binding) runtime.Object { return new(b.served()) },
	emptyList: &prism.EffectiveBindingList{},
}

var clusterEffectiveBindings = kind[binding]{
	family: bindingFamily, name: "ClusterEffectiveBinding", plural: "clustereffectivebindings", shortName: "ceb",
	example:   "clusterrole.rbac.authorization.k8s.io:reader",
	object:    func(b binding) runtime.Object { return new(prism.ClusterEffectiveBinding(b.served())) },
	emptyList: &prism.ClusterEffectiveBindingList{},
}

var policyMatches = kind[*prism.PolicyMatch]{
	family: matchFamily, name: "PolicyMatch", plural: "policymatches", shortName: "pm",
	namespaced: true, example: "propagationpolicy:web",
	object:    func(m *prism.PolicyMatch) runtime.Object { return new(*m) },
	emptyList: &prism.PolicyMatchList{},
}

var clusterPolicyMatches = kind[*prism.PolicyMatch]{
	family: matchFamily, name: "ClusterPolicyMatch", plural: "clusterpolicymatches", shortName: "cpm",
	example:   "clusterpropagationpolicy:web",
	object:    func(m *prism.PolicyMatch) runtime.Object { return new(prism.ClusterPolicyMatch(*m)) },
	emptyList: &prism.ClusterPolicyMatchList{},
}

var effectiveClusters = kind[*prism.EffectiveCluster]{
	family: &family[*prism.EffectiveCluster]{
		empty: &prism.EffectiveCluster{},
		meta:  func(c *prism.EffectiveCluster) *metav1.ObjectMeta { return &c.ObjectMeta },
		fields: map[string]func(*prism.EffectiveCluster, string) bool{
			"status.ready":  func(c *prism.EffectiveCluster, value string) bool { return string(c.Status.Ready) == value },
			"status.health": func(c *prism.EffectiveCluster, value string) bool { return string(c.Status.Health) == value },
		},
		entries: func(c *prism.EffectiveCluster) int { return len(c.Status.Objects) + len(c.Status.Findings) },
		aliases: func(c *prism.EffectiveCluster) []string { return []string{c.Name} },
		summary: true,
		columns: clusterColumns,
		cells:   func(object runtime.Object) []any { return clusterCells(object.(*prism.EffectiveCluster)) },
	},
	name: "EffectiveCluster", plural: "effectiveclusters", shortName: "ec",
	object:    func(c *prism.EffectiveCluster) runtime.Object { return new(*c) },
	emptyList: &prism.EffectiveClusterList{},
}
