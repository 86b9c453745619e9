package history

import (
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// origins are the last changes on which one of Karmada's or Kubernetes' controllers may act later.
type origins map[origin]*cause

type origin struct {
	kind originKind
	key  model.Key
}

type originKind int

const (
	clusterEdit originKind = iota
	// taintEdit is kept for as long as its cluster, since a toleration can put an eviction off for any time.
	taintEdit
	// rebalancer is filed under each workload that it lists.
	rebalancer
	// namespaceEdit is kept since no view foretells the Works of Karmada's namespace controller.
	namespaceEdit
	namespaceDeletion
)

func (o origins) note(c *cause, edit *store.Edit) {
	deleted := c.Operation == prism.OperationDeleted
	switch {
	case c.isOfCluster():
		o[origin{clusterEdit, c.key}] = c
		if slices.Contains(c.Paths, taintsPath) {
			o[origin{taintEdit, c.key}] = c
		} else if deleted {
			delete(o, origin{taintEdit, c.key})
		}
	case c.key.IsNamespace() && deleted:
		o[origin{namespaceDeletion, c.key}] = o.deeper(c)
	case c.key.IsNamespace():
		o[origin{namespaceEdit, c.key}] = c
		delete(o, origin{namespaceDeletion, c.key})
	case c.key.GroupKind() == karmada.RebalancerKind && !deleted:
		for _, w := range gjson.GetBytes(edit.New.(*model.Template).JSON, "spec.workloads").ForEach {
			o[origin{rebalancer, model.KeyOf(w.Get("apiVersion").Str, w.Get("kind").Str, w.Get("namespace").Str, w.Get("name").Str)}] = c
		}
	}
}

// deeper returns the start of a namespace's deletion for all that follows from it, and any other cause as it is.
func (o origins) deeper(c *cause) *cause {
	namespace := c.key
	if !namespace.IsNamespace() {
		namespace = model.Key{Kind: "Namespace", Name: c.key.Namespace}
	}
	if whole := o[origin{namespaceDeletion, namespace}]; whole != nil && c.Operation == prism.OperationDeleted {
		return whole
	}
	return c
}

// taintOf returns the last change of a cluster's taints. One that was not seen has no manager, and the time of its effect.
func (o origins) taintOf(cluster string, now time.Time) *cause {
	at := origin{taintEdit, model.ClusterKey(cluster)}
	if o[at] == nil {
		o[at] = newCause(at.key.Reference(), prism.OperationUpdated, taintsPath, now)
		o[at].Paths = []string{taintsPath}
	}
	return o[at]
}

func (o origins) forget(now time.Time) {
	maps.DeleteFunc(o, func(at origin, c *cause) bool { return at.kind != taintEdit && now.Sub(c.Time.Time) > recent })
}
