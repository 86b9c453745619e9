package offline

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/rest"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// The engine takes its store to be complete. The code here takes back what it concludes from what files lack.

// publishTo serves what is known of every object, policy and cluster.
func (b *backend) publishTo(served *rest.Group) {
	related, unknown := map[model.Key][]*engine.Result{}, map[model.Key]bool{}
	for _, result := range b.views.Results() {
		known := *result
		if result.View != nil {
			known.View = b.known(result)
		}
		served.SetResult(result.Key, &known)
		if len(b.undecided.Unplaced)+len(b.unsettled) == 0 {
			continue
		}
		for relation := range result.Relations.All() {
			related[relation.Policy] = append(related[relation.Policy], &known)
			unknown[relation.Policy] = unknown[relation.Policy] || b.isUnknown(result.Key)
		}
	}
	for _, match := range b.views.Matches() {
		key := model.PolicyKey(match.Spec.Policy)
		if unknown[key] {
			b.views.Read(func(r *store.Reader) {
				match = b.views.Engine().Summarize(r, key, slices.Compact(related[key]), 0, false)
			})
		}
		known := *match
		known.Status.Findings = b.knownFindings(match.Status.Findings)
		for _, f := range match.Status.Findings {
			if gap, guessed := b.guessedVersion(f); guessed {
				known.Status.Gaps = append(slices.Clip(known.Status.Gaps), gap)
			}
		}
		served.SetMatch(key, &known)
	}
	for _, cluster := range b.views.Clusters() {
		served.SetCluster(cluster.Name, cluster)
	}
}

func (b *backend) isUnknown(key model.Key) bool { return b.undecided.Unplaced[key] || b.unsettled[key] }

// known returns a result's view, with gaps in the place of what is unknown.
func (b *backend) known(result *engine.Result) *prism.EffectiveBinding {
	view := *result.View
	status := &view.Status
	status.Findings, status.Gaps = b.knownFindings(status.Findings), slices.Concat(status.Gaps, b.undecided.Gaps(result))
	if b.unsettled[result.Key] {
		status.Gaps = append(status.Gaps, controllers.Unsettled.On(view.Spec.Resource))
	}
	// Objects share the list of their rivals, and their JSON would not.
	if b.forCheck {
		status.Candidates = nil
	}
	if !b.isUnknown(result.Key) {
		return &view
	}
	status.Clusters, status.RejectedClusters, status.Actions, status.Predicted = nil, nil, nil, false
	if status.State == prism.StateBlocked {
		return &view
	}
	status.State, status.Conditions = prism.StateUnknown, slices.Clone(status.Conditions)
	for i := range status.Conditions {
		c := &status.Conditions[i]
		c.Status, c.Reason = metav1.ConditionUnknown, string(prism.StateUnknown)
		c.Message = "The files do not say which clusters it goes to."
	}
	return &view
}

// knownFindings returns those that rest neither on unknown clusters nor on the absence of what was skipped.
func (b *backend) knownFindings(findings []prism.Finding) []prism.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f prism.Finding) bool {
		if f.Details == nil {
			return false
		}
		if _, guessed := b.guessedVersion(f); guessed || b.isAboutClusterFacts(f.Details) || b.missesOmitted(f) {
			return true
		}
		aboutClusters := f.Reason == finding.Unschedulable.Code || len(f.Details.Clusters) > 0
		isUnknown := func(ref prism.ObjectReference) bool { return b.isUnknown(model.KeyFor(ref)) }
		return aboutClusters && (isUnknown(f.Details.Object) || slices.ContainsFunc(f.Details.Related, isUnknown))
	})
}

// isAboutClusterFacts reports whether a finding judges a policy's choice of assumed clusters by their labels or fields.
func (b *backend) isAboutClusterFacts(about *prism.FindingDetails) (is bool) {
	if !strings.HasPrefix(about.Field, "spec.placement") && !strings.Contains(about.Field, "targetCluster") {
		return false
	}
	b.views.Read(func(r *store.Reader) {
		policy := r.Policy(model.KeyFor(about.Object))
		is = r.AssumesClusters() && policy != nil && controllers.NeedsClusterFacts(policy)
	})
	return is
}

// missesOmitted reports whether a finding says only that an object is absent which the files may hold as a template.
func (b *backend) missesOmitted(f prism.Finding) bool {
	mayBecome := func(kind, name string) bool {
		return files.MayBecome(b.omitted, kind, name) || files.MayBecome(b.refused, kind, name)
	}
	switch f.Reason {
	case finding.DependencyMissing.Code, finding.DependencyAssumed.Code:
		return !slices.ContainsFunc(f.Details.Related, func(ref prism.ObjectReference) bool {
			return !mayBecome(ref.Kind, ref.Name)
		})
	case finding.TargetUnknown.Code, finding.TargetMissing.Code:
		return mayBecome(f.Details.Related[0].Kind, f.Details.Related[0].Name)
	case finding.ServiceNotExported.Code:
		name := f.Details.Related[0].Name
		return mayBecome(karmada.ExportKind.Kind, name) || mayBecome(karmada.ImportKind.Kind, name)
	case finding.SelectorMatchesNothing.Code, finding.SelectorAwaitsObjects.Code:
		s := b.selectorOf(f)
		return s != nil && mayBecome(s.Kind, s.Name)
	}
	return false
}

// selectorOf returns the selector that a finding is about, or nil.
func (b *backend) selectorOf(f prism.Finding) (selector *model.Selector) {
	b.views.Read(func(r *store.Reader) {
		policy := r.Policy(model.KeyFor(f.Details.Object))
		for i := 0; policy != nil && i < len(policy.Selectors); i++ {
			if f.Details.Field == fmt.Sprintf("spec.resourceSelectors[%d]", i) {
				selector = &policy.Selectors[i]
			}
		}
	})
	return selector
}

// guessedVersion returns the gap that takes the place of a finding which rests on the preferred version of a kind
// whose CRD the files lack.
func (b *backend) guessedVersion(f prism.Finding) (gap prism.Gap, rests bool) {
	if f.Reason != finding.SelectorVersionOutdated.Code && f.Reason != finding.NearMiss.Code || f.Details == nil {
		return gap, false
	}
	s := b.selectorOf(f)
	if s == nil || !slices.Contains(b.guessed, s.GroupVersionKind().GroupKind()) {
		return gap, false
	}
	b.views.Read(func(r *store.Reader) {
		kind, _ := r.Kind(s.GroupVersionKind().GroupKind())
		rests = kind.Version != s.GroupVersionKind().Version
	})
	return prism.Gap{
		Reason: prism.GapNotRead, Remedy: "Add its CRD to the files.",
		Message: "The files have " + s.Kind + " in other versions than " + s.APIVersion + ", and do not say which one Karmada watches.",
	}.On(f.Details.Object), rests
}
