package rules

import (
	"cmp"
	"fmt"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// route is a binding that sends the object to clusters, or may come to: its own, or a parent's.
type route struct {
	// binding is nil for a parent that is gone, and for a policy that has yet to be applied.
	binding *model.Binding
	// parent is the object that takes it along, or that object's binding if it is gone.
	parent *model.Meta
	// policy is nil if none holds the binding.
	policy   *model.Policy
	clusters model.Shares
	// reach is that of the binding's placement, and awaited that of its policy's, if that differs. Either may be nil.
	reach, awaited *place.Reach
}

func (j *judge) findRoutes() (routes []*route) {
	own := &route{binding: j.Decision.ToRender(), policy: j.Choice.Next(), clusters: j.Schedule.Clusters}
	if b := j.Decision.Current; own.binding == nil && b != nil && !b.Terminating {
		own.binding, own.clusters = b, b.Spec.Clusters
	}
	if own.policy != nil || len(own.clusters) > 0 || own.binding != nil && own.binding.Spec.Placement != nil {
		routes = append(routes, own)
	}
	if own.binding != nil {
		for _, entry := range own.binding.Spec.RequiredBy {
			key := model.ParentKey(entry)
			routes = append(routes, j.parentRoute(key, j.reader.Binding(key), entry.Clusters))
		}
	}
	if t := j.Subject.Template; t != nil && j.Settings.Gates.Enabled(karmada.PropagateDeps) {
		for _, b := range j.reader.BindingsNaming(&t.Meta) {
			if b.Distributes() && !own.binding.RequiredBy(b.Key) {
				routes = append(routes, j.parentRoute(b.Key, b, nil))
			}
		}
	}
	for _, rt := range routes {
		j.addReach(rt)
	}
	return routes
}

func (j *judge) parentRoute(key model.Key, b *model.Binding, clusters model.Shares) *route {
	if b == nil {
		return &route{parent: &model.Meta{Key: key, APIVersion: key.Reference().APIVersion}, clusters: clusters}
	}
	rt := &route{binding: b, parent: b.SubjectMeta(), clusters: clusters}
	if claim := b.Claim(); claim != nil {
		rt.policy = j.reader.Policy(model.PolicyKey(claim.Policy))
	} else if record := b.Record(); record != nil && b.ManagedByPrism() {
		rt.policy = j.reader.Policy(model.PolicyKey(record.Policy))
	}
	return rt
}

func (j *judge) addReach(rt *route) {
	b := cmp.Or(rt.binding, &model.Binding{})
	if b.Terminating {
		return
	}
	if b.Spec.Placement != nil {
		rt.reach = new(place.ReachOf(j.reader, j.Settings.Version, b))
	}
	if rt.policy != nil && !equality.Semantic.DeepEqual(b.Spec.Placement, &rt.policy.Propagation.Placement) {
		next := *b
		next.Spec.Placement = &rt.policy.Propagation.Placement
		rt.awaited = new(place.ReachOf(j.reader, j.Settings.Version, &next))
	}
}

// facts start a finding. The last of its related objects is the one to change.
func (j *judge) facts(reason finding.Reason, rule *model.Template, field string, rt *route) finding.Facts {
	facts := reason.On(rule).At("%s", field).With(j.Subject.Meta())
	if rt != nil && rt.parent != nil {
		facts = facts.With(rt.parent)
	}
	if rt != nil && rt.policy != nil {
		facts = facts.With(rt.policy)
	}
	return facts
}

// placed names the object whose placement the route follows.
func (rt *route) placed() string {
	if rt.parent == nil {
		return "it"
	}
	return rt.parent.String()
}

// its is placed as a possessive.
func (rt *route) its() string {
	if rt.parent == nil {
		return "its"
	}
	return "that object's"
}

// change says how a field of the route's placement is changed, as a sentence without its full stop.
func (rt *route) change(field, how string) string {
	switch b := rt.binding; {
	case rt.policy != nil:
		return fmt.Sprintf("In %s of %s, %s", field, rt.policy.Key, how)
	case b == nil:
		return fmt.Sprintf("%s is gone, so take it out of spec.requiredBy in the object's own binding", rt.parent.Key)
	case b.ManagedByOther():
		return fmt.Sprintf("%s is managed by %s, so change it there", b.Key, b.Labels.Get(workv1alpha2.BindingManagedByLabel))
	}
	return fmt.Sprintf("No policy selects %s any more, and %s keeps its last placement. Select it with a policy "+
		"that keeps the rule, or delete that binding", rt.placed(), rt.binding.Key)
}

// unsettled reports whether the scheduler has yet to answer a parent's binding.
func (rt *route) unsettled() bool {
	b := rt.binding
	return rt.parent != nil && rt.policy != nil && !b.Terminating && b.Refusal() == nil &&
		!b.Spec.SchedulingSuspended() && b.Status.SchedulerObservedGeneration != b.Generation
}
