package advice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/api/equality"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// shortage collects what an object needs and Karmada does not bring.
type shortage struct {
	// stranded are on the control plane, and do not reach clusters. absent are not there at all.
	stranded, absent []*model.Meta
	clusters         []string
}

// unmetNeeds reports, in one finding, all that an object needs and does not get.
func unmetNeeds(r *store.Reader, in Input) finding.List {
	if in.Listing.Unknown {
		return nil
	}
	var order []need
	neededIn := map[need][]string{}
	for _, c := range in.rendered {
		for _, n := range in.Reviews.of(c.Variant).needs {
			if takenAlong(in, n) && (n.kind != "Secret" || r.Template(n.key(in.Subject.Key)) != nil) {
				continue
			}
			if neededIn[n] == nil {
				order = append(order, n)
			}
			neededIn[n] = append(neededIn[n], c.Cluster)
		}
	}
	var s shortage
	for _, n := range order {
		s.check(r, in, n, neededIn[n])
	}
	return s.findings(r, in)
}

// takenAlong reports whether propagateDeps covers a need. The stage that lists dependencies says if it is missing.
func takenAlong(in Input, n need) bool {
	return slices.ContainsFunc(in.Listing.Dependencies, func(d prism.Dependency) bool {
		return d.Resource.Kind == n.kind && d.Resource.Name == n.name
	})
}

func (s *shortage) check(r *store.Reader, in Input, n need, clusters []string) {
	key := n.key(in.Subject.Key)
	t := r.Template(key)
	if makers := r.MakersOf(key); len(makers) > 0 {
		t = makers[0]
	}
	if t == nil {
		if !n.oftenLocal && !takenAlong(in, n) && r.Known(key.GroupKind()) && !spansClusters(r, key) {
			s.absent = append(s.absent, &model.Meta{Key: key, APIVersion: "v1"})
		}
		return
	}
	targets := slices.Concat(shares(r, key), shares(r, t.Key))
	lacking := slices.DeleteFunc(clusters, targets.Has)
	if len(lacking) > 0 && settled(r, in, t) && !spansClusters(r, key) {
		s.stranded, s.clusters = append(s.stranded, &t.Meta), append(s.clusters, lacking...)
	}
}

// spansClusters reports whether a MultiClusterService brings a Service to its clusters.
func spansClusters(r *store.Reader, key model.Key) bool {
	return key.Kind == "Service" &&
		r.Template(model.Key{Group: "networking.karmada.io", Kind: "MultiClusterService", Namespace: key.Namespace, Name: key.Name}) != nil
}

// settled reports whether another object's bindings show where it is meant to go.
// They do not while a change is under way, or if it has a finding of its own that says why.
func settled(r *store.Reader, in Input, t *model.Template) bool {
	subject := store.Subject{Key: t.Key, Template: t, Bindings: r.BindingsOf(t.Key), Listed: true}
	b, choice := subject.Binding(), match.Match(r, in.Settings, subject)
	switch holder := choice.Holder(); {
	case t.Labels.Get(util.ResourceTemplateClaimedByLabel) != "", choice.StaleClaim:
		return false
	case holder == nil:
		return b != nil || !leftOutOfRelease(r, &t.Meta)
	default:
		return b != nil && len(b.Spec.Clusters) > 0 && b.Status.SchedulerObservedGeneration == b.Generation &&
			equality.Semantic.DeepEqual(b.Spec.Placement, &holder.Propagation.Placement)
	}
}

func (s *shortage) findings(r *store.Reader, in Input) finding.List {
	if len(s.stranded)+len(s.absent) == 0 {
		return nil
	}
	reason := finding.DependencyNotPropagated
	if len(s.stranded) == 0 {
		reason = finding.DependencyAssumed
	}
	facts := reason.On(in.Subject.Template).In(slices.Compact(slices.Sorted(slices.Values(s.clusters)))...)
	for _, other := range slices.Concat(s.stranded, s.absent) {
		facts = facts.With(other)
	}
	if len(s.stranded) == 0 {
		return finding.List{facts.Says("{object} needs %s, which the control plane does not have, so it will work only in members that have "+
			"their own. If they do not, create what is missing and propagate it.", namesOf(s.absent))}
	}
	fix := "Select what it needs with a policy that has the same clusters"
	parted := slices.IndexFunc(s.stranded, func(m *model.Meta) bool { return samePlacement(r, in, m.Key) })
	switch follows := followsPropagateDeps(in, s.stranded); {
	case follows && (parted >= 0 || placesApart(in.Decision.Desired)):
		fix = "Set propagateDeps: true in its policy, as " +
			cmp.Or(whyApart(in.Decision.Desired), "the scheduler filters the clusters for each object")
	case follows:
		fix = "Set propagateDeps: true in its policy, or select what it needs with a policy that has the same clusters"
	case parted >= 0:
		fix = strings.TrimSuffix(howToFollow(r, in, s.stranded[parted].Key), ".")
	}
	if len(s.absent) > 0 {
		fix += ". It also needs " + namesOf(s.absent) + ", which the control plane does not have"
	}
	return finding.List{facts.Says("{object} needs %s, which Karmada does not send to {clusters}, so it will not work there "+
		"unless the member has its own. %s.", namesOf(s.stranded), fix)}
}

// followsPropagateDeps reports whether turning that on would bring the objects. It brings none but the core kinds, and no Service.
func followsPropagateDeps(in Input, needed []*model.Meta) bool {
	group := in.Subject.Key.Group
	return !in.Decision.Desired.Spec.PropagateDeps && (group == "" || group == "apps" || group == "batch" || group == "networking.k8s.io") &&
		!slices.ContainsFunc(needed, func(m *model.Meta) bool { return m.Group != "" || m.Kind == "Service" })
}

func namesOf(objects []*model.Meta) string {
	const shown = 8
	var names []string
	for _, object := range objects[:min(len(objects), shown)] {
		names = append(names, object.String())
	}
	if len(objects) > shown {
		names = append(names, "more")
	}
	if len(names) == 1 {
		return names[0]
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
