package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/simulate"
	"github.com/karmada-prism/prism/pkg/state"
)

var worstFirst = []prism.RiskType{
	prism.RiskRemovedFromCluster, prism.RiskScaledDown, prism.RiskScaledUp, prism.RiskOverwrites, prism.RiskLosesAllPolicies,
}

// risksOf returns the risks of an effect, worst first.
func risksOf(e *effect, preserved map[state.Key]bool) (risks []prism.Risk) {
	add := func(risk prism.RiskType, cluster, message string) {
		risks = append(risks, prism.Risk{Type: risk, Cluster: cluster, Message: message})
	}
	for _, cluster := range e.clusters {
		old, w := e.before.works[cluster], e.after.works[cluster]
		// A member keeps an object that is its own, or that its Work preserves.
		had := old != nil && !simulate.Conflicts(old)
		switch {
		case w == nil:
			if had && !preserved[old.Key] {
				add(prism.RiskRemovedFromCluster, cluster, "It is deleted from "+cluster+".")
			}
		case w.Suspended:
		case had:
			if from, to := e.before.replicas(cluster), e.after.replicas(cluster); to > from {
				add(prism.RiskScaledUp, cluster, "It scales up in "+cluster+".")
			} else if to < from {
				add(prism.RiskScaledDown, cluster, "It scales down in "+cluster+".")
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

func selected(s side) bool {
	return s.status.Policy != nil && s.status.Policy.By != prism.HeldByClaim
}

// replicaFields are where a manifest states its size, overrides included.
var replicaFields = []string{"replicas", "parallelism"}

// replicas returns how many a cluster runs: the manifest's word, or else the schedule's.
func (s side) replicas(cluster string) int64 {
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
