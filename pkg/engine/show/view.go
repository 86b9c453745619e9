// Package show is the last stage. It turns the other stages' facts into a
// state, an EffectiveBinding and PolicyMatches.
package show

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/cleanup"
	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const maxDriftedPaths = 10

// Input is what the stages made of one object.
type Input struct {
	Subject  store.Subject
	Choice   *match.Choice
	Contests *Contests
	Decision *bind.Decision
	Schedule place.Schedule
	Copies   []works.Copy
	Listing  *depend.Listing
	Cleanup  cleanup.Cleanup
	Writes   []plan.Write
	Findings finding.List
	// Assumptions are shown as they are.
	Assumptions []string
	// Refused is set if the control plane refuses a write that is due, or a manifest lacks its scheduled replicas.
	Refused bool
	// Unknown is set if the outcome rests on a field that Prism does not know.
	Unknown bool
	// SetsReplicas is false if no interpreter can write a cluster's share into a manifest.
	SetsReplicas bool
}

// Shown is what users see of one object. It is empty for one that is not shown.
type Shown struct {
	// View lacks what members report, which WithMembers adds from Basis.
	View      *prism.EffectiveBinding
	Basis     Basis
	Relations Relations
}

// Object shows one object.
func Object(in Input) Shown {
	if hidden(in) {
		return Shown{}
	}
	source, standing := in.Subject.Meta(), standingOf(in)
	shared := in.Contests.of(in.Choice)
	shown := Shown{View: newView(source), Relations: relate(in, shared)}
	s := &shown.View.Status
	s.Policy, s.LastPolicy, s.Candidates = holderOf(in.Choice), in.Decision.LastPolicy, candidatesOf(in.Choice, shared)
	s.Predicted, s.RejectedClusters, s.Clusters = in.Schedule.Predicted, in.Schedule.Rejected, clustersOf(in)
	s.State, s.Conditions, s.Findings = standing.state, standing.conditions(source, in.Copies, s.Clusters), in.Findings.Sorted()
	shown.Basis = Basis{Source: source, standing: standing, findings: s.Findings}
	s.Strategy, s.Effects = in.Schedule.Strategy, in.Schedule.Effects
	s.Dependencies, s.Actions, s.Assumptions = in.Listing.Dependencies, actionsOf(in.Writes), in.Assumptions
	for _, fit := range in.Choice.Overrides {
		s.Overrides = append(s.Overrides, fit.Policy.Ref())
	}
	if b := in.Decision.Current; b != nil {
		s.Binding = &prism.BindingReference{Namespace: b.Namespace, Name: b.Name, Generation: b.Generation}
	}
	if in.Decision.Usable {
		for _, parent := range in.Decision.Parents {
			s.RequiredBy = append(s.RequiredBy, parent.SubjectMeta().Reference())
		}
	}
	describeSettings(s, in)
	return shown
}

// Failure shows an object on which a stage panicked.
func Failure(subject store.Subject) Shown {
	return unknown(subject.Meta(), finding.EvaluationFailed.On(subject.Meta()).Says(
		"Prism could not evaluate {object} and leaves it alone. Its log has the cause; please report it."))
}

// AwaitingBody shows an object of which only the choice of a policy is known.
func AwaitingBody(subject store.Subject, choice *match.Choice, contests *Contests) Shown {
	shown := unknown(subject.Meta(), finding.ContentPending.On(subject.Meta()).Says(
		"Nothing propagated {object} until now, so Prism has yet to fetch its content. If this lasts, Prism's log has the cause."))
	shared := contests.of(choice)
	shown.Relations = relate(Input{Subject: subject, Choice: choice}, shared)
	shown.View.Status.Policy, shown.View.Status.Candidates = holderOf(choice), candidatesOf(choice, shared)
	return shown
}

// ControlPlane shows one of Karmada's own objects. A policy that selects it does so in vain, and is told so.
func ControlPlane(subject store.Subject, choice *match.Choice, effects []string, findings finding.List) Shown {
	shown := bare(subject.Meta(), prism.StateControlPlane, findings.Sorted())
	shown.View.Status.Effects = effects
	if len(choice.Fits) > 0 {
		shown.Relations, shown.View.Status.Candidates = relate(Input{Subject: subject, Choice: choice}, nil), candidatesOf(choice, nil)
	}
	return shown
}

func unknown(source *model.Meta, why prism.Finding) Shown {
	return bare(source, prism.StateUnknown, finding.List{why})
}

func bare(source *model.Meta, only prism.State, findings finding.List) Shown {
	view, standing := newView(source), standing{state: only}
	s := &view.Status
	s.State, s.Conditions, s.Findings = standing.state, standing.conditions(source, nil, nil), findings
	return Shown{View: view, Basis: Basis{Source: source, standing: standing, findings: s.Findings}}
}

// hidden reports whether an object is of no interest: nothing is about it, and nothing could be.
func hidden(in Input) bool {
	if in.Cleanup.Orphaned || len(in.Subject.Bindings) > 0 || len(in.Choice.Fits) > 0 || len(in.Decision.Parents) > 0 {
		return false
	}
	if t := in.Subject.Template; t != nil {
		return in.Choice.Skipped != "" || match.Bootstrap(&t.Meta)
	}
	return len(in.Findings) == 0
}

func holderOf(c *match.Choice) *prism.Holder {
	switch {
	case c.StaleClaim:
		return heldBy(c.Claim.Policy, prism.HeldByClaim)
	case c.ByWildcard():
		return heldBy(c.Holder().Ref(), prism.HeldByWildcard)
	case c.Holder() != nil:
		return heldBy(c.Holder().Ref(), prism.HeldBySelector)
	}
	return nil
}

func heldBy(policy prism.PolicyReference, by prism.HeldBy) *prism.Holder {
	return &prism.Holder{Kind: policy.Kind, Namespace: policy.Namespace, Name: policy.Name, By: by}
}

func clustersOf(in Input) []prism.TargetCluster {
	clusters := slices.Grow([]prism.TargetCluster(nil), len(in.Copies))
	for _, c := range in.Copies {
		cluster := prism.TargetCluster{Name: c.Cluster, Overrides: c.Overrides(), Work: c.State, Message: c.Err}
		if c.Variant != nil && in.Decision.Desired.Spec.IsWorkload() {
			cluster.Replicas, cluster.ManifestReplicas = new(c.Replicas), manifestReplicas(in, c)
		}
		cluster.DriftedPaths = c.ShownPaths[:min(len(c.ShownPaths), maxDriftedPaths)]
		clusters = append(clusters, cluster)
	}
	return clusters
}

func actionsOf(writes []plan.Write) []prism.Action {
	var actions []prism.Action
	for i := range writes {
		if action := writes[i].Action(); writes[i].By != plan.Nobody && !slices.Contains(actions, action) {
			actions = append(actions, action)
		}
	}
	return actions
}

func newView(source *model.Meta) *prism.EffectiveBinding {
	return &prism.EffectiveBinding{ObjectMeta: viewMeta(source), Spec: prism.EffectiveBindingSpec{Resource: source.Reference()}}
}

// viewMeta derives a view's metadata from its source's.
func viewMeta(source *model.Meta) metav1.ObjectMeta { return namedViewMeta(source, source.ViewName()) }

func namedViewMeta(source *model.Meta, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: source.Namespace, Name: name, UID: types.UID(model.DerivedID(source.Namespace+"/"+name, string(source.UID))),
		Generation: source.Generation, CreationTimestamp: source.Created, Labels: source.Labels.Except(tracksOwnership).Map(),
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
