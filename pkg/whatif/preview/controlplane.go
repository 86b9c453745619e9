package preview

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/quota"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// The code here says what an answer leaves out of the work of Karmada's own kinds.

// noteQuotas tells of the objects that a quota may refuse, although the simulation let them pass.
func (c *comparison) noteQuotas(effects []*effect) {
	const gate = karmada.FederatedQuotaEnforcement
	settings := c.after.views.Engine().Settings
	c.after.views.Read(func(r *store.Reader) {
		for _, e := range effects {
			before, after := e.before.binding(), e.after.binding()
			switch {
			case len(after.Usage()) == 0:
			case settings.AssumesGate(gate) && quota.Refusal(r, before, after) != nil:
				c.leaveOut(e.key, prism.Gap{
					Reason: prism.GapSettingUnknown, Remedy: finding.QuotaMayRefuse.Fix,
					Message: "A FederatedResourceQuota refuses these if the feature gate " + string(gate) + " is on, which is not known.",
				})
			case settings.Gates.Enabled(gate) && !maps.Equal(before.Usage(), after.Usage()):
				if unread := r.Refused(store.RangeOf(karmada.QuotaKind, after.Namespace)); len(unread) > 0 {
					c.gaps = append(c.gaps, finding.NotSeen(unread))
				}
			}
		}
	})
}

func (s side) binding() *model.Binding {
	if s.result == nil {
		return nil
	}
	return s.result.Binding
}

// noteControlPlane tells of a rebalancer that has run, and of the changes whose controller is not simulated.
func (q *request) noteControlPlane() {
	settings := q.views.Engine().Settings
	mayRun := func(gate karmada.Gate) bool { return settings.Gates.Enabled(gate) || settings.AssumesGate(gate) }
	wanted := map[model.Key]*model.Template{}
	for _, object := range q.apply {
		wanted[object.Metadata().Key], _ = object.(*model.Template)
	}
	q.views.Read(func(r *store.Reader) {
		for _, key := range sorted(q.changed) {
			if !karmada.IsControlPlaneKind(key.GroupKind()) {
				continue
			}
			old, next := r.Template(key), wanted[key]
			differs := func(path string) bool { return fieldOf(old, path).Raw != fieldOf(next, path).Raw }
			switch kind := key.GroupKind(); {
			case kind == karmada.RebalancerKind && next != nil && fieldOf(old, "status.finishTime").Str != "":
				q.warn(key, "A WorkloadRebalancer runs once, and these have run, so applying them again moves nothing "+
					"that was scheduled since they were created; delete them first, or use a new name")
			case kind == karmada.ServiceKind && mayRun(karmada.MultiClusterService) && differs("spec") &&
				fieldOf(cmp.Or(next, old), `spec.types.#(=="CrossCluster")`).Exists():
				q.leaveOut(key, prism.Gap{
					Reason: prism.GapNotSimulated, Message: "It is not shown where the Services of these come to go.",
					Remedy: "A Service goes to its providers and consumers, and leaves all other clusters. See kubectl prism explain.",
				})
			case kind == karmada.QuotaKind && differs("spec.staticAssignments"):
				q.warn(key, "The ResourceQuotas that members get for these change, which is not shown")
			case kind == karmada.TaintPolicyKind && mayRun(karmada.Failover) && differs("spec") && taintsNow(r, settings, next):
				q.leaveOut(key, prism.Gap{
					Reason: prism.GapNotSimulated, Message: "These taint a cluster at once, and what follows is not shown.",
					Remedy: "Preview that Cluster with the taint.",
				})
			}
		}
	})
}

// fieldOf takes a template that may be nil.
func fieldOf(t *model.Template, path string) gjson.Result {
	if t == nil {
		return gjson.Result{}
	}
	return gjson.GetBytes(t.JSON, path)
}

func taintsNow(r *store.Reader, settings karmada.Settings, t *model.Template) bool {
	var spec policyv1alpha1.ClusterTaintPolicySpec
	return json.Unmarshal([]byte(fieldOf(t, "spec").Raw), &spec) == nil && slices.ContainsFunc(r.Clusters(), func(c *model.Cluster) bool {
		return settings.Version.Selects(spec.TargetClusters, c.Object) && karmada.AddsTaints(&spec, c.Object.Status.Conditions)
	})
}
