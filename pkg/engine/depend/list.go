package depend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/events"
	"github.com/karmada-io/karmada/pkg/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Listing is what a parent takes along.
type Listing struct {
	// Draft has the write that lists the dependencies on the binding.
	Draft        bind.Draft
	Dependencies []prism.Dependency
	// Unknown is set if the interpreter has not told them.
	Unknown  bool
	Findings finding.List
}

// List records a parent's dependencies on its binding. rendered says that every
// Work has the current template, which matters if the parent is frozen.
func List(r *store.Reader, in Input, d bind.Decision, answers interpret.Answers, rendered bool) Listing {
	l := Listing{Draft: d.Draft}
	b := d.ToRender()
	if b == nil || !in.Gates.Enabled(karmada.PropagateDeps) {
		return l
	}
	if !b.Distributes() {
		if d.Current != nil && !d.Current.Distributes() && MayRelease(r, d.Current) {
			next := d.Editable()
			bind.RemoveFinalizer(next, util.BindingDependenciesDistributorFinalizer)
			l.Draft = d.Edit(plan.ByKarmada(plan.UpdateBinding, "it takes no dependencies along any more"), next)
		}
		return l
	}
	dependencies := b.Dependencies
	// A frozen parent runs an older template, until something makes its Works be rendered again.
	runsTemplate := !d.Frozen || in.Mode.Full() && rendered
	switch {
	case runsTemplate && answers.DependenciesErr != nil:
		l.Unknown = true
		l.Findings = finding.List{interpret.Failure(d.Template, "dependencies", answers.DependenciesErr)}
	case runsTemplate && answers.HasDependencies:
		dependencies = answers.Dependencies
		l.Draft = record(in.Mode, d.Draft, dependencies)
	}
	for _, dependency := range dependencies {
		entries := resolve(r, d.Template, dependency)
		l.Dependencies = append(l.Dependencies, entries...)
		if entries[0].Missing && !doesWithout(r, d.Template, dependency) {
			l.Findings = append(l.Findings, missing(d.Template, entries[0]))
		}
	}
	return l
}

func record(mode plan.Mode, d bind.Draft, dependencies []configv1alpha1.DependentObjectReference) bind.Draft {
	// Karmada waits for a schedule. Prism can fill in a binding as it creates it.
	if len(d.Desired.Spec.Clusters) == 0 && !mode.Full() {
		return d
	}
	next := d.Editable()
	listDependencies(next, dependencies)
	if bind.SameMetadata(d.Desired, next) {
		return d
	}
	w := plan.ByKarmada(plan.UpdateBinding, "list its dependencies")
	if len(dependencies) > 0 {
		w.Message += ", which then follow it: " + describe(dependencies)
	}
	w.Events = []plan.Event{
		plan.NormalEvent(&d.Template.Meta, events.EventReasonGetDependenciesSucceed,
			fmt.Sprintf("Found %d dependencies", len(dependencies))),
		plan.NormalEvent(&next.Meta, events.EventReasonSyncScheduleResultToDependenciesSucceed,
			"Its dependencies follow its schedule"),
	}
	return d.Edit(w, next)
}

func describe(dependencies []configv1alpha1.DependentObjectReference) string {
	described := make([]string, len(dependencies))
	for i, d := range dependencies {
		described[i] = d.Kind + " " + cmp.Or(d.Name, "with labels "+metav1.FormatLabelSelector(d.LabelSelector))
	}
	return strings.Join(described, ", ")
}

// MayRelease reports whether a binding has the distributor's finalizer, and no
// dependency lists it any more.
func MayRelease(r *store.Reader, b *model.Binding) bool {
	return slices.Contains(b.Finalizers, util.BindingDependenciesDistributorFinalizer) &&
		!slices.ContainsFunc(r.BindingsRequiredBy(b.Key), func(child *model.Binding) bool { return !child.Terminating })
}

// resolve returns the objects that a dependency stands for, or else one entry that says what was asked for.
func resolve(r *store.Reader, parent *model.Template, d configv1alpha1.DependentObjectReference) []prism.Dependency {
	entry := Asked(d)
	key := model.KeyFor(entry.Resource)
	// A view must not tell what exists outside its namespace.
	if d.Namespace != parent.Namespace || d.Name != "" && r.Template(key) != nil {
		return []prism.Dependency{entry}
	}
	var found []prism.Dependency
	if d.Name == "" {
		for _, t := range r.Templates(key.GroupKind(), d.Namespace) {
			if model.Names(d, &t.Meta) {
				found = append(found, prism.Dependency{Resource: t.Reference(), Selector: entry.Selector})
			}
		}
	}
	if len(found) > 0 {
		return found
	}
	entry.Missing = r.Known(key.GroupKind())
	return []prism.Dependency{entry}
}

func missing(parent *model.Template, entry prism.Dependency) prism.Finding {
	const advice = ", which the control plane does not have. Create it there, unless every member has its own."
	wanted := entry.Resource
	absent := &model.Meta{Key: model.KeyFor(wanted), APIVersion: wanted.APIVersion}
	facts := finding.DependencyMissing.On(parent).With(absent)
	if wanted.Name == "" {
		return facts.Says("{object} needs a %s with labels %s"+advice, wanted.Kind, entry.Selector)
	}
	return facts.Says("{object} needs {related}" + advice)
}

// Asked returns a dependency reference as a view shows it, before any object is found for it.
func Asked(d configv1alpha1.DependentObjectReference) prism.Dependency {
	asked := prism.Dependency{
		Resource: prism.ObjectReference{APIVersion: d.APIVersion, Kind: d.Kind, Namespace: d.Namespace, Name: d.Name},
	}
	if d.Name == "" {
		asked.Selector = metav1.FormatLabelSelector(d.LabelSelector)
	}
	return asked
}
