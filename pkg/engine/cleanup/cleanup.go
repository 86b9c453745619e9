// Package cleanup is the stage that removes what Karmada leaves behind: the
// bindings of objects that no policy selects, and Works that have no binding.
package cleanup

import (
	"cmp"
	"fmt"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Input is what the stage takes.
type Input struct {
	Subject  store.Subject
	Choice   *match.Choice
	Decision *bind.Decision
	// Unknown is set if an earlier stage lacks an answer. Nothing is removed on such grounds.
	Unknown bool
}

// Cleanup is what is left behind, and the next step in removing it.
type Cleanup struct {
	Writes []plan.Write
	// OnUnmatch is the choice of the policy that let go, if it made one.
	OnUnmatch *prism.Setting
	// Orphaned is set if a binding's template is gone, or a Work's binding.
	Orphaned bool
	Findings finding.List
}

// Plan returns the cleanup that is due.
func Plan(r *store.Reader, in Input) Cleanup {
	if !in.Subject.Listed {
		return Cleanup{}
	}
	c := onUnmatch(r, in)
	c.addOrphans(r, in)
	return c
}

// onUnmatch carries out the choice of the policy that let go, one step a round.
func onUnmatch(r *store.Reader, in Input) Cleanup {
	b := in.Decision.Current
	if in.Decision.Outcome != bind.LeftOver || in.Choice.StaleClaim || in.Unknown ||
		b.Record() == nil || !b.Annotations.Has(prism.OnUnmatchAnnotation) {
		return Cleanup{}
	}
	record, consent := b.Record(), consentOf(r, in.Subject, b)
	policy := model.PolicyKey(record.Policy)
	c := Cleanup{OnUnmatch: &prism.Setting{Value: consent.choice, Source: prism.SourceBinding, From: record.Policy.String()}}

	action, effect := consent.choice, "stops managing the object and leaves it in the members"
	if action == prism.OnUnmatchDelete {
		if why := whyPreserved(in.Subject, b); why != "" {
			action, effect = prism.OnUnmatchPreserve, effect+", as "+why
		} else {
			effect = "removes the object from the policy's clusters"
		}
	}
	if action == prism.OnUnmatchDelete && consent.unconfirmed {
		c.Findings = finding.List{finding.CleanupUnconfirmed.On(policy).With(in.Subject.Template).Says(
			"{object} was deleted while Prism was not watching, so its on-unmatch: Delete may have been withdrawn, "+
				"and nothing is deleted. To finish the job, run: %s", confirmingCommand(b))}
		return c
	}
	if action != prism.OnUnmatchKeep {
		c.Findings = finding.List{finding.CleanupPending.On(policy).With(in.Subject.Template).Says(
			"{object} has on-unmatch: %s, so after the grace period, Prism's assist mode %s. A new match calls it off.",
			consent.choice, effect)}
	}

	if recorded := consent.recordedOn(b); !bind.SameMetadata(b, recorded) {
		w := plan.ByAssist(plan.RecordPolicy, prism.JobCleanup, "note that the last choice of %s is %s", policy, consent.choice)
		c.Writes = append(c.Writes, w.Changing(b, recorded))
		return c
	}
	if action == prism.OnUnmatchKeep {
		return c
	}
	w := plan.ByAssist(plan.StartCleanup, prism.JobCleanup, "%s no longer selects it and says %s", policy, consent.choice).Guarded()
	w.Evidence = []model.Key{in.Subject.Key, policy}
	if b.Annotations.Get(prism.CleanupAnnotation) != action {
		c.Writes = append(c.Writes, w.Changing(b, started(b, action)))
	} else {
		c.Writes = finish(r, in.Decision, w, action)
	}
	return c
}

// whyPreserved says why Delete means Preserve for an object, if it does.
func whyPreserved(subject store.Subject, b *model.Binding) string {
	why := guard.Protection(subject.Template, nil)
	for _, work := range subject.WorksOf(b) {
		why = cmp.Or(why, guard.Protection(nil, work))
	}
	if why == "" && b.Preserves() {
		return "its binding has preserveResourcesOnDeletion"
	}
	return why
}

func confirmingCommand(b *model.Binding) string {
	target := strings.ToLower(b.Kind) + " " + b.Name
	if b.Namespace != "" {
		target += " -n " + b.Namespace
	}
	return fmt.Sprintf("kubectl annotate %s %s=true", target, prism.PolicyDeletedAnnotation)
}

func started(b *model.Binding, action string) *model.Binding {
	next := bind.Editable(b)
	next.Annotations = next.Annotations.With(prism.CleanupAnnotation, action)
	if action == prism.OnUnmatchPreserve {
		next.Spec.PreserveResourcesOnDeletion = new(true)
	}
	return next
}

// finish lets go of the binding, once every Work that must survive says so.
func finish(r *store.Reader, d *bind.Decision, w plan.Write, action string) []plan.Write {
	b := d.Current
	// The grace period was served before the cleanup started. The brake still holds.
	w.Wait = plan.Now
	for _, c := range guard.Copies(r, b) {
		if action != prism.OnUnmatchPreserve && c.Protection == "" {
			continue
		}
		if !c.Work.Preserve {
			return nil
		}
		// A rendering that Karmada has queued may lower the flag, or cause the conflict on which the Work would linger.
		w.Evidence, w.Wait = append(w.Evidence, c.Work.Key), plan.Settle
		left := plan.LeftBehind{Resource: c.Binding.SubjectMeta().Reference(), Clusters: []string{c.Work.Cluster}}
		w.Leaves = append(w.Leaves, left)
	}
	if len(b.Spec.RequiredBy) == 0 && len(d.Parents) == 0 {
		w.Type = plan.DeleteBinding
		return []plan.Write{w.Changing(b, nil)}
	}
	if d.Changing {
		return nil
	}
	next := bind.Editable(b)
	bind.Demote(next)
	depend.Inherit(next, d.Parents)
	bind.ClearRecord(next)
	next.SetClaim(nil)
	next.Labels = next.Labels.Without(workv1alpha2.BindingManagedByLabel)
	w.Type = plan.DemoteBinding
	return []plan.Write{w.Changing(b, next)}
}
