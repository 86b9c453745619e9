package works

import (
	"slices"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/events"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/names"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// writes returns what is due for a copy. A Work gets one write at a time, so
// none is added to one that is already planned.
func (x comparer) writes(c Copy, prompted bool, planned []plan.Write) []plan.Write {
	if c.State != prism.WorkMissing && c.State != prism.WorkDrifted {
		return nil
	}
	next := x.desiredWork(c)
	w := plan.ByAssist(plan.CreateWork, prism.JobWorks, "the Work is missing").Changing(nil, next)
	if c.Work != nil {
		w.Type, w.Old, w.Message = plan.UpdateWork, c.Work, "the Work differs at "+words.Some(c.ShownPaths)
	}
	if x.Mode.Full() {
		w.By, w.Events = plan.KarmadaOrAssist, x.routineEvents(c)
	} else {
		w.Wait, w.Brake, w.Evidence = plan.Settle, plan.Rewrite, x.inputsOf(c)
	}
	written := c.Work != nil && slices.ContainsFunc(planned, func(w plan.Write) bool { return w.Old == model.Object(c.Work) })
	lowersPreserve := c.Work != nil && c.Work.Preserve && !next.Preserve

	switch {
	case x.Decision.Frozen && !prompted:
		w.By, w.Job = plan.Nobody, ""
		if x.Mode.Full() && !written {
			return append(followSwitches(c.Work, next), w)
		}
	case written:
		return nil
	// A Namespace shares its Work with Karmada's namespace controller.
	case x.Decision.Frozen, x.Decision.Outcome == bind.LeftOver, x.Subject.Key.IsNamespace(), lowersPreserve && len(c.Paths) == 1:
		w.By, w.Job = plan.Karmada, ""
	case lowersPreserve && x.Mode.Name == prism.ModeAssist:
		next.Preserve = true
	}
	return []plan.Write{w}
}

// followSwitches lets a frozen Work follow its binding's switches, and nothing else.
func followSwitches(work, next *model.Work) []plan.Write {
	if work.Suspended == next.Suspended && work.Preserve == next.Preserve {
		return nil
	}
	switched := *work
	switched.Suspended, switched.Preserve = next.Suspended, next.Preserve
	return []plan.Write{plan.ByKarmada(plan.UpdateWork, "follow the binding's suspension and preservation").Changing(work, &switched)}
}

func (x comparer) routineEvents(c Copy) []plan.Event {
	template, synced := &x.Subject.Template.Meta, "Wrote the Work for "+c.Cluster
	all := []plan.Event{
		plan.NormalEvent(template, events.EventReasonSyncWorkSucceed, synced),
		plan.NormalEvent(&x.Decision.Current.Meta, events.EventReasonSyncWorkSucceed, synced),
	}
	for _, step := range c.Variant.Steps {
		all = append(all, plan.NormalEvent(template, events.EventReasonApplyOverridePolicySucceed,
			"Applied "+step.Policy.String()+" for "+c.Cluster))
	}
	return all
}

// inputsOf lists what a Work is rendered from. If the store lags on one of them,
// it is the Work that is right.
func (x comparer) inputsOf(c Copy) []model.Key {
	inputs := []model.Key{x.Subject.Key, x.binding.Key, model.ClusterKey(c.Cluster)}
	for _, step := range c.Variant.Steps {
		inputs = append(inputs, step.Policy.Key)
	}
	inputs = append(inputs, c.RecordedOverrides(x.Subject.Key, x.Choice)...)
	slices.SortFunc(inputs, model.Key.Compare)
	return slices.Compact(inputs)
}

// RecordedOverrides returns the overrides that the copy's Work was rendered with.
// If its record cannot be read, that may be any override that selects the object.
func (c Copy) RecordedOverrides(subject model.Key, choice *match.Choice) []model.Key {
	if c.Work == nil {
		return nil
	}
	var keys []model.Key
	recorded, complete := karmada.AppliedOverrides(c.Work.Annotations, subject.Namespace)
	for _, policy := range recorded {
		keys = append(keys, model.PolicyKey(policy))
	}
	if !complete {
		for _, fit := range choice.Overrides {
			keys = append(keys, fit.Policy.Key)
		}
	}
	return keys
}

func (x comparer) desiredWork(c Copy) *model.Work {
	key := model.WorkKey(names.GenerateExecutionSpaceName(c.Cluster), c.Variant.WorkName)
	work := model.Work{Meta: model.Meta{Key: key, APIVersion: workv1alpha1.GroupVersion.String()}, Cluster: c.Cluster}
	if c.Work != nil {
		work = *c.Work
	}
	id := c.Identity(x.binding)
	work.Labels = work.Labels.WithAll(
		entries.Entry{Key: karmada.BindingIDLabel(x.binding.Namespace), Value: id.BindingID},
		entries.Entry{Key: workv1alpha2.WorkPermanentIDLabel, Value: id.WorkID})
	if x.Mode.Full() {
		// Karmada leaves these behind. Alone, Prism keeps them true.
		work.Annotations = work.Annotations.Without(karmada.OverrideAnnotations...)
	}
	work.Annotations = work.Annotations.Merged(c.Variant.Annotations)
	// A fleet-wide change plans every Work at once, so equal annotations share their memory.
	model.ShareIfEqual(&work.Annotations, c.Variant.Annotations)
	bind.AddFinalizer(&work.Meta, util.ExecutionControllerFinalizer)
	work.Identity, work.IdentityVersion = c.Variant.Subject, x.Subject.Template.APIVersion
	work.Manifest, work.Extra = c.Variant.Manifest(id), 0
	work.Suspended, work.Preserve = x.binding.Suspends(c.Cluster), x.preserves(c.Cluster)
	return &work
}
