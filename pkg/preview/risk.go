package preview

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/simulate"
	"github.com/karmada-prism/prism/pkg/state"
)

var worstFirst = prism.RiskTypes()

// risksOf returns the risks of an effect, worst first.
func (c *comparison) risksOf(e *effect) (risks []prism.Risk) {
	add := func(risk prism.RiskType, cluster, message string) {
		risks = append(risks, prism.Risk{Type: risk, Cluster: cluster, Message: message})
	}
	for _, cluster := range e.clusters {
		old, w := e.before.works[cluster], e.after.works[cluster]
		// A member keeps an object that is its own, or that its Work preserves.
		had := old != nil && !simulate.Conflicts(old)
		if _, resumed := e.resumed[cluster]; resumed {
			add(prism.RiskResumed, cluster, "The changes that were held back reach "+cluster+".")
		}
		if shortage := c.shortage(e, cluster); shortage != "" {
			add(prism.RiskDoesNotFit, cluster, shortage)
		}
		switch {
		case w == nil:
			if !had || c.preserved[old.Key] {
				continue
			}
			add(prism.RiskRemovedFromCluster, cluster, "It is deleted from "+cluster+".")
			if lost := dataLoss(old, guard.WhenDeleted); lost != "" {
				add(prism.RiskDeletesData, cluster, "With it, "+cluster+" loses "+lost+".")
			}
		case w.Suspended:
		case had:
			if from, to := e.before.replicas(cluster), e.after.replicas(cluster); to > from {
				add(prism.RiskScaledUp, cluster, "It scales up in "+cluster+".")
			} else if to < from {
				add(prism.RiskScaledDown, cluster, "It scales down in "+cluster+".")
				if lost := dataLoss(w, guard.WhenScaled); lost != "" {
					add(prism.RiskDeletesData, cluster, "With the replicas that go, "+cluster+" loses "+lost+".")
				}
			}
			if old.Identity != w.Identity {
				add(prism.RiskRenamed, cluster, "The copy under its former name stays in "+cluster+", and is no longer updated.")
			} else if field := changedImmutable(old, w); field != "" {
				add(prism.RiskRefused, cluster, cluster+" will refuse it, as "+field+" cannot change. Delete the object there, to have it made again.")
			}
		case simulate.Overwrites(w) && old != nil:
			add(prism.RiskOverwrites, cluster, "It replaces the object that "+cluster+" already has.")
		case simulate.Overwrites(w):
			add(prism.RiskOverwrites, cluster, "If "+cluster+" already has this object, it is replaced.")
		}
	}
	if e.After != nil && selected(e.before) && !selected(e.after) {
		message := "No policy selects it any more."
		if len(e.after.works) > 0 {
			message += " It stays in its clusters."
		}
		add(prism.RiskLosesAllPolicies, "", message)
	}
	slices.SortStableFunc(risks, func(a, b prism.Risk) int {
		return cmp.Compare(slices.Index(worstFirst, a.Type), slices.Index(worstFirst, b.Type))
	})
	return risks
}

func dataLoss(w *state.Work, when guard.Occasion) string {
	return guard.DataLoss(w.Identity.GroupKind(), w.Manifest.JSON(), when)
}

// immutableFields are those of common kinds that a member's API server lets nobody change.
var immutableFields = map[string][]string{
	"Deployment.apps":       {"spec.selector"},
	"DaemonSet.apps":        {"spec.selector"},
	"StatefulSet.apps":      {"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates"},
	"Job.batch":             {"spec.template.spec.containers", "spec.template.spec.initContainers", "spec.template.spec.volumes"},
	"PersistentVolumeClaim": {"spec.storageClassName", "spec.accessModes"},

	"RoleBinding.rbac.authorization.k8s.io":        {"roleRef"},
	"ClusterRoleBinding.rbac.authorization.k8s.io": {"roleRef"},
}

func changedImmutable(old, next *state.Work) string {
	fields := immutableFields[next.Identity.GroupKind().String()]
	if len(fields) == 0 {
		return ""
	}
	before, after := gjson.GetManyBytes(old.Manifest.JSON(), fields...), gjson.GetManyBytes(next.Manifest.JSON(), fields...)
	for i, field := range fields {
		if before[i].Raw != after[i].Raw && !reflect.DeepEqual(before[i].Value(), after[i].Value()) {
			return field
		}
	}
	return ""
}

// shortage says what an object asks for more of in a cluster that then has too little of it.
func (c *comparison) shortage(e *effect, cluster string) string {
	before, after := e.before.demand(cluster), e.after.demand(cluster)
	if maps.Equal(before, after) {
		return ""
	}
	if _, known := c.loads[cluster]; !known {
		c.loads[cluster] = simulate.Loads(c.before.views, c.after.views, cluster)
	}
	for _, load := range c.loads[cluster] {
		if !load.Overflows() || after[load.Resource] <= before[load.Resource] {
			continue
		}
		if !c.after.viewer.May.Allows(state.ClusterKey(cluster)) {
			return fmt.Sprintf("It does not fit: all pods in %s would request more %s than there is.", cluster, load.Resource)
		}
		return fmt.Sprintf("It does not fit: all pods in %s would request %s of %s, and there is %s.",
			cluster, load.Format(load.After), load.Resource, load.Format(load.Allocatable))
	}
	return ""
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
	if w := s.works[cluster]; w.Suspended && w.Exchange.Report.HasStatus && w.Exchange.Report.Replicas != state.NoCount {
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
