package depend

import (
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/events"
	corev1 "k8s.io/api/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Input is what both of the stage's steps take.
type Input struct {
	Version karmada.Version
	Gates   karmada.Gates
	Mode    plan.Mode
	Subject store.Subject
	Choice  *match.Choice
	// Preserved are the copies that must stay in their members when their Works go.
	Preserved guard.Preserved
}

// Attach returns the decision with a binding that follows the object's parents,
// and Karmada's Event if those disagree.
func Attach(r *store.Reader, in Input, d bind.Decision) (bind.Decision, []plan.Event) {
	attached := len(d.Parents) > 0 || d.Desired != nil && len(d.Desired.Spec.RequiredBy) > 0
	if !d.Usable || !attached || !in.Gates.Enabled(karmada.PropagateDeps) {
		return d, nil
	}
	w, next := plan.ByKarmada(plan.UpdateBinding, "follow the objects that depend on it"), d.Editable()
	var vanished []model.Key
	for _, key := range formerParents(next, d.Parents) {
		switch parent := r.Binding(key); {
		case parent == nil:
			vanished = append(vanished, key)
		case !awaitsPreservation(in, d.Current, parent):
			Detach(next, key)
			w.Evidence = append(w.Evidence, key)
		}
	}
	attach(next, d.Parents)
	if next.Spec.Placement == nil && len(next.Spec.RequiredBy) == len(d.Parents) {
		Inherit(next, d.Parents)
		// An older Karmada creates the binding without the field, which means the same as false.
		unset := d.Current != nil && d.Current.Spec.PreserveResourcesOnDeletion == nil
		if unset && !next.Preserves() && in.Version.Behavior().AttachesWithoutPreserve {
			next.Spec.PreserveResourcesOnDeletion = nil
		}
	}
	if len(d.Parents) > 0 && d.Edited {
		next.Spec.Resource.ResourceVersion = d.Template.ResourceVersion
		if bind.Outlived(next, d.Template) {
			next.Spec.Resource.UID, next.Spec.Resource.APIVersion = d.Template.UID, d.Template.APIVersion
		}
	}
	d.Draft = d.Edit(w, next)
	d.Draft = forgetVanished(in, d.Draft, vanished)

	if in.Choice.Holder() != nil {
		return d, nil
	}
	findings, notices := disagreements(d)
	d.Findings = slices.Concat(d.Findings, findings)
	if d.Outcome == bind.LeftOver && !in.Choice.StaleClaim && len(d.Parents) > 0 {
		d = inheritDespitePlacement(in.Mode, d)
	}
	return d, notices
}

func formerParents(b *model.Binding, parents []*model.Binding) []model.Key {
	current := make(map[model.Key]bool, len(parents))
	for _, parent := range parents {
		current[parent.Key] = true
	}
	var former []model.Key
	for _, entry := range b.Spec.RequiredBy {
		if key := model.ParentKey(entry); !current[key] {
			former = append(former, key)
		}
	}
	return former
}

// awaitsPreservation reports whether leaving a deleted parent now would delete a
// copy that must stay, because its Work does not say so yet.
func awaitsPreservation(in Input, b, parent *model.Binding) bool {
	if !in.Mode.Full() || !parent.Terminating {
		return false
	}
	return slices.ContainsFunc(in.Subject.WorksOf(b), func(work *model.Work) bool {
		return !work.Preserve && !work.Terminating && in.Preserved.Has(b, work.Cluster)
	})
}

// forgetVanished lets go of parents that went without their finalizer running.
// Karmada never notices those, so this is a removal of Prism's own.
func forgetVanished(in Input, d bind.Draft, vanished []model.Key) bind.Draft {
	if len(vanished) == 0 || !in.Mode.Full() || d.Changing {
		return d
	}
	protected := func(work *model.Work) bool { return guard.Protection(d.Template, work) != "" }
	if slices.ContainsFunc(in.Subject.WorksOf(d.Current), protected) {
		return d
	}
	next := bind.Editable(d.Current)
	for _, key := range vanished {
		Detach(next, key)
	}
	w := plan.ByFull(plan.DetachBinding, "%s, which took it along, is gone", vanished[0]).Guarded()
	w.Evidence = vanished
	return d.Add(w.Changing(d.Current, next))
}

func disagreements(d bind.Decision) (finding.List, []plan.Event) {
	var findings finding.List
	// These are in the words that tools expect of Karmada's Event.
	var conflicts []string
	check := func(asks func(*model.Binding) bool, field, setting, conflict string) {
		yes := slices.IndexFunc(d.Parents, asks)
		no := slices.IndexFunc(d.Parents, func(b *model.Binding) bool { return !asks(b) })
		if yes < 0 || no < 0 {
			return
		}
		conflicts = append(conflicts, conflict)
		facts := finding.ParentsDisagree.On(d.Key).At("spec.%s", field)
		findings = append(findings, facts.With(d.Parents[yes].SubjectMeta()).With(d.Parents[no].SubjectMeta()).Says(
			"{related} asks for {field}%s and {related2} does not; the first wins for %s. "+
				"Align their policies, or give it one of its own.", setting, d.Template.Key))
	}
	check((*model.Binding).Overwrites, "conflictResolution", ": Overwrite", "ConflictResolution conflicted (Overwrite vs Abort)")
	check((*model.Binding).Preserves, "preserveResourcesOnDeletion", "", "PreserveResourcesOnDeletion conflicted (true vs false)")
	if len(conflicts) == 0 || d.Current == nil {
		return findings, nil
	}
	return findings, []plan.Event{{
		On: &d.Current.Meta, Type: corev1.EventTypeWarning, Reason: events.EventReasonDependencyPolicyConflict,
		Message: "Dependency policy conflict detected: " + strings.Join(conflicts, "; ") + ".",
	}}
}

// inheritDespitePlacement passes on what the distributor withholds from a binding
// with a placement, even one that a deleted policy left behind.
func inheritDespitePlacement(mode plan.Mode, d bind.Decision) bind.Decision {
	next := d.Editable()
	Inherit(next, d.Parents)
	if d.Desired.Preserves() || !next.Preserves() {
		next.Spec.PreserveResourcesOnDeletion = d.Desired.Spec.PreserveResourcesOnDeletion
	}
	fields := strings.Join(bind.ChangedFields(d.Desired, next), " and ")
	if fields == "" {
		return d
	}
	w := plan.ByAssist(plan.InheritSettings, prism.JobSettings, "take %s from the objects that depend on it", fields)
	w.Wait = plan.Settle
	if mode.Allows(&w, d.Template.Key) {
		d.Draft = d.Edit(w, next)
	} else {
		// Nobody makes this write, so the view must go on showing the old values.
		d.Draft = d.Add(w.Changing(d.Desired, next))
	}
	return d.Reporting(finding.SettingsNotInherited.On(d.Template).Says(
		"{object} keeps the %s of a policy that let go, instead of its parents'. Prism's assist mode passes them on.", fields))
}
