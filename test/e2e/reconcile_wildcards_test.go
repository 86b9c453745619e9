package e2e

import (
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

func clusterPolicyStatus(policy thing) func() (prismv1alpha1.PolicyMatchStatus, error) {
	return func() (prismv1alpha1.PolicyMatchStatus, error) {
		match, err := prismClient.ClusterPolicyMatches().Get(ctx, prismv1alpha1.ViewName("", policy.kind, policy.name), metav1.GetOptions{})
		return match.Status, err
	}
}

func wildcardSpecs(mode string, s *scene) {
	It("mix with concrete selectors, and bring their dependencies", func() {
		dependency, named, other := s.configMap("dependency"), s.configMap("named"), s.configMap("other")
		web := s.deployment("web", dependency)
		s.policy(placing{name: "mixed", selects: append(s.byLabel("apps/*", "*"), byName(named)...), spec: tree{"propagateDeps": true}})

		expectIn(member1, web, named, dependency)
		expectPropagated(web, named, dependency)
		Expect(web.view()).To(HaveField("Policy.By", prismv1alpha1.HeldByWildcard))
		Expect(named.view()).To(HaveField("Policy.By", prismv1alpha1.HeldBySelector))
		expectSettled(prismv1alpha1.StateUnmatched, other)
	})

	It("hand over to a concrete policy and back, and recreate nothing", func() {
		dependency := s.configMap("dependency")
		dependency.leaveScene()
		things := []thing{s.deployment("web", dependency), s.clusterRole("reader")}
		withDeps := tree{"propagateDeps": true}
		wildcard := s.policy(placing{name: "all", clusterWide: true, selects: s.everything(), onUnmatch: "Delete", spec: withDeps})
		copies := expectIn(member1, things[0], things[1], dependency)

		concrete := s.policy(placing{name: "concrete", clusterWide: true, selects: byName(things...), to: on(member1, member2), onUnmatch: "Delete", spec: withDeps})
		expectIn(member2, things[0], things[1], dependency)
		expectHeldBy(concrete, things...)
		for _, t := range things {
			Expect(t.binding().field(plane.Karmada, "metadata", "labels")()).NotTo(HaveKey(workv1alpha2.BindingManagedByLabel))
		}

		concrete.remove()
		expectHeldBy(wildcard, things...)
		expectGone(member2, things[0], things[1], dependency)
		expectKept(copies)
	})

	It("are refused when too broad to be safe", func() {
		settings := s.configMap("settings")
		policy := s.policy(placing{name: "all", clusterWide: true, selects: []tree{{"apiVersion": "*", "kind": "*"}}})
		Eventually(clusterPolicyStatus(policy)).Should(showFinding(finding.WildcardTooBroad.Code))
		expectSettled(prismv1alpha1.StateUnmatched, settings)
		expectUnbound(settings)
	})

	It("apply in an override only in full", func() {
		settings := s.configMap("settings")
		s.override("blue", s.everything(), nil)
		s.policy(placing{name: "settings", selects: byName(settings)})
		if mode == full {
			Eventually(settings.tint(member1)).Should(Equal("blue"))
			return
		}
		Eventually(settings.view).Should(showFinding(finding.WildcardOverrideIgnored.Code))
		expectPropagated(settings)
		Eventually(settings.tint(member1)).Should(BeNil())
	})
}
