package rest

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// withGaps adds the gaps of a whole answer to a list, or to the copy of a view.
func withGaps(answer runtime.Object, gaps []prism.Gap) runtime.Object {
	if own := gapsIn(answer); own != nil && len(gaps) > 0 {
		*own = slices.Concat(gaps, *own)
	}
	return answer
}

// withSince says on a list of the history how far back that goes.
func withSince(list runtime.Object, since *metav1.Time) runtime.Object {
	switch list := list.(type) {
	case *prism.PropagationChangeList:
		list.Since = since
	case *prism.ClusterPropagationChangeList:
		list.Since = since
	}
	return list
}

func gapsIn(answer runtime.Object) *[]prism.Gap {
	switch answer := answer.(type) {
	case *prism.EffectiveBinding:
		return &answer.Status.Gaps
	case *prism.ClusterEffectiveBinding:
		return &answer.Status.Gaps
	case *prism.PolicyMatch:
		return &answer.Status.Gaps
	case *prism.ClusterPolicyMatch:
		return &answer.Status.Gaps
	case *prism.EffectiveBindingList:
		return &answer.Gaps
	case *prism.ClusterEffectiveBindingList:
		return &answer.Gaps
	case *prism.PolicyMatchList:
		return &answer.Gaps
	case *prism.ClusterPolicyMatchList:
		return &answer.Gaps
	case *prism.PropagationChangeList:
		return &answer.Gaps
	case *prism.ClusterPropagationChangeList:
		return &answer.Gaps
	case *prism.EffectiveClusterList:
		return &answer.Gaps
	}
	return nil
}
