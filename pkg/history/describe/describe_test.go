package describe_test

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/describe"
)

var web = prism.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}

func TestACauseSaysAllThatIsKnown(t *testing.T) {
	g := NewWithT(t)
	g.Expect(describe.Cause(prism.Cause{Object: web, Operation: prism.OperationDeleted})).To(Equal("Deployment shop/web deleted"))
	g.Expect(describe.Cause(prism.Cause{
		Object: web, Operation: prism.OperationUpdated, Paths: []string{"/a", "/b"}, FurtherPaths: 3, User: "alice", Manager: "helm",
	})).To(Equal("Deployment shop/web updated at /a, /b and 3 more by alice (helm)"))
}

func TestAnEffectSaysJustWhatDiffers(t *testing.T) {
	// in has a cluster for each count, named from a on.
	in := func(overrides []prism.PolicyReference, replicas ...int32) *prism.Standing {
		s := &prism.Standing{State: prism.StatePropagated}
		for i := range replicas {
			s.Clusters = append(s.Clusters, prism.ClusterStanding{Name: string(rune('a' + i)), Replicas: &replicas[i], Overrides: overrides})
		}
		return s
	}
	eu := []prism.PolicyReference{{Kind: "OverridePolicy", Namespace: "shop", Name: "eu"}}
	for want, effect := range map[string]prism.Effect{
		"clusters none → a (1); overrides OverridePolicy eu in a; state Propagated": {After: in(eu, 1)},
		"state Propagated → gone; clusters a (1) → none":                            {Before: in(eu, 1)},
		"overrides OverridePolicy eu → none in a, b":                                {Before: in(eu, 1, 1), After: in(nil, 1, 1), Rewritten: []string{"a", "b"}},
		"clusters a (1), b (1) → a (2), b (1); manifest rewritten for b":            {Before: in(nil, 1, 1), After: in(nil, 2, 1), Rewritten: []string{"a", "b"}},
		"clusters f (1), 5 unchanged → f (2), 5 unchanged":                          {Before: in(nil, 1, 1, 1, 1, 1, 1), After: in(nil, 1, 1, 1, 1, 1, 2)},
		"Prism wrote UpdateWork; 4 times":                                           {Before: in(nil), After: in(nil), Writes: []string{"UpdateWork"}, Count: 4},
		"state changed, and is Propagated as before":                                {Before: in(nil), After: in(nil)},

		"state Propagated → gone; clusters a (1), b (1), c (1), d (1), e (1), f (1), g (1), h (1), i (1), j (1), 2 more → none": {
			Before: in(nil, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1),
		},
	} {
		effect.Object = web
		NewWithT(t).Expect(describe.Effect(effect)).To(Equal("Deployment shop/web: " + want))
	}
}
