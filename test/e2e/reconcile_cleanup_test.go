package e2e

import (
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

func cleanupSpecs(_ string, s *scene) {
	withDeps := tree{"propagateDeps": true}

	claimFields := tree{"spec": tree{"accessModes": []string{"ReadWriteOnce"}, "resources": tree{"requests": tree{"storage": "1Gi"}}}}

	It("treats dependencies as their parent, in any letter case, but never deletes a volume claim", func() {
		claim := s.create(thing{"v1", "PersistentVolumeClaim", s.ns, "data"}, claimFields)
		doomedSettings, sparedSettings := s.configMap("doomed"), s.configMap("spared")
		doomed, spared := s.deployment("doomed", doomedSettings, claim), s.deployment("spared", sparedSettings)
		deletes := s.policy(placing{name: "deletes", selects: byName(doomed), onUnmatch: "dELETE", spec: withDeps})
		preserves := s.policy(placing{name: "preserves", selects: byName(spared), onUnmatch: "preserve", spec: withDeps})
		expectIn(member1, doomed, doomedSettings)
		copies := expectIn(member1, spared, sparedSettings, claim)
		expectPropagated(doomed, spared, doomedSettings, sparedSettings)

		deletes.remove()
		preserves.remove()
		unstickPreservingWorks(spared, sparedSettings, claim)
		expectUnbound(doomed, spared)
		expectGone(member1, doomed, doomedSettings)
		expectKept(copies)
	})

	It("deletes nothing on a swap, under preserveResourcesOnDeletion, on a misspelt choice, or of a volume claim", func() {
		swapped, preserved, misspelt := s.configMap("swapped"), s.configMap("preserved"), s.configMap("misspelt")
		claim := s.create(thing{"v1", "PersistentVolumeClaim", s.ns, "data"}, claimFields)
		policies := []thing{
			s.policy(placing{name: "old", selects: byName(swapped, claim), onUnmatch: "Delete"}),
			s.policy(placing{name: "preserves", selects: byName(preserved), onUnmatch: "Delete", spec: tree{"preserveResourcesOnDeletion": true}}),
			s.policy(placing{name: "misspelt", selects: byName(misspelt), onUnmatch: "Delet"}),
		}
		copies := expectIn(member1, swapped, preserved, misspelt, claim)
		expectPropagated(swapped, preserved, misspelt, claim)
		Expect(misspelt.view()).To(showFinding(finding.OnUnmatchInvalid.Code))

		next := s.policy(placing{name: "new", selects: byName(swapped)})
		for _, policy := range policies {
			policy.remove()
		}
		expectHeldBy(next, swapped)
		unstickPreservingWorks(preserved, claim)
		expectUnbound(preserved, claim)
		expectSettled(prismv1alpha1.StateStale, misspelt)
		expectKept(copies)
	})

	It("says how to let go of a preserving Work on which Karmada is stuck", func() {
		settings := s.configMap("settings")
		policy := s.policy(placing{name: "preserves", selects: byName(settings), onUnmatch: "Preserve"})
		copies := expectIn(member1, settings)
		expectPropagated(settings)
		By("releasing the member's copy, as an attempt of Karmada's does before it meets a conflict")
		Expect(member1.Kubectl(ctx, "label", "configmap", "-n", s.ns, settings.name, "karmada.io/managed-")).Error().NotTo(HaveOccurred())

		policy.remove()
		Eventually(settings.view).Should(showFinding(finding.PreservingWorkLingers.Code))
		Consistently(errorOf(settings.work(member1).in(plane.Karmada))).Should(Succeed())
		Expect(settings.followAdvice(finding.PreservingWorkLingers)).To(Succeed())
		expectGone(plane.Karmada, settings.work(member1))
		expectKept(copies)
	})

	It("reports a Work whose binding is gone, and leaves it", func() {
		orphan := s.orphan()
		copies := expectIn(member1, orphan)
		Eventually(orphan.view).Should(And(HaveField("State", prismv1alpha1.StateOrphaned), showAction(prismv1alpha1.JobOrphans)))
		expectHeldBack(copies)
	})
}

// orphan makes a Work for member1 that names a binding which does not exist.
func (s scene) orphan() thing {
	GinkgoHelper()
	t := thing{"v1", "ConfigMap", s.ns, "orphan"}
	applyYAML("", t.work(member1).manifest(tree{
		"labels":      tree{"resourcebinding.karmada.io/permanent-id": s.ns},
		"annotations": tree{"resourcebinding.karmada.io/namespace": s.ns, "resourcebinding.karmada.io/name": t.binding().name},
		"finalizers":  []string{"karmada.io/execution-controller"},
	}, tree{"spec": tree{"workload": tree{"manifests": []tree{{
		"apiVersion": t.apiVersion, "kind": t.kind,
		"metadata": tree{"namespace": t.namespace, "name": t.name, "labels": tree{"karmada.io/managed": "true"}},
	}}}}}))
	return t
}

func trapSpecs(mode string, s *scene) {
	It("narrowing a bundle that includes its Namespace leaves the member's namespace", func() {
		namespace := thing{"v1", "Namespace", "", s.ns}
		namespace.patch(`{"metadata":{"labels":{"scene":%q}}}`, s.ns)
		settings := s.configMap("settings")
		bystander := s.existingIn(member2, thing{"v1", "ConfigMap", s.ns, "bystander"})
		bundle := placing{name: "all", clusterWide: true, selects: s.everything(), to: on(member1, member2), onUnmatch: "Delete"}
		s.policy(bundle)
		expectIn(member2, settings)
		copies := expectIn(member2, namespace)

		bundle.to = on(member1)
		s.policy(bundle)
		expectGone(member2, settings)
		expectKept(copies, bystander)
		Expect(errorOf(namespace.binding().in(plane.Karmada))()).To(beNotFound())
	})

	It("a new preferred version releases and deletes nothing", func() {
		s.widgetKind(on(plane.Karmada, member1), "v1beta1")
		widget := s.widget("v1beta1", "old")
		s.policy(placing{name: "widgets", selects: byName(widget), onUnmatch: "Delete"})
		copies := expectIn(member1, widget)
		expectRecorded("Delete", widget)

		s.widgetKind(on(plane.Karmada, member1), "v1beta1", "v1")
		Eventually(widget.view).Should(showFinding(finding.SelectorVersionOutdated.Code))
		expectKept(copies)
		Expect(widget.view()).NotTo(Or(showAction(prismv1alpha1.JobCleanup), showAction(prismv1alpha1.JobClaims)))
		Expect(widget.field(plane.Karmada, "metadata", "labels")()).To(HaveKey(policyv1alpha1.PropagationPolicyPermanentIDLabel))
	})

	// In assist, Karmada's own controllers show what is right.
	It("a binding at a version that is no longer preferred follows a new schedule", Labels(map[string][]string{assist: {"soak"}}[mode]), func() {
		servers := on(plane.Karmada, member1, member2)
		s.widgetKind(servers, "v1beta1")
		expectAPIEnabled(member2, s.group()+"/v1beta1")
		widget := s.widget("v1beta1", "old")
		s.policy(placing{name: "widgets", selects: byName(widget), spec: tree{"placement": tree{
			"spreadConstraints": []tree{{"spreadByField": "cluster", "minGroups": 1, "maxGroups": 1}},
		}}})
		expectPropagated(widget)
		from, to := widget.onlyMember()
		s.widgetKind(servers, "v1beta1", "v1")
		Eventually(widget.view).Should(showFinding(finding.SelectorVersionOutdated.Code))

		widget.binding().patch(`{"spec":{"clusters":[{"name":%q}]}}`, to.Name)
		expectIn(to, widget)
		expectGone(from, widget)
		Expect(widget.work(to).field(plane.Karmada, "spec", "workload", "manifests")()).To(ConsistOf(HaveKeyWithValue("apiVersion", widget.apiVersion)))
	})

	It("consent that may have been withdrawn while Prism was down deletes nothing", func() {
		settings, role := s.configMap("settings"), s.clusterRole("reader")
		policies := []thing{
			s.policy(placing{name: "concrete", selects: byName(settings), onUnmatch: "Delete"}),
			s.policy(placing{name: "wildcard", clusterWide: true, selects: s.everything(), onUnmatch: "Delete"}),
		}
		copies := expectIn(member1, settings, role)
		expectHeldBy(policies[0], settings)
		expectRecorded("Delete", settings, role)

		prism.Kill()
		for _, policy := range policies {
			policy.patch(`{"metadata":{"annotations":{%q:null}}}`, prismv1alpha1.OnUnmatchAnnotation)
			policy.remove()
		}
		expectGone(plane.Karmada, policies...)
		Expect(prism.Start(ctx)).To(Succeed())
		for _, t := range []thing{settings, role} {
			Eventually(t.view).Should(showFinding(finding.CleanupUnconfirmed.Code))
		}
		expectKept(copies)

		By("running the command that the finding gives")
		for _, t := range []thing{settings, role} {
			Expect(t.followAdvice(finding.CleanupUnconfirmed)).To(Succeed())
		}
		expectGone(member1, settings, role)
	})

	It("Preserve also keeps a dependency that has a policy of its own for other clusters", func() {
		settings := s.configMap("settings")
		web := s.deployment("web", settings)
		own := s.policy(placing{name: "own", selects: byName(settings), to: on(member2)})
		parent := s.policy(placing{name: "web", selects: byName(web), onUnmatch: "Preserve", spec: tree{"propagateDeps": true}})
		first, second := expectIn(member1, web, settings), expectIn(member2, settings)
		expectPropagated(web, settings)

		parent.remove()
		unstickPreservingWorks(web, settings)
		expectUnbound(web)
		expectNoWork(settings)
		expectHeldBy(own, settings)
		expectKept(first, second)
	})
}
