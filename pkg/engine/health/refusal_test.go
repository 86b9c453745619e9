package health_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/model"
)

func TestTheAdviceForAConflictDestroysNothing(t *testing.T) {
	advice := func(kind string, hasPolicy bool) string {
		return health.HowToTakeOver(&model.Meta{Key: model.Key{Kind: kind, Name: "a"}}, nil, hasPolicy)
	}
	g := NewWithT(t)
	g.Expect(advice("Namespace", false)).To(And(
		MatchRegexp("leave it.*ignore=ApplyFailed.*=overwrite.*everything in it"), Not(ContainSubstring("policy"))))
	g.Expect(advice("PersistentVolumeClaim", true)).To(
		MatchRegexp("in the policy.*data in its volume.*preserveResourcesOnDeletion"))
	g.Expect(advice("ConfigMap", false)).To(And(
		ContainSubstring("of an object that needs it"), Not(ContainSubstring("delet"))))
}
