package preview

import (
	"encoding/json"
	"maps"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/quota"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// The code here says what an answer leaves out of the work of Karmada's own kinds.

// withholdQuotas takes those that the caller may not get out of a simulation, where a refusal would confirm a guess
// of their limits. Whoever may get one can read its usage too.
func (q *request) withholdQuotas(v *memo.Views) {
	if q.May == nil || !v.Engine().Settings.Gates.Enabled(karmada.FederatedQuotaEnforcement) {
		return
	}
	v.Update(func(s *store.Store) {
		for object := range s.All() {
			if key := object.Metadata().Key; key.GroupKind() == karmada.QuotaKind && !q.May.Allows(key) {
				s.Delete(key)
			}
		}
	})
	v.Evaluate()
}

// probesUsage reports whether a change sets a quota's limits, by which a caller could find out the sum of
// bindings that they may not get. stored may be nil.
func (q *request) probesUsage(stored, admitted model.Object) bool {
	next, isTemplate := admitted.(*model.Template)
	old, _ := stored.(*model.Template)
	return isTemplate && next.GroupKind() == karmada.QuotaKind &&
		fieldOf(old, "spec.overall").Raw != fieldOf(next, "spec.overall").Raw &&
		!q.May.Allows(model.BindingKey(next.Namespace, ""))
}

var restsOnUsage = prism.Gap{
	Reason: prism.GapNotVisible, Remedy: "Ask for the right to get the namespace's ResourceBindings.",
	Message: "These are left out, as what new limits do depends on what the whole namespace requests.",
}

// noteQuotas tells of the objects that a quota may refuse, although the simulation let them pass. live has all quotas.
func (c *comparison) noteQuotas(live *memo.Views, effects []*effect) {
	const gate = karmada.FederatedQuotaEnforcement
	settings := c.views.Engine().Settings
	for _, e := range effects {
		before, after := e.before.binding(), e.after.binding()
		if len(after.Usage()) == 0 || maps.Equal(before.Usage(), after.Usage()) || !settings.MayHave(gate) {
			continue
		}
		var counting []*model.Template
		var unread []store.Gap
		live.Read(func(r *store.Reader) {
			counting, unread = quota.Counting(r, before, after),
				r.Refused(store.RangeOf(karmada.QuotaKind, after.Namespace))
		})
		switch {
		case slices.ContainsFunc(counting, func(t *model.Template) bool { return !c.visible(t.Key) }):
			// A caller without views has a gap for all that is hidden, and learns of no quota from this.
			if c.seesViews(after.Namespace) {
				c.leaveOut(e.key, prism.Gap{
					Reason: prism.GapNotVisible, Remedy: "Ask for the right to get it.",
					Message: "A FederatedResourceQuota that you may not get may refuse these.",
				})
			}
		case settings.Gates.Enabled(gate) && len(unread) > 0:
			c.gaps = append(c.gaps, finding.NotSeen(unread))
		case controllers.MayBeOverQuota(c.after.views, before, after):
			c.leaveOut(e.key, finding.MayBeOverQuota)
		}
	}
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
			case kind == karmada.ServiceKind && settings.MayHave(karmada.MultiClusterService) &&
				(differs(crossCluster) || fieldOf(next, crossCluster).Exists() &&
					(differs("spec.providerClusters") || differs("spec.consumerClusters"))):
				q.leaveOut(key, prism.Gap{
					Reason: prism.GapNotSimulated, Message: "It is not shown where the Services of these come to go.",
					Remedy: "A Service goes to its providers and consumers, and leaves all other clusters. See " +
						"kubectl prism explain.",
				})
			case kind == karmada.QuotaKind && differs("spec.staticAssignments"):
				q.warn(key, "The ResourceQuotas that members get for these change, which is not shown")
			case kind == karmada.TaintPolicyKind && settings.MayHave(karmada.Failover) && differs("spec") &&
				taintsNow(r, settings, next):
				q.leaveOut(key, prism.Gap{
					Reason:  prism.GapNotSimulated,
					Message: "These taint a cluster at once, and what follows is not shown.",
					Remedy:  "Preview that Cluster with the taint.",
				})
			}
		}
	})
}

// crossCluster is the path of the type with which a MultiClusterService takes its Service.
const crossCluster = `spec.types.#(=="CrossCluster")`

// fieldOf takes a template that may be nil.
func fieldOf(t *model.Template, path string) gjson.Result {
	if t == nil {
		return gjson.Result{}
	}
	return gjson.GetBytes(t.JSON, path)
}

func taintsNow(r *store.Reader, settings karmada.Settings, t *model.Template) bool {
	var spec policyv1alpha1.ClusterTaintPolicySpec
	return json.Unmarshal([]byte(fieldOf(t, "spec").Raw), &spec) == nil &&
		slices.ContainsFunc(r.Clusters(), func(c *model.Cluster) bool {
			return settings.Version.Selects(spec.TargetClusters, c.Object) &&
				karmada.AddsTaints(&spec, c.Object.Status.Conditions)
		})
}
