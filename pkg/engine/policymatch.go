package engine

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/state"
)

const maxListedObjects = 20

// tally adds up what the objects related to one policy say about it.
type tally struct {
	policy *state.Policy
	status prism.PolicyMatchStatus
	// listed are the first objects in the order of listing.
	listed []listing
	// used marks the selectors that select something, and nearest holds a near
	// miss of each.
	used    map[int]bool
	nearest map[int]string
	// skipped and failed are the first objects so troubled.
	skipped, failed        *Result
	skips                  int
	unrendered, notApplied int
}

type listing struct {
	*Result
	held, lost bool
}

// Summarize builds the PolicyMatch of a policy from the results that have a
// Relation to it, in any order. It returns nil if there is no such policy.
func (e *Engine) Summarize(r *state.Reader, key state.Key, related []*Result) *prism.PolicyMatch {
	p := r.Policy(key)
	if p == nil {
		return nil
	}
	t := tally{policy: p, used: map[int]bool{}, nearest: map[int]string{}}
	for _, result := range related {
		for _, relation := range result.Relations {
			if relation.Policy == key {
				t.count(result, relation)
			}
		}
	}
	var findings finding.List
	t.reportObjects(&findings)
	e.reportSelectors(r, &t, &findings)
	if p.Propagation != nil {
		reportOnUnmatch(&findings, p)
	}
	t.status.ObservedGeneration, t.status.Findings, t.status.Conditions = p.Generation, findings.Sorted(), t.conditions(e.awaitsKind(r, p))
	return &prism.PolicyMatch{ObjectMeta: viewMeta(&p.Meta), Spec: prism.PolicyMatchSpec{Policy: p.Ref()}, Status: t.status}
}

func first(a, b *Result) *Result {
	if a == nil || b.Key.Compare(a.Key) < 0 {
		return b
	}
	return a
}

func (t *tally) count(result *Result, relation Relation) {
	if relation.NearMiss != "" {
		if i := relation.Selectors[0]; t.nearest[i] == "" || relation.NearMiss < t.nearest[i] {
			t.nearest[i] = relation.NearMiss
		}
		return
	}
	status := &result.View.Status
	lost := relation.Selected && !relation.Held && t.policy.Propagation != nil && status.Policy != nil && !relation.Lingers
	if relation.Selected {
		t.status.Matched++
		for _, i := range relation.Selectors {
			t.used[i] = true
		}
	}
	if lost {
		t.status.Lost++
	}
	if relation.Selected && status.State == prism.StateSkipped {
		t.skipped, t.skips = first(t.skipped, result), t.skips+1
	}
	applied := meta.IsStatusConditionTrue(status.Conditions, prism.ConditionApplied)
	if relation.Held {
		t.status.Held++
		if applied {
			t.status.Applied++
		}
		if status.State == prism.StateBlocked || status.State == prism.StateFailed {
			t.failed = first(t.failed, result)
			t.status.Failed++
		}
	}
	if relation.Held || relation.Lingers || relation.Selected && status.State == prism.StateUnknown {
		if !meta.IsStatusConditionTrue(status.Conditions, prism.ConditionRendered) {
			t.unrendered++
		}
		if !applied {
			t.notApplied++
		}
	}
	entry := listing{result, relation.Held, lost}
	if len(t.listed) == maxListedObjects && compareListings(entry, t.listed[maxListedObjects-1]) > 0 {
		return
	}
	i, _ := slices.BinarySearchFunc(t.listed, entry, compareListings)
	t.listed = slices.Insert(t.listed, i, entry)
	t.listed = t.listed[:min(len(t.listed), maxListedObjects)]
}

// compareListings puts failures first, then other troubles, then losses.
func compareListings(a, b listing) int {
	trouble := func(l listing) int {
		switch s := l.View.Status.State; {
		case l.lost:
			return 2
		case s == prism.StateFailed || s == prism.StateBlocked:
			return 0
		case s != prism.StatePropagated:
			return 1
		}
		return 3
	}
	return cmp.Or(cmp.Compare(trouble(a), trouble(b)), a.Key.Compare(b.Key))
}

func worstFinding(r *Result) string {
	if findings := r.View.Status.Findings; len(findings) > 0 {
		return findings[0].Message
	}
	return ""
}

func (t *tally) reportObjects(findings *finding.List) {
	for _, l := range t.listed {
		object := prism.MatchedObject{Resource: l.View.Spec.Resource, State: l.View.Status.State, Held: l.held, Message: worstFinding(l.Result)}
		if holder := l.View.Status.Policy; l.lost {
			object.LostTo = &prism.PolicyReference{Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name}
		}
		t.status.Objects = append(t.status.Objects, object)
	}
	if t.failed != nil {
		findings.Add(finding.ObjectsFailing, "%d of %d objects fail, first %s. %s", t.status.Failed, t.status.Held, t.failed.Key, worstFinding(t.failed))
	}
	if t.skipped != nil {
		findings.Add(finding.Skipped, "%d of the selected objects are left out. %s", t.skips, worstFinding(t.skipped))
	}
}

func (e *Engine) reportSelectors(r *state.Reader, t *tally, findings *finding.List) {
	p := t.policy
	for i := range p.Selectors {
		s := &p.Selectors[i]
		if s.Wildcard && !s.TooBroad && p.Override != nil && e.Mode != prism.ModeFull {
			findings.Add(finding.WildcardOverrideIgnored, "resourceSelectors[%d] is a wildcard, and such overrides apply only with --reconcile=full. Name the apiVersion and kind.", i)
		}
		if t.used[i] {
			continue
		}
		reason, code, message := e.whyUnmatched(r, p, s, t.nearest[i])
		t.status.UnmatchedSelectors = append(t.status.UnmatchedSelectors, prism.UnmatchedSelector{Index: int32(i), Reason: code, Message: message})
		findings.Add(reason, "resourceSelectors[%d] of %s selects nothing: %s.", i, p.Key, message)
	}
}

func (e *Engine) whyUnmatched(r *state.Reader, p *state.Policy, s *state.Selector, nearMiss string) (reason finding.Reason, code, message string) {
	switch {
	case s.Err != nil:
		return finding.SelectorInvalid, "Invalid", fmt.Sprintf("its labelSelector is malformed (%v); correct it", s.Err)
	case s.TooBroad:
		return finding.WildcardTooBroad, "TooBroad", "a wildcard in a cluster-wide policy needs a name, a namespace, or a label selector with matchLabels, In or Exists"
	}
	reason = finding.SelectorMatchesNothing
	if !s.Wildcard {
		wanted := schema.FromAPIVersionAndKind(s.APIVersion, s.Kind)
		kind, served := r.Kind(wanted.GroupKind())
		switch skipped := e.Scope.SkipsAPI(wanted); {
		case skipped != "":
			return reason, "Skipped", skipped
		case !r.Known(wanted.GroupKind()):
			return finding.KindUnknown, "Unknown", fmt.Sprintf("Prism has no complete list of %s; check that its API is available", wanted.GroupKind())
		case served && !kind.Namespaced && p.Namespace != "":
			return reason, "NearMiss", fmt.Sprintf("%s is cluster-scoped, so only a Cluster%s can select it", s.Kind, p.Kind)
		case served && kind.Version != wanted.Version:
			return finding.SelectorVersionOutdated, "VersionNotPreferred",
				fmt.Sprintf("it names %s, but Karmada watches only the preferred version %s; change its apiVersion", s.APIVersion, wanted.GroupKind().WithVersion(kind.Version).GroupVersion())
		case !served && nearMiss == "":
			return reason, "KindNotServed", fmt.Sprintf("the control plane does not serve %s in %s; check the spelling, or install its CRD", s.Kind, s.APIVersion)
		}
	}
	if nearMiss != "" {
		return reason, "NearMiss", nearMiss
	}
	return reason, "NoSuchObject", "there is no " + describeSelector(s) + "; create it, or correct the selector"
}

func describeSelector(s *state.Selector) string {
	text := s.Kind
	if state.IsAny(s.Kind) {
		text = "object open to wildcards"
	}
	if s.Name != "" {
		text += " named " + s.Name
	} else if len(s.Requirements) > 0 {
		text += " with labels " + metav1.FormatLabelSelector(s.LabelSelector)
	}
	if s.Namespace != "" {
		text += " in namespace " + s.Namespace
	}
	return text
}

// awaitsKind reports whether a kind that the policy may select is still loading.
func (e *Engine) awaitsKind(r *state.Reader, p *state.Policy) bool {
	return slices.ContainsFunc(p.Selectors, func(s state.Selector) bool {
		if !s.Wildcard {
			kind := schema.FromAPIVersionAndKind(s.APIVersion, s.Kind)
			return e.Scope.SkipsAPI(kind) == "" && !r.Known(kind.GroupKind())
		}
		return slices.ContainsFunc(r.Kinds(), func(kind state.Kind) bool {
			return !kind.Synced && match.Covers(&s, kind) && e.Scope.SkipsAPI(kind.WithVersion(kind.Version)) == ""
		})
	})
}

func (t *tally) conditions(unknown bool) []metav1.Condition {
	idle := t.status.Matched == 0 || t.policy.Propagation != nil && t.status.Held == 0
	build := func(conditionType, reason string, lagging int) metav1.Condition {
		c := condition(&t.policy.Meta, conditionType, metav1.ConditionFalse, "ObjectsBehind")
		switch {
		case lagging > 0:
			c.Message = fmt.Sprintf("%d objects are not there yet", lagging)
		case unknown:
			c.Status, c.Reason = metav1.ConditionUnknown, finding.KindUnknown.Code
		case idle:
			c.Reason = "NothingHeld"
		default:
			c.Status, c.Reason = metav1.ConditionTrue, reason
		}
		return c
	}
	return []metav1.Condition{build(prism.ConditionRendered, "WorksMatch", t.unrendered), build(prism.ConditionApplied, "MembersApplied", t.notApplied)}
}
