package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/state"
)

// onUnmatch reads the choice in annotations. Anything else than a choice is Keep.
func onUnmatch(annotations map[string]string) (choice string, valid bool) {
	value, set := annotations[prism.OnUnmatchAnnotation]
	for _, choice := range []string{prism.OnUnmatchKeep, prism.OnUnmatchDelete, prism.OnUnmatchPreserve} {
		if strings.EqualFold(value, choice) {
			return choice, true
		}
	}
	return prism.OnUnmatchKeep, !set
}

func reportOnUnmatch(findings *finding.List, p *state.Policy) {
	if _, valid := onUnmatch(p.Annotations); !valid {
		findings.Add(finding.OnUnmatchInvalid, "%s has %s: %q, which counts as Keep. Write Keep, Delete or Preserve.",
			p.Key, prism.OnUnmatchAnnotation, p.Annotations[prism.OnUnmatchAnnotation])
	}
}

// protected reports whether deleting an object from a member would take data or
// other objects with it.
func protected(key state.Key) bool {
	switch key.GroupKind().String() {
	case "Namespace", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition.apiextensions.k8s.io":
		return true
	}
	return false
}

func clearRecord(b *state.Binding) {
	for _, key := range []string{prism.OnUnmatchAnnotation, prism.PolicyAnnotation, prism.PolicyIDAnnotation, prism.PolicyDeletedAnnotation, prism.CleanupAnnotation} {
		delete(b.Annotations, key)
	}
}

// setRecord notes the holder and its choice on the binding, where they outlive
// the policy. It also calls off a cleanup.
func (e *evaluation) setRecord(b *state.Binding) {
	p := e.holder.Policy
	clearRecord(b)
	choice, _ := onUnmatch(p.Annotations)
	if choice != prism.OnUnmatchKeep {
		b.Annotations[prism.OnUnmatchAnnotation] = choice
	}
	if choice != prism.OnUnmatchKeep || e.holder.ByWildcard() {
		b.Annotations[prism.PolicyAnnotation], b.Annotations[prism.PolicyIDAnnotation] = p.Ref().String(), p.ID()
	}
}

// record keeps Prism's own marks on a held binding true.
func (e *evaluation) record() {
	if e.holder == nil || e.Desired == nil {
		return
	}
	p := e.holder.Policy
	if choice, _ := onUnmatch(p.Annotations); choice == prism.OnUnmatchKeep && match.RecordOn(e.Desired) == nil && !match.ManagedByPrism(e.Desired) {
		return
	}
	w, next := assist(ActionRecordPolicy, prism.JobCleanup, "note that %s holds it, and what happens on an unmatch", p.Key), e.editable()
	e.setRecord(next)
	// Until Karmada's claim is on the binding, the label is what keeps it scheduled.
	if b := e.Binding; match.ManagedByPrism(b) && !e.holder.ByWildcard() && match.ClaimOn(b.Labels, b.Annotations).Of(p) {
		w.Job = prism.JobWildcards
		delete(next.Labels, workv1alpha2.BindingManagedByLabel)
	}
	e.changeBinding(w, next)
}

// lastClaim returns the claim in the manifests, which Karmada does not rewrite
// when a policy lets go.
func (e *evaluation) lastClaim() *match.Claim {
	for _, work := range e.works {
		var manifest struct {
			Metadata struct{ Labels, Annotations map[string]string }
		}
		if work.BindingID() == e.Binding.ID() && json.Unmarshal(work.Manifest.JSON(), &manifest) == nil {
			return match.ClaimOn(manifest.Metadata.Labels, manifest.Metadata.Annotations)
		}
	}
	return nil
}

// consent is what the policy that let go of an object wanted for it.
type consent struct {
	choice string
	// deleted is set if the policy was seen to go, and unconfirmed if it went unseen.
	deleted, unconfirmed bool
}

func (e *evaluation) consentOf(record *match.Claim) consent {
	// Another policy held the object since the record was made.
	if last := e.lastClaim(); last != nil && last.ID != record.ID {
		return consent{choice: prism.OnUnmatchKeep}
	}
	if p := e.r.Policy(state.PolicyKey(record.Policy)); record.Of(p) {
		// A selector that is refused says nothing about what it should select.
		if slices.ContainsFunc(p.Selectors, func(s state.Selector) bool { return s.Err != nil || s.TooBroad }) {
			return consent{choice: prism.OnUnmatchKeep}
		}
		choice, _ := onUnmatch(p.Annotations)
		return consent{choice: choice, deleted: p.Terminating}
	}
	if last, seen := e.r.Retired(record.ID); seen {
		choice, _ := onUnmatch(last)
		return consent{choice: choice, deleted: true}
	}
	choice, _ := onUnmatch(e.Binding.Annotations)
	deleted := e.Binding.Annotations[prism.PolicyDeletedAnnotation] != ""
	return consent{choice: choice, deleted: deleted, unconfirmed: !deleted}
}

// cleanUp carries out the choice of the policy that let go, one step a round.
func (e *evaluation) cleanUp() {
	record := match.RecordOn(e.Binding)
	if !e.leftOver() || e.choice.StaleClaim || record == nil || e.status.State == prism.StateUnknown {
		return
	}
	if _, optedIn := e.Binding.Annotations[prism.OnUnmatchAnnotation]; !optedIn {
		return
	}
	policy, c := state.PolicyKey(record.Policy), e.consentOf(record)
	e.status.OnUnmatch = &prism.Setting{Value: c.choice, Source: prism.SourceBinding, From: record.Policy.String()}
	plan := c.choice
	if plan == prism.OnUnmatchDelete && (protected(e.Key) || bind.Preserves(e.Binding)) {
		plan = prism.OnUnmatchPreserve
	}
	if plan == prism.OnUnmatchDelete && c.unconfirmed {
		e.findings.Add(finding.CleanupUnconfirmed, "%s was deleted while Prism was not watching, so its on-unmatch: Delete may have been withdrawn, and nothing is deleted. "+
			"To finish the job, run: %s", policy, e.finishingCommand())
		return
	}
	if plan != prism.OnUnmatchKeep {
		e.findings.Add(finding.CleanupPending, "%s has on-unmatch: %s, so after the grace period, Prism's assist mode %s. A new match calls it off.", policy, c.choice, map[string]string{
			prism.OnUnmatchDelete: "removes the object from the policy's clusters", prism.OnUnmatchPreserve: "stops managing the object and leaves it in the members",
		}[plan])
	}
	if e.recordConsent(c, plan, policy) || plan == prism.OnUnmatchKeep {
		return
	}
	w := assist(ActionStartCleanup, prism.JobCleanup, "%s no longer selects it and says %s", policy, c.choice)
	w.Repair, w.Evidence, w.Old = true, []state.Key{e.Key, policy}, e.Binding
	if next := bind.Editable(e.Binding); next.Annotations[prism.CleanupAnnotation] != plan {
		next.Annotations[prism.CleanupAnnotation] = plan
		if plan == prism.OnUnmatchPreserve {
			next.Spec.PreserveResourcesOnDeletion = ptr.To(true)
		}
		w.New, w.Wait = next, Grace
		e.Writes = append(e.Writes, w)
		return
	}
	e.finishCleanup(w, plan)
}

func (e *evaluation) finishingCommand() string {
	target := strings.ToLower(e.bindingKey.Kind) + " " + e.bindingKey.Name
	if e.bindingKey.Namespace != "" {
		target += " -n " + e.bindingKey.Namespace
	}
	return fmt.Sprintf("kubectl annotate %s %s=true", target, prism.PolicyDeletedAnnotation)
}

// recordConsent keeps the policy's last word on the binding, where it survives a
// restart of Prism. It reports whether that needs a write.
func (e *evaluation) recordConsent(c consent, plan string, policy state.Key) bool {
	next := bind.Editable(e.Binding)
	next.Annotations[prism.OnUnmatchAnnotation] = c.choice
	if c.deleted && next.Annotations[prism.PolicyDeletedAnnotation] == "" {
		next.Annotations[prism.PolicyDeletedAnnotation] = "true"
	}
	if plan == prism.OnUnmatchKeep {
		delete(next.Annotations, prism.CleanupAnnotation)
	}
	if bind.SameMetadata(e.Binding, next) {
		return false
	}
	w := assist(ActionRecordPolicy, prism.JobCleanup, "note that the last choice of %s is %s", policy, c.choice)
	w.Old, w.New = e.Binding, next
	e.Writes = append(e.Writes, w)
	return true
}

// finishCleanup lets go of the binding once every Work that must survive says so.
func (e *evaluation) finishCleanup(w Write, plan string) {
	for _, b := range append(e.r.BindingsRequiredBy(e.bindingKey), e.Binding) {
		if plan != prism.OnUnmatchPreserve && !protected(b.Subject()) {
			continue
		}
		for _, work := range e.r.WorksOf(b.Subject()) {
			if work.BindingID() != b.ID() || work.Terminating || b != e.Binding && !e.Binding.Spec.TargetContains(work.Cluster) {
				continue
			}
			if !work.Preserve {
				return
			}
			// A rendering that Karmada has queued may lower the flag, or cause the conflict on which the Work would linger.
			w.Evidence, w.Wait = append(w.Evidence, work.Key), e.settle()
		}
	}
	if w.Type = ActionDeleteBinding; len(e.Binding.Spec.RequiredBy) > 0 || len(e.parents) > 0 {
		if e.unsettled {
			return
		}
		next := bind.Editable(e.Binding)
		bind.Demote(next)
		bind.Inherit(next, e.parents)
		clearRecord(next)
		match.SetClaim(next.Labels, next.Annotations, nil)
		delete(next.Labels, workv1alpha2.BindingManagedByLabel)
		w.Type, w.New = ActionDemoteBinding, next
	}
	e.Writes = append(e.Writes, w)
}

// cleanupPreserves reports whether a cleanup under way, of the binding or of a
// parent, must leave the object in a cluster.
func (e *evaluation) cleanupPreserves(b *state.Binding, cluster string) bool {
	if e.holder == nil && b.Annotations[prism.CleanupAnnotation] == prism.OnUnmatchPreserve {
		return true
	}
	for _, entry := range b.Spec.RequiredBy {
		parent := e.r.Binding(bind.ParentKey(entry))
		if parent == nil {
			continue
		}
		plan := cmp.Or(parent.Annotations[prism.CleanupAnnotation], prism.OnUnmatchKeep)
		if (plan == prism.OnUnmatchPreserve || plan == prism.OnUnmatchDelete && protected(e.Key)) && parent.Spec.TargetContains(cluster) {
			return true
		}
	}
	return false
}
