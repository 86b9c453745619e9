package show

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
)

// Basis is what the stages say of the parts of a view that members' reports change.
type Basis struct {
	// Source is the template's metadata, or what is left of it.
	Source   *model.Meta
	standing standing
	findings finding.List
}

// Members is what members say of one object.
type Members struct {
	Copies  []works.Copy
	Reports health.Reports
	// HasHealth is false where no member reports.
	HasHealth bool
	// Template is the newest version of the template, or nil.
	Template *model.Template
}

// WithMembers returns a copy of a view with the members' reports, in place of any that it had.
func WithMembers(view *prism.EffectiveBinding, basis Basis, in Members) *prism.EffectiveBinding {
	shown := *view
	s, standing := &shown.Status, basis.standing
	s.Clusters, s.Health, s.Observed = slices.Clone(s.Clusters), "", nil
	for i, c := range in.Reports.Copies {
		cluster := &s.Clusters[i]
		cluster.Work, cluster.Message, cluster.Health, cluster.HealthMessage = c.Work, c.Err, c.Health, c.Message
		cluster.UnconfirmedHealth, cluster.UnconfirmedGeneration = c.Unconfirmed, c.UnconfirmedGeneration
		cluster.ReportedReplicas, cluster.ReadyReplicas = countOf(c.Replicas, cluster.ReportedReplicas), countOf(c.Ready, cluster.ReadyReplicas)
		if c.Work == prism.WorkApplyFailed {
			standing = standing.atLeast(prism.StateFailed)
		}
		if c.Health.Rank() > s.Health.Rank() {
			s.Health = c.Health
		}
	}
	s.State, s.Conditions, s.Findings = standing.state, standing.conditions(basis.Source, in.Copies, s.Clusters), basis.findings
	if refuted := refutedBy(s.Clusters); slices.ContainsFunc(s.Findings, refuted) {
		s.Findings = append(finding.List(nil), slices.DeleteFunc(slices.Clone(s.Findings), refuted)...)
	}
	if len(in.Reports.Findings) > 0 {
		s.Findings = slices.Concat(s.Findings, in.Reports.Findings).Sorted()
	}
	s.Gaps = gapsOf(&shown)
	if !in.HasHealth {
		return &shown
	}
	if limit := standing.bestHealth(); s.Health != "" && limit.Rank() > s.Health.Rank() {
		s.Health = limit
	}
	s.Conditions = slices.Concat(s.Conditions, []metav1.Condition{healthyCondition(basis.Source, s)})
	if t := in.Template; t != nil {
		s.Observed = &prism.ObservedVersion{UID: t.UID, Generation: t.Generation, ResourceVersion: t.ResourceVersion}
		if s.State == prism.StateUnmatched && len(s.Clusters) == 0 {
			s.Observed.ResourceVersion, s.Observed.LabelsDigest = "", prism.DigestLabels(t.Labels.Map())
		}
	}
	return &shown
}

// refutedBy matches a misfit whose clusters all report the object healthy. A Cluster's figures lack what a device
// plugin's own scheduler hands out, and the nodes that went when a batch workload ended.
func refutedBy(clusters []prism.TargetCluster) func(prism.Finding) bool {
	return func(f prism.Finding) bool {
		return f.Reason == finding.DoesNotFit.Code && !slices.ContainsFunc(clusters, func(c prism.TargetCluster) bool {
			return c.Health != prism.HealthHealthy && slices.Contains(f.Details.Clusters, c.Name)
		})
	}
}

// WithRefuted returns a copy of a view that has again the findings which members' reports took out.
func WithRefuted(view *prism.EffectiveBinding, basis Basis) *prism.EffectiveBinding {
	shown := *view
	s := &shown.Status
	for _, f := range basis.findings {
		if refutedBy(s.Clusters)(f) {
			s.Findings = slices.Concat(finding.List(s.Findings), finding.List{f}).Sorted()
		}
	}
	return &shown
}

// countOf returns a count for the API, in the memory of the one before if it is the same.
func countOf(count int32, before *int32) *int32 {
	switch {
	case count == model.NoCount:
		return nil
	case before != nil && *before == count:
		return before
	}
	return &count
}

// bestHealth keeps what members say of their Works from passing for the object, while the Works are not all that it asks for.
func (s standing) bestHealth() prism.Health {
	switch {
	case s.rendered:
		return prism.HealthHealthy
	case s.state == prism.StatePending || s.state == prism.StateDrifted:
		return prism.HealthProgressing
	}
	return prism.HealthUnknown
}

func healthyCondition(source *model.Meta, s *prism.EffectiveBindingStatus) metav1.Condition {
	c := condition(source, prism.ConditionHealthy, statusOf(s.Health), string(s.Health))
	worst := slices.IndexFunc(s.Clusters, func(cluster prism.TargetCluster) bool { return cluster.Health == s.Health })
	switch {
	case s.Health == "" && s.State == prism.StateUnknown:
		c.Status, c.Reason = metav1.ConditionUnknown, string(s.State)
	case s.Health == "":
		c.Reason, c.Message = string(s.State), "it goes to no cluster"
	case worst < 0:
		c.Message = "it is " + string(s.State) + ", so what members run may not be all that it asks for"
	case s.Clusters[worst].HealthMessage != "":
		c.Message = s.Clusters[worst].Name + ": " + s.Clusters[worst].HealthMessage
	}
	return c
}

// statusOf returns the status of the condition Healthy.
func statusOf(h prism.Health) metav1.ConditionStatus {
	switch h {
	case prism.HealthHealthy:
		return metav1.ConditionTrue
	case prism.HealthUnknown, prism.HealthUnchecked:
		return metav1.ConditionUnknown
	}
	return metav1.ConditionFalse
}

// WithoutHealth returns a copy of a view less all that only a live control plane can say.
func WithoutHealth(view *prism.EffectiveBinding) *prism.EffectiveBinding {
	shown := *view
	s := &shown.Status
	s.Clusters, s.Health, s.Observed = slices.Clone(s.Clusters), "", nil
	for i := range s.Clusters {
		c := &s.Clusters[i]
		c.Health, c.HealthMessage, c.ReportedReplicas, c.ReadyReplicas = "", "", nil, nil
		c.UnconfirmedHealth, c.UnconfirmedGeneration = "", 0
	}
	s.Conditions = slices.DeleteFunc(slices.Clone(s.Conditions), func(c metav1.Condition) bool { return c.Type == prism.ConditionHealthy })
	if s.Findings = slices.DeleteFunc(slices.Clone(s.Findings), finding.OnHealth); len(s.Findings) == 0 {
		s.Findings = nil
	}
	return &shown
}
