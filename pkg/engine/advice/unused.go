package advice

import (
	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/model"
)

// unused reports a policy that selects objects, and holds or changes none of them.
func unused(p *model.Policy, related []show.Related) finding.List {
	var first *show.Related
	for i := range related {
		object := &related[i]
		if !object.Relation.Selected {
			continue
		}
		// In any other state, the object has a finding that says more, or is still on its way.
		s := object.View.Status.State
		if object.Relation.Held || object.Relation.Lingers || s != prism.StatePropagated && (s != prism.StateUnmatched || p.Override == nil) {
			return nil
		}
		if first == nil || object.Key.Compare(*first.Key) < 0 {
			first = object
		}
	}
	if first == nil {
		return nil
	}
	facts := finding.PolicyUnused.On(p)
	switch holder := first.View.Status.Policy; {
	case p.Override == nil && holder != nil:
		return finding.List{facts.Says("{object} does nothing, because other policies hold all that it selects: %s has %s. "+
			"Delete it, or narrow the others if it is meant to win.", model.Key{Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name}, first.Key)}
	case p.Override == nil:
		return nil
	case first.View.Status.State == prism.StateUnmatched:
		return finding.List{facts.Says("{object} changes nothing, because what it selects, such as %s, goes to no cluster. "+
			"An override does not propagate: select the object with a propagation policy.", first.Key)}
	}
	return finding.List{facts.Says("{object} changes nothing for now, because none of its rules is for a cluster that its objects, "+
		"such as %s, go to. Check each targetCluster against their placement.", first.Key)}
}
