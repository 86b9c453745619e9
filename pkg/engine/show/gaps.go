package show

import (
	"fmt"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// isCertain reports whether nothing unread could disprove a finding.
var isCertain = finding.OneOf(
	finding.SelectorInvalid, finding.SelectorExcludesClaim, finding.SelectorMatchesNothing, finding.WildcardTooBroad,
	finding.SelectorVersionOutdated, finding.NearMiss, finding.Skipped, finding.OnUnmatchInvalid, finding.IgnoreInvalid,
)

// gapsOf returns the gaps of a view that has all its findings. One that is Unknown always has some.
func gapsOf(view *prism.EffectiveBinding) []prism.Gap {
	gaps := finding.GapsOf(view.Spec.Resource, view.Status.Findings)
	if len(gaps) > 0 || view.Status.State != prism.StateUnknown {
		return gaps
	}
	gap := prism.Gap{Reason: prism.GapNotRead, Message: "Prism lacks something that these depend on.", Remedy: "See kubectl prism explain."}
	return []prism.Gap{gap.On(view.Spec.Resource)}
}

// NotingGaps returns a copy of a view that says what could not be read, where the outcome does not depend on that.
func NotingGaps(view *prism.EffectiveBinding, source *model.Meta, gaps []store.Gap) *prism.EffectiveBinding {
	noted := *view
	note := finding.NotVisible.On(source).Says("%s, so the findings that rest on those may be missing.", finding.Unread(gaps))
	noted.Status.Findings = slices.Concat(finding.List{note}, view.Status.Findings).Sorted()
	noted.Status.Gaps = append(slices.Clip(view.Status.Gaps), finding.NotSeen(gaps).On(view.Spec.Resource))
	return &noted
}

// Recorded returns the part of a view that holds whatever is in the gaps: what the readable
// policies select, and what Karmada has recorded on the template and its binding b, which may be nil.
func Recorded(view *prism.EffectiveBinding, source *model.Meta, b *model.Binding, gaps []store.Gap) *prism.EffectiveBinding {
	known, assumed := &prism.EffectiveBinding{ObjectMeta: view.ObjectMeta, Spec: view.Spec}, &view.Status
	s := &known.Status
	s.State, s.Observed = prism.StateUnknown, assumed.Observed
	s.Binding, s.RequiredBy, s.Overrides = assumed.Binding, assumed.RequiredBy, assumed.Overrides
	s.Conditions, s.Gaps = unknownConditions(assumed.Conditions), []prism.Gap{finding.NotSeen(gaps).On(view.Spec.Resource)}
	recordHolder(s, assumed, source, b, gaps)

	findings := finding.List{finding.NotVisible.On(source).Says(
		"%s. So this is only what Karmada has recorded, and the manifests, their delivery and most findings are unknown. "+
			"A Prism server would answer without these rights.", finding.Unread(gaps))}
	if b != nil {
		s.Dependencies, s.Clusters = recordedDependencies(b, assumed.Dependencies), recordedClusters(b)
		findings = append(findings, recordedFailure(source, b)...)
	}
	if len(s.Clusters) > 0 {
		s.Health = prism.HealthUnknown
	}
	for _, f := range assumed.Findings {
		if isCertain(f) || f.Reason == finding.DependencyMissing.Code && namesMissing(f, s.Dependencies) {
			findings = append(findings, f)
		}
	}
	s.Findings = findings.Sorted()
	return known
}

func unknownConditions(conditions []metav1.Condition) []metav1.Condition {
	unknown := slices.Clone(conditions)
	for i := range unknown {
		c := &unknown[i]
		c.Status, c.Reason, c.Message = metav1.ConditionUnknown, finding.NotVisible.Code, ""
	}
	return unknown
}

// recordHolder keeps the choice of a policy unless one that could not be read may have won.
func recordHolder(s, assumed *prism.EffectiveBindingStatus, source *model.Meta, b *model.Binding, gaps []store.Gap) {
	rivalsUnread := slices.ContainsFunc(gaps, func(gap store.Gap) bool {
		return gap.Group == policyv1alpha1.GroupName && strings.HasSuffix(gap.Kind, karmada.KindPropagationPolicy)
	})
	templateUnread := slices.ContainsFunc(gaps, func(gap store.Gap) bool { return gap.Key == source.Key })
	// A claim sticks, and a namespace's own policy beats the cluster-wide ones.
	holder := assumed.Policy
	safe := holder != nil && holder.By == prism.HeldBySelector && (holder.Namespace != "" || source.Claim() != nil)
	if safe || !rivalsUnread && !templateUnread {
		s.Policy, s.Candidates = holder, slices.Clone(assumed.Candidates)
		for i := range s.Candidates {
			if c := &s.Candidates[i]; rivalsUnread && c.Rule == "OnlyCandidate" {
				c.Rule, c.Message = "OnlyVisibleCandidate", "is the only one of the policies that you may list that selects the object"
			}
		}
		if holder != nil && holder.By != prism.HeldByClaim {
			s.ConflictResolution, s.PreserveResourcesOnDeletion = assumed.ConflictResolution, assumed.PreserveResourcesOnDeletion
			s.PropagateDeps, s.OnUnmatch = assumed.PropagateDeps, assumed.OnUnmatch
		}
		return
	}
	for _, c := range assumed.Candidates {
		if c.Outcome == prism.OutcomeNearMiss {
			s.Candidates = append(s.Candidates, c)
		}
	}
	claim, by := source.Claim(), prism.HeldByClaim
	if templateUnread && b != nil {
		claim = b.Claim()
	}
	if claim == nil && b.ManagedByPrism() {
		claim, by = b.Record(), prism.HeldByWildcard
	}
	if claim != nil {
		s.Policy = heldBy(claim.Policy, by)
	}
}

// recordedDependencies returns those that a binding lists, as the stages resolved them where they did.
func recordedDependencies(b *model.Binding, resolved []prism.Dependency) (dependencies []prism.Dependency) {
	for _, d := range b.Dependencies {
		entry := depend.Asked(d)
		found := slices.DeleteFunc(slices.Clone(resolved), func(other prism.Dependency) bool {
			if entry.Selector != "" {
				other.Resource.Name = ""
			}
			return other.Resource != entry.Resource || other.Selector != entry.Selector
		})
		if len(found) == 0 {
			found = append(found, entry)
		}
		dependencies = append(dependencies, found...)
	}
	return dependencies
}

func namesMissing(f prism.Finding, dependencies []prism.Dependency) bool {
	return slices.ContainsFunc(dependencies, func(d prism.Dependency) bool {
		return d.Missing && slices.Contains(f.Details.Related, d.Resource)
	})
}

// recordedClusters returns those to which a binding is scheduled, or follows its parents.
func recordedClusters(b *model.Binding) (clusters []prism.TargetCluster) {
	for _, target := range b.Targets(b.Spec.Clusters).Sorted() {
		cluster := prism.TargetCluster{Name: target.Name, Work: prism.WorkUnknown, Health: prism.HealthUnknown}
		if b.Spec.IsWorkload() {
			cluster.Replicas = new(target.Replicas)
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}

func recordedFailure(source *model.Meta, b *model.Binding) finding.List {
	refusal := b.Refusal()
	if refusal == nil || b.Spec.Placement == nil {
		return nil
	}
	return finding.List{finding.Unschedulable.On(source).Says(
		"{object} could not be scheduled when Karmada last tried: %s.", strings.TrimSuffix(refusal.Message, "."))}
}

// PartialMatch returns the part of a PolicyMatch that holds whatever is in the gaps.
func PartialMatch(view *prism.PolicyMatch, p *model.Policy, gaps []store.Gap) *prism.PolicyMatch {
	known := view.DeepCopy()
	s := &known.Status
	s.Conditions = unknownConditions(s.Conditions)
	s.Findings = slices.DeleteFunc(s.Findings, func(f prism.Finding) bool { return !isCertain(f) })
	templatesUnread := slices.ContainsFunc(gaps, func(gap store.Gap) bool {
		_, isInput := karmada.InputKindOf(gap.GroupKind())
		return !isInput
	})
	for i := range s.UnmatchedSelectors {
		unmatched := &s.UnmatchedSelectors[i]
		if selector := p.Selectors[unmatched.Index]; templatesUnread && selector.Wildcard && selector.Err == nil && !selector.TooBroad {
			unmatched.Reason, unmatched.Message = "Unknown", "it selects nothing that could be read"
			field := fmt.Sprintf("spec.resourceSelectors[%d]", unmatched.Index)
			s.Findings = slices.DeleteFunc(s.Findings, func(f prism.Finding) bool { return f.Details.Field == field })
		}
	}
	for i := range s.Objects {
		if s.Objects[i].State == prism.StateUnknown {
			s.Objects[i].Message = "" // The finding below says it once.
		}
	}
	note := finding.NotVisible.On(p).Says(
		"%s. So the counts may be too low, and the conditions and most findings are unknown.", finding.Unread(gaps))
	s.Findings, s.Gaps = slices.Concat(finding.List{note}, s.Findings).Sorted(), []prism.Gap{finding.NotSeen(gaps).On(p.Reference())}
	return known
}
