package engine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/state"
)

const maxDriftedPaths = 10

// finish turns the evaluation into its result.
func (e *evaluation) finish() *Result {
	slices.SortStableFunc(e.Copies, func(a, b Copy) int { return cmp.Compare(a.Cluster, b.Cluster) })
	if e.hidden() {
		return e.Result
	}
	e.relate()
	s := &e.status
	s.Candidates = e.choice.Candidates()
	if e.holder != nil {
		p := e.holder.Policy
		s.Policy = &prism.Holder{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name, By: prism.HeldBySelector}
		if e.holder.ByWildcard() {
			s.Policy.By = prism.HeldByWildcard
		}
		reportOnUnmatch(&e.findings, p)
	} else if e.choice.StaleClaim {
		p := e.choice.Claim.Policy
		s.Policy = &prism.Holder{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name, By: prism.HeldByClaim}
	}
	if e.Binding != nil {
		s.Binding = &prism.BindingReference{Namespace: e.Binding.Namespace, Name: e.Binding.Name}
	}
	e.describeSettings()
	e.describeClusters()
	for _, w := range e.Writes {
		if w.Mode != "" && !slices.Contains(s.Actions, w.Action) {
			s.Actions = append(s.Actions, w.Action)
		}
	}
	s.Findings = e.findings.Sorted()
	source := e.source()
	e.View = &prism.EffectiveBinding{ObjectMeta: viewMeta(&source), Spec: prism.EffectiveBindingSpec{Resource: source.Reference()}, Status: *s}
	e.View.Status.Conditions = e.conditions(&source)
	return e.Result
}

func (e *evaluation) hidden() bool {
	if e.status.State == prism.StateOrphaned || len(e.bindings) > 0 || len(e.choice.Fits) > 0 || len(e.parents) > 0 {
		return false
	}
	return e.Template == nil && len(e.findings) == 0 || e.Template != nil && (e.choice.Skipped != "" || match.Bootstrap(&e.Template.Meta))
}

// source returns the template's metadata, or what is left of it.
func (e *evaluation) source() state.Meta {
	if e.Template != nil {
		return e.Template.Meta
	}
	if len(e.bindings) > 0 {
		b := e.bindings[0]
		return state.Meta{Key: e.Key, APIVersion: b.Spec.Resource.APIVersion, UID: b.Spec.Resource.UID, Created: b.Created}
	}
	work := e.works[0]
	return state.Meta{Key: e.Key, APIVersion: work.SubjectVersion, UID: types.UID(work.BindingID()), Created: work.Created}
}

// viewMeta derives a view's metadata from its source's.
func viewMeta(source *state.Meta) metav1.ObjectMeta {
	name := source.ViewName()
	viewLabels := source.Labels
	for key := range source.Labels {
		if tracksOwnership(key, "") {
			viewLabels = maps.Clone(source.Labels)
			maps.DeleteFunc(viewLabels, tracksOwnership)
			break
		}
	}
	return metav1.ObjectMeta{
		Namespace: source.Namespace, Name: name, UID: types.UID(derivedID(source.Namespace+"/"+name, string(source.UID))),
		Generation: source.Generation, CreationTimestamp: source.Created, Labels: viewLabels,
	}
}

// tracksOwnership reports whether a label would make a deployment tool take a
// view for one of its own objects, and try to prune it.
func tracksOwnership(key, _ string) bool {
	prefix, _, _ := strings.Cut(key, "/")
	switch prefix {
	case "argocd.argoproj.io", "kustomize.toolkit.fluxcd.io", "helm.toolkit.fluxcd.io", "helm.sh", "applyset.kubernetes.io":
		return true
	}
	return key == "app.kubernetes.io/instance" || key == "app.kubernetes.io/managed-by"
}

func (e *evaluation) describeSettings() {
	b := e.Desired
	if b == nil {
		return
	}
	s := &e.status
	s.ConflictResolution = e.setting(string(cmp.Or(b.Spec.ConflictResolution, policyv1alpha1.ConflictAbort)), bind.Overwrites,
		func(p *policyv1alpha1.PropagationSpec) bool {
			return p.ConflictResolution == policyv1alpha1.ConflictOverwrite
		})
	s.PreserveResourcesOnDeletion = e.setting(strconv.FormatBool(bind.Preserves(b)), bind.Preserves,
		func(p *policyv1alpha1.PropagationSpec) bool {
			return p.PreserveResourcesOnDeletion != nil && *p.PreserveResourcesOnDeletion
		})
	if b.Spec.Placement != nil {
		s.PropagateDeps = e.setting(strconv.FormatBool(b.Spec.PropagateDeps), func(b *state.Binding) bool { return b.Spec.PropagateDeps },
			func(p *policyv1alpha1.PropagationSpec) bool { return p.PropagateDeps })
		if s.PropagateDeps.Source == prism.SourceParent {
			s.PropagateDeps.Source, s.PropagateDeps.From = prism.SourceBinding, ""
		}
	}
	// An annotation can differ by cluster; the riskier value is the one to show.
	for _, c := range e.Copies {
		if c.variant != nil && c.variant.ConflictAnnotated {
			if c.variant.Annotations[workv1alpha2.ResourceConflictResolutionAnnotation] == workv1alpha2.ResourceConflictResolutionOverwrite {
				s.ConflictResolution = &prism.Setting{Value: string(policyv1alpha1.ConflictOverwrite), Source: prism.SourceAnnotation}
			} else if !slices.ContainsFunc(e.Copies, overwritesIn) {
				s.ConflictResolution = &prism.Setting{Value: string(policyv1alpha1.ConflictAbort), Source: prism.SourceAnnotation}
			}
		}
	}
	if e.holder != nil {
		choice, _ := onUnmatch(e.holder.Policy.Annotations)
		s.OnUnmatch = &prism.Setting{Value: choice, Source: prism.SourceDefault}
		if choice != prism.OnUnmatchKeep {
			s.OnUnmatch.Source, s.OnUnmatch.From = prism.SourcePolicy, e.holder.Policy.Ref().String()
		}
	}
}

func overwritesIn(c Copy) bool {
	return c.variant != nil && c.variant.Annotations[workv1alpha2.ResourceConflictResolutionAnnotation] == workv1alpha2.ResourceConflictResolutionOverwrite
}

// setting traces a switch of the binding to the policy or parent that agrees with it.
func (e *evaluation) setting(value string, on func(*state.Binding) bool, onInPolicy func(*policyv1alpha1.PropagationSpec) bool) *prism.Setting {
	actual := on(e.Desired)
	if e.holder != nil && e.Desired.Spec.Placement != nil {
		if p := e.holder.Policy; onInPolicy(p.Propagation) == actual {
			return &prism.Setting{Value: value, Source: prism.SourcePolicy, From: p.Ref().String()}
		}
	} else if i := slices.IndexFunc(e.parents, func(b *state.Binding) bool { return on(b) == actual }); i >= 0 {
		parent := e.parents[i].Subject()
		return &prism.Setting{Value: value, Source: prism.SourceParent, From: parent.Kind + "/" + parent.Namespace + "/" + parent.Name}
	}
	if e.Desired.Spec.Placement == nil {
		return &prism.Setting{Value: value, Source: prism.SourceDefault}
	}
	return &prism.Setting{Value: value, Source: prism.SourceBinding}
}

func (e *evaluation) describeClusters() {
	for _, c := range e.Copies {
		cluster := prism.TargetCluster{Name: c.Cluster, Overrides: c.Overrides, Work: c.State, Message: c.Err}
		if c.variant != nil && e.Desired.Spec.IsWorkload() {
			replicas := c.target.Replicas
			cluster.Replicas = &replicas
		}
		cluster.DriftedPaths = c.paths[:min(len(c.paths), maxDriftedPaths)]
		e.status.Clusters = append(e.status.Clusters, cluster)
	}
}

func (e *evaluation) conditions(source *state.Meta) []metav1.Condition {
	reason := string(e.status.State)
	rendered := condition(source, prism.ConditionRendered, metav1.ConditionTrue, "WorksMatch")
	applied := condition(source, prism.ConditionApplied, metav1.ConditionTrue, "MembersApplied")
	lagging := slices.IndexFunc(e.Copies, func(c Copy) bool { return c.variant != nil && c.State != prism.WorkApplied })
	switch {
	case e.status.State == prism.StateUnknown:
		rendered.Status, rendered.Reason, applied.Status, applied.Reason = metav1.ConditionUnknown, reason, metav1.ConditionUnknown, reason
	case e.unrendered:
		rendered.Status, rendered.Reason, applied.Status, applied.Reason = metav1.ConditionFalse, reason, metav1.ConditionFalse, reason
	case lagging >= 0:
		c := e.Copies[lagging]
		applied.Status, applied.Reason, applied.Message = metav1.ConditionFalse, "Work"+string(c.State), "not applied in "+c.Cluster
	}
	return []metav1.Condition{rendered, applied}
}

// condition dates from its source's creation, as the engine has no clock.
func condition(source *state.Meta, conditionType string, status metav1.ConditionStatus, reason string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason, ObservedGeneration: source.Generation, LastTransitionTime: source.Created}
}
