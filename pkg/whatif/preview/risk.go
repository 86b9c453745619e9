package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

var worstFirst = prism.RiskTypes()

// risksOf returns the risks of an effect, worst first.
func (c *comparison) risksOf(e *effect) []prism.Risk {
	for _, cluster := range e.clusters {
		c.addRisksIn(e, cluster)
	}
	e.addDeferredLosses()
	if e.After != nil && selected(e.before) && !selected(e.after) {
		message := "No policy selects it any more."
		if len(e.after.works) > 0 {
			message += " It stays in its clusters."
		}
		e.add(prism.RiskLosesAllPolicies, "", message)
	}
	sortRisks(e.Risks)
	return e.Risks
}

func sortRisks(risks []prism.Risk) {
	slices.SortStableFunc(risks, func(a, b prism.Risk) int {
		return cmp.Compare(slices.Index(worstFirst, a.Type), slices.Index(worstFirst, b.Type))
	})
}

// addDeferredLosses adds those that a Lazy policy only puts off. Nobody previews the restart that brings them about.
func (e *effect) addDeferredLosses() {
	due := leavesOnceActive(e.before)
	for _, cluster := range leavesOnceActive(e.after) {
		if e.after.works[cluster] != nil && !slices.Contains(due, cluster) {
			e.add(prism.RiskRemovedFromCluster, cluster, "It may be deleted from "+cluster+" at its next edit, or when Karmada's controller manager restarts.")
			e.addDataLoss(e.after, cluster, guard.WhenDeleted, "With it")
		}
	}
}

func leavesOnceActive(s side) []string {
	i := slices.IndexFunc(s.status.Findings, func(f prism.Finding) bool { return f.Reason == finding.LazyChangeWaiting.Code })
	if i < 0 {
		return nil
	}
	return s.status.Findings[i].Details.Clusters
}

func (e *effect) add(risk prism.RiskType, cluster, message string) {
	e.Risks = append(e.Risks, prism.Risk{Type: risk, Cluster: cluster, Message: message})
}

func (c *comparison) addRisksIn(e *effect, cluster string) {
	old, w := e.before.works[cluster], e.after.works[cluster]
	// A member keeps an object that is its own, or that its Work preserves.
	had := old != nil && !controllers.Conflicts(old)
	if w == nil {
		if had && !c.preserves(e, old) {
			message := "It is deleted from " + cluster + "."
			if old.Suspended || e.after.suspends(cluster) {
				message += " The suspension of dispatching does not hold that back."
			}
			e.add(prism.RiskRemovedFromCluster, cluster, message)
			e.addDataLoss(e.before, cluster, guard.WhenDeleted, "With it")
		}
		return
	}
	if _, resumed := e.resumed[cluster]; resumed {
		e.add(prism.RiskResumed, cluster, "The changes that were held back reach "+cluster+".")
	}
	if shortage := c.shortage(e, cluster); shortage != "" {
		e.add(prism.RiskDoesNotFit, cluster, shortage)
	} else if !e.standIns && e.after.outgrows(cluster) && !e.before.outgrows(cluster) {
		e.add(prism.RiskDoesNotFit, cluster, "It does not fit: the nodes of "+cluster+" lack what its pods request.")
	}
	var from int64
	switch {
	case w.Suspended:
		return
	case had:
		from = e.before.replicas(cluster)
		e.addUpdateRisks(cluster, c.OnControlPlane)
	}
	e.addArrivalRisks(cluster)
	if !c.after.isDown(cluster) {
		return
	}
	c.warn(model.ClusterKey(cluster), "These are not ready, and get the change only once they are back")
	if e.after.replicas(cluster) > from {
		e.add(prism.RiskGoesToDeadCluster, cluster, "Replicas go to "+cluster+", which is not ready, so they cannot start.")
	}
}

func (s side) suspends(cluster string) bool {
	return s.result != nil && s.result.Binding != nil && s.result.Binding.Suspends(cluster)
}

// preserves reports whether a member keeps the object of a Work that goes.
func (c *comparison) preserves(e *effect, w *model.Work) bool {
	if result := e.after.result; result != nil && result.Unrendered && result.Binding != nil {
		return result.Binding.Preserves()
	}
	return c.preserved[w.Key]
}

// addUpdateRisks is for an object that a cluster has both before and after.
func (e *effect) addUpdateRisks(cluster string, defaulted bool) {
	old, w := e.before.works[cluster], e.after.works[cluster]
	kind, before, after := w.Identity.GroupKind(), old.Manifest.JSON(), w.Manifest.JSON()
	refused := false
	if old.Identity != w.Identity {
		e.add(prism.RiskRenamed, cluster, "The copy under its former name stays in "+cluster+", and is no longer updated.")
	} else if field := changedImmutable(kind, before, after, defaulted); field != "" && !e.before.opaque[cluster] {
		e.Risks = append(e.Risks, immutableRisk(cluster, field, guard.DataLoss(kind, before, guard.WhenDeleted)))
		refused = true
	}
	if old.Identity == w.Identity && !refused {
		e.addRestart(kind, cluster, before, after)
	}
	from, to := e.before.replicas(cluster), e.after.replicas(cluster)
	switch {
	case from == to, refused && to > from:
	case to > 0 && (e.before.opaque[cluster] || e.standIns && redact.MayHoldStandIn(fmt.Sprint(from, to))):
		e.withheld = true
	case to > from:
		e.add(prism.RiskScaledUp, cluster, "It scales up in "+cluster+".")
	default:
		e.add(prism.RiskScaledDown, cluster, "It scales down in "+cluster+".")
		e.addDataLoss(e.after, cluster, guard.WhenScaled, "With the replicas that go")
	}
}

func (e *effect) addDataLoss(s side, cluster string, when guard.Occasion, cause string) {
	w := s.works[cluster]
	if lost := dataLoss(w, when); lost != "" {
		e.add(prism.RiskDeletesData, cluster, cause+", "+cluster+" loses "+lost+".")
	} else if e.standIns && redact.MayHoldStandIn(gjson.GetBytes(w.Manifest.JSON(), "spec."+guard.RetentionPolicy).Raw) {
		e.withheld = true
	}
}

func dataLoss(w *model.Work, when guard.Occasion) string {
	return guard.DataLoss(w.Identity.GroupKind(), w.Manifest.JSON(), when)
}

func (v viewedState) isDown(name string) (down bool) {
	v.views.Read(func(r *store.Reader) { down = health.Down(r.Cluster(name)) })
	return down
}

// shortage says what an object asks for more of in a cluster that then has too little of it.
func (c *comparison) shortage(e *effect, cluster string) string {
	before, after := e.before.demand(cluster), e.after.demand(cluster)
	if maps.Equal(before, after) {
		return ""
	}
	for _, load := range controllers.Loads(c.before.views, c.after.views, cluster) {
		if !load.Overflows() || after[load.Resource] <= before[load.Resource] {
			continue
		}
		if !c.May.Allows(model.ClusterKey(cluster)) {
			return fmt.Sprintf("It does not fit: all pods in %s would request more %s than there is.", cluster, load.Resource)
		}
		return fmt.Sprintf("It does not fit: all pods in %s would request %s of %s, and there is %s.",
			cluster, load.Format(load.After), load.Resource, load.Format(load.Allocatable))
	}
	return ""
}

// outgrows covers what the sums of demands do not: a Job, an override, and a resource that a cluster has none of.
func (s side) outgrows(cluster string) bool {
	return slices.ContainsFunc(s.status.Findings, func(f prism.Finding) bool {
		return f.Reason == finding.DoesNotFit.Code && !f.Ignored && slices.Contains(f.Details.Clusters, cluster)
	})
}

func (s side) demand(cluster string) map[corev1.ResourceName]int64 {
	if s.result == nil {
		return nil
	}
	return s.result.Binding.Demand(cluster)
}

func selected(s side) bool {
	return s.status.Policy != nil && s.status.Policy.By != prism.HeldByClaim
}

// replicaFields are where a manifest states its size, overrides included.
var replicaFields = []string{"replicas", "parallelism"}

// replicas returns how many a cluster runs: the manifest's word, or else the schedule's.
// Behind a suspension, it is the member's last word.
func (s side) replicas(cluster string) int64 {
	if w := s.works[cluster]; w.Suspended && w.Exchange.Report.HasStatus && w.Exchange.Report.Replicas != model.NoCount {
		return int64(w.Exchange.Report.Replicas)
	}
	for _, name := range replicaFields {
		if value := gjson.GetBytes(s.works[cluster].Manifest.JSON(), "spec."+name); value.Type == gjson.Number {
			return value.Int()
		}
	}
	return int64(s.schedule()[cluster])
}

// quantify adds the counts to a cluster's scaling risk, unless one is masked.
func (e *effect) quantify(change prism.ManifestChange) {
	masked := slices.ContainsFunc(change.Differences, func(d prism.Difference) bool {
		return (d.Path == "/spec" || slices.Contains(replicaFields, strings.TrimPrefix(d.Path, "/spec/"))) && strings.Contains(d.Before+d.After, redact.Masked)
	})
	for i := range e.Risks {
		if r := &e.Risks[i]; !masked && r.Cluster == change.Cluster && (r.Type == prism.RiskScaledUp || r.Type == prism.RiskScaledDown) {
			r.Message = fmt.Sprintf("%s, from %d to %d.", strings.TrimSuffix(r.Message, "."), e.before.replicas(r.Cluster), e.after.replicas(r.Cluster))
		}
	}
}
