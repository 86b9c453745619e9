package show

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// MaxListedObjects is how many objects a PolicyMatch or an EffectiveCluster lists.
const MaxListedObjects = 20

// tally adds up what the objects related to one policy say about it.
type tally struct {
	PolicyInput
	policy *model.Policy
	status prism.PolicyMatchStatus
	// listed are the first objects in the order of listing.
	listed []listing
	// used marks the selectors that select something, and nearest holds a near
	// miss of each.
	used    []bool
	nearest map[int]string
	// skipped and failed are the first objects so troubled.
	skipped, failed                    *Related
	unrendered, notApplied, notHealthy int
	// lacking counts the skipped objects that nobody has chosen to do without.
	lacking int
	worst   prism.Health
}

// PolicyInput is what a PolicyMatch is made from, besides the policy.
type PolicyInput struct {
	Skips karmada.Skips
	// Related are the objects that bear on the policy, in any order.
	Related []Related
	// FurtherLost counts the objects that Sample has left out of those.
	FurtherLost int32
	Advice      finding.List
	// IgnoresSkips is set if the policy silences the finding Skipped.
	IgnoresSkips bool
	// HasHealth is false where no member reports.
	HasHealth bool
}

type listing struct {
	*Related
	lost bool
}

// Related is an object's view, and one way in which it bears on a policy.
type Related struct {
	Key      *model.Key
	View     *prism.EffectiveBinding
	Relation *Relation
}

// PolicyMatch sums up the objects that bear on a policy.
func PolicyMatch(r *store.Reader, p *model.Policy, in PolicyInput) *prism.PolicyMatch {
	t, skips := tally{PolicyInput: in, policy: p, used: make([]bool, len(p.Selectors)), nearest: map[int]string{}}, in.Skips
	for i := range in.Related {
		t.count(&in.Related[i])
	}
	status := t.status
	status.Matched, status.Lost = status.Matched+in.FurtherLost, status.Lost+in.FurtherLost
	status.ObservedGeneration, status.Objects = p.Generation, t.objects()
	status.Conditions = t.conditions(awaitsKind(r, skips, p))
	findings := slices.Concat(t.findings(), in.Advice)
	for i := range p.Selectors {
		// A selector that excludes the claim does select objects, though never for long.
		if t.used[i] || match.ExcludesClaim(p, &p.Selectors[i]) || p.Namespace == "" && namesKarmadasCRD(&p.Selectors[i]) {
			continue
		}
		reason, code, message := whyUnmatched(r, skips, p, &p.Selectors[i], t.nearest[i])
		status.UnmatchedSelectors = append(status.UnmatchedSelectors, prism.UnmatchedSelector{Index: int32(i), Reason: code, Message: message})
		findings = append(findings, reason.On(p).At("spec.resourceSelectors[%d]", i).Says("{field} of {object} selects nothing: %s.", message))
	}
	status.Findings = findings.Sorted()
	return &prism.PolicyMatch{ObjectMeta: viewMeta(&p.Meta), Spec: prism.PolicyMatchSpec{Policy: p.Ref()}, Status: status}
}

func first(a, b *Related) *Related {
	if a == nil || b.Key.Compare(*a.Key) < 0 {
		return b
	}
	return a
}

func (t *tally) count(result *Related) {
	relation := result.Relation
	if relation.NearMiss != "" {
		if i := relation.Selectors[0]; t.nearest[i] == "" || relation.NearMiss < t.nearest[i] {
			t.nearest[i] = relation.NearMiss
		}
		return
	}
	status := &result.View.Status
	lost := relation.Lost(status)
	if relation.Selected {
		t.status.Matched++
		for _, i := range relation.Selectors {
			t.used[i] = true
		}
	}
	if lost {
		t.status.Lost++
	}
	if relation.Skipped(status) {
		t.countSkip(result)
	}
	applied := meta.IsStatusConditionTrue(status.Conditions, prism.ConditionApplied)
	if relation.Held {
		t.status.Held++
		t.countHealth(status.Health)
		if applied {
			t.status.Applied++
		}
		if relation.Failed(status) {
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
		t.awaitHealth(status)
	}
	entry := listing{result, lost}
	if len(t.listed) == MaxListedObjects && compareListings(entry, t.listed[MaxListedObjects-1]) > 0 {
		return
	}
	i, _ := slices.BinarySearchFunc(t.listed, entry, compareListings)
	t.listed = slices.Insert(t.listed, i, entry)
	t.listed = t.listed[:min(len(t.listed), MaxListedObjects)]
}

// compareListings puts failures first, then other troubles, then losses.
func compareListings(a, b listing) int {
	trouble := func(l listing) int {
		switch s := l.View.Status.State; {
		case l.lost:
			return 2
		case s == prism.StateFailed || s == prism.StateBlocked || l.View.Status.Health == prism.HealthUnhealthy:
			return 0
		case s != prism.StatePropagated || l.View.Status.Health.Rank() > prism.HealthUnchecked.Rank():
			return 1
		}
		return 3
	}
	return cmp.Or(cmp.Compare(trouble(a), trouble(b)), a.Key.Compare(*b.Key))
}

func worstFinding(r *Related) string {
	if findings := r.View.Status.Findings; len(findings) > 0 {
		return findings[0].Message
	}
	return ""
}

func (t *tally) objects() []prism.MatchedObject {
	var objects []prism.MatchedObject
	for _, l := range t.listed {
		object := prism.MatchedObject{
			Resource: l.View.Spec.Resource, State: l.View.Status.State, Health: l.View.Status.Health,
			Held: l.Relation.Held, Message: worstFinding(l.Related),
		}
		if holder := l.View.Status.Policy; l.lost {
			object.LostTo = &prism.PolicyReference{Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name}
		}
		objects = append(objects, object)
	}
	return objects
}

func (t *tally) findings() finding.List {
	var findings finding.List
	if t.failed != nil {
		findings = append(findings, finding.ObjectsFailing.On(t.policy).Says(
			"%d of %d objects fail, first %s. %s", t.status.Failed, t.status.Held, t.failed.Key, worstFinding(t.failed)))
	}
	if t.skipped != nil {
		findings = append(findings, finding.Skipped.On(t.policy).Says(
			"%d of the selected objects are left out. %s", t.status.Skipped, worstFinding(t.skipped)))
	}
	return findings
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
	applied := build(prism.ConditionApplied, "MembersApplied", t.notApplied)
	if t.lacking > 0 {
		applied.Status, applied.Reason = metav1.ConditionFalse, "ObjectsSkipped"
		applied.Message = fmt.Sprintf("Karmada leaves out %d of the selected objects", t.lacking)
	}
	rendered := build(prism.ConditionRendered, "WorksMatch", t.unrendered)
	if t.HasHealth {
		return []metav1.Condition{rendered, applied, t.healthy(applied)}
	}
	return []metav1.Condition{rendered, applied}
}
