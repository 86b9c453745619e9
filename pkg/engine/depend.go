package engine

import (
	"fmt"
	"slices"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/events"
	"github.com/karmada-io/karmada/pkg/features"
	"github.com/karmada-io/karmada/pkg/util"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/state"
)

func distributing() bool { return features.FeatureGate.Enabled(features.PropagateDeps) }

// findParents reads the parents from their bindings, where the distributor lists
// dependencies, so that no object's result depends on another's.
func (e *evaluation) findParents() {
	if !distributing() {
		return
	}
	e.parents = slices.DeleteFunc(e.r.BindingsNaming(&e.Template.Meta), func(parent *state.Binding) bool {
		// An unscheduled parent has nothing to pass on yet.
		return !bind.Distributes(parent) || len(parent.Spec.Clusters) == 0 && (e.Binding == nil || bind.EntryOf(e.Binding, parent.Key) < 0)
	})
	if e.Binding == nil && e.choice.Winner == nil && len(e.parents) > 0 {
		e.bindingKey = bind.Key(e.Key, e.parents[0].Namespace)
	}
	e.parents = slices.DeleteFunc(e.parents, func(parent *state.Binding) bool { return parent.Namespace != e.bindingKey.Namespace })
}

// attach makes the binding follow the object's parents.
func (e *evaluation) attach() {
	if !distributing() || len(e.parents) == 0 && (e.Desired == nil || len(e.Desired.Spec.RequiredBy) == 0) {
		return
	}
	w, next := stock(ActionUpdateBinding, "follow the objects that depend on it"), e.editable()
	current := make(map[state.Key]bool, len(e.parents))
	for _, parent := range e.parents {
		current[parent.Key] = true
		e.status.RequiredBy = append(e.status.RequiredBy, subjectReference(parent))
	}
	for _, entry := range next.Spec.RequiredBy {
		// Karmada never notices a parent that vanished without its finalizer running.
		if key := bind.ParentKey(entry); !current[key] && (e.r.Binding(key) != nil || e.full()) {
			bind.Detach(next, key)
			w.Evidence = append(w.Evidence, key)
		}
	}
	bind.Attach(next, e.parents)
	if next.Spec.Placement == nil && len(next.Spec.RequiredBy) == len(e.parents) {
		bind.Inherit(next, e.parents)
	}
	if e.holder == nil {
		if conflict := e.reportDisagreement(); conflict != "" && e.Binding != nil {
			event := normal(&e.Binding.Meta, events.EventReasonDependencyPolicyConflict, "Dependency policy conflict detected: "+conflict+".")
			event.Type = corev1.EventTypeWarning
			e.Notices = append(e.Notices, event)
		}
	}
	if len(e.parents) > 0 && e.edited() {
		e.noteEdit(next)
	}
	e.changeBinding(w, next)
	if e.leftOver() && !e.choice.StaleClaim && len(e.parents) > 0 {
		e.inheritDespitePlacement()
	}
}

func subjectReference(b *state.Binding) prism.ObjectReference {
	r := &b.Spec.Resource
	return prism.ObjectReference{APIVersion: r.APIVersion, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// reportDisagreement returns the conflicts in the words that tools expect of Karmada's Event.
func (e *evaluation) reportDisagreement() string {
	var conflicts []string
	check := func(asks func(*state.Binding) bool, setting, conflict string) {
		yes := slices.IndexFunc(e.parents, asks)
		no := slices.IndexFunc(e.parents, func(b *state.Binding) bool { return !asks(b) })
		if yes >= 0 && no >= 0 {
			conflicts = append(conflicts, conflict)
			e.findings.Add(finding.ParentsDisagree, "%s asks for %s and %s does not; the first wins for %s. Align their policies, or give it one of its own.",
				e.parents[yes].Subject(), setting, e.parents[no].Subject(), e.Key)
		}
	}
	check(bind.Overwrites, "conflictResolution: Overwrite", "ConflictResolution conflicted (Overwrite vs Abort)")
	check(bind.Preserves, "preserveResourcesOnDeletion", "PreserveResourcesOnDeletion conflicted (true vs false)")
	return strings.Join(conflicts, "; ")
}

// inheritDespitePlacement passes on what the distributor withholds from a binding
// with a placement, even one that a deleted policy left behind.
func (e *evaluation) inheritDespitePlacement() {
	next := e.editable()
	bind.Inherit(next, e.parents)
	if bind.Preserves(e.Desired) || !bind.Preserves(next) {
		next.Spec.PreserveResourcesOnDeletion = e.Desired.Spec.PreserveResourcesOnDeletion
	}
	if bind.SameSpec(e.Desired, next) {
		return
	}
	fields := strings.Join(changedFields(&e.Desired.Spec, &next.Spec), " and ")
	e.findings.Add(finding.SettingsNotInherited, "%s keeps the %s of a policy that let go, instead of its parents'. Prism's assist mode passes them on.", e.Key, fields)
	w := assist(ActionInherit, prism.JobSettings, "take %s from the objects that depend on it", fields)
	w.Wait = e.settle()
	if e.Mode == prism.ModeAssist || e.full() {
		e.changeBinding(w, next)
	} else {
		// Nobody makes this write, so the view must go on showing the old values.
		w.Old, w.New = e.Desired, next
		e.Writes = append(e.Writes, w)
	}
}

// distribute lists the dependencies of a parent on its binding.
func (e *evaluation) distribute() {
	if !distributing() {
		return
	}
	if !bind.Distributes(e.Desired) {
		if e.Binding != nil && !bind.Distributes(e.Binding) && e.mayReleaseDependencies(e.Binding) {
			next := e.editable()
			bind.RemoveFinalizer(next, util.BindingDependenciesDistributorFinalizer)
			e.changeBinding(stock(ActionUpdateBinding, "it takes no dependencies along any more"), next)
		}
		return
	}
	dependencies := e.Desired.Dependencies
	// A held parent's list follows its Works, once something has made them current.
	if !e.held || e.full() && len(e.Copies) > 0 && !slices.ContainsFunc(e.Copies, func(c Copy) bool { return c.Work == nil || len(c.paths) > 0 }) {
		if current, known := e.dependencies(); known {
			dependencies = current
			e.listDependencies(current)
		}
	}
	for _, dependency := range dependencies {
		e.reportDependency(dependency)
	}
}

func (e *evaluation) listDependencies(dependencies []configv1alpha1.DependentObjectReference) {
	// Karmada waits for a schedule. Prism can fill in a binding as it creates it.
	if len(e.Desired.Spec.Clusters) == 0 && !e.full() {
		return
	}
	w, next := stock(ActionUpdateBinding, "list its dependencies"), e.editable()
	bind.ListDependencies(next, dependencies)
	w.Events = []Event{
		normal(&e.Template.Meta, events.EventReasonGetDependenciesSucceed, fmt.Sprintf("Found %d dependencies", len(dependencies))),
		normal(&next.Meta, events.EventReasonSyncScheduleResultToDependenciesSucceed, "Its dependencies follow its schedule"),
	}
	e.changeBinding(w, next)
}

func (e *evaluation) mayReleaseDependencies(b *state.Binding) bool {
	return slices.Contains(b.Finalizers, util.BindingDependenciesDistributorFinalizer) &&
		!slices.ContainsFunc(e.r.BindingsRequiredBy(b.Key), func(child *state.Binding) bool { return !child.Terminating })
}

func (e *evaluation) reportDependency(d configv1alpha1.DependentObjectReference) {
	key := state.KeyOf(d.APIVersion, d.Kind, d.Namespace, d.Name)
	entry := prism.Dependency{Resource: prism.ObjectReference{APIVersion: d.APIVersion, Kind: d.Kind, Namespace: d.Namespace, Name: d.Name}}
	what, found := key.String(), false
	if d.Name == "" {
		entry.Selector = metav1.FormatLabelSelector(d.LabelSelector)
	}
	// A view must not tell what exists outside its namespace.
	if d.Namespace != e.Key.Namespace {
		e.status.Dependencies = append(e.status.Dependencies, entry)
		return
	}
	if d.Name != "" {
		found = e.r.Template(key) != nil
	} else {
		what = fmt.Sprintf("a %s with labels %s", d.Kind, entry.Selector)
		for _, t := range e.r.Templates(key.GroupKind(), d.Namespace) {
			if state.Names(d, &t.Meta) {
				found = true
				e.status.Dependencies = append(e.status.Dependencies, prism.Dependency{Resource: t.Reference(), Selector: entry.Selector})
			}
		}
		if found {
			return
		}
	}
	if entry.Missing = !found && e.r.Known(key.GroupKind()); entry.Missing {
		e.findings.Add(finding.DependencyMissing, "%s needs %s, which the control plane does not have. Create it there, unless every member has its own.", e.Key, what)
	}
	e.status.Dependencies = append(e.status.Dependencies, entry)
}
