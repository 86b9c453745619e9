package e2e

import (
	"fmt"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

// existingIn gives the member its own copy of a ConfigMap, which Karmada does not manage.
func (s scene) existingIn(member *controlplane.APIServer, t thing) arrivals {
	GinkgoHelper()
	expectIn(member, thing{"v1", "Namespace", "", s.ns})
	Expect(member.Apply(ctx, s.ns, t.manifest(tree{}, tree{"data": tree{"from": "member"}}))).To(Succeed())
	return expectIn(member, t)
}

// labelCluster gives a Cluster the scene's label, and returns what selects it and what takes the label off.
func (s scene) labelCluster(member *controlplane.APIServer) (target tree, set func(bool)) {
	cluster := thing{"cluster.karmada.io/v1alpha1", "Cluster", "", member.Name}
	set = func(present bool) {
		GinkgoHelper()
		cluster.patch(`{"metadata":{"labels":{%q:%s}}}`, s.ns, map[bool]string{true: `"yes"`, false: "null"}[present])
	}
	DeferCleanup(set, false)
	return tree{"labelSelector": tree{"matchLabels": tree{s.ns: "yes"}}}, set
}

func propagationSpecs(_ string, s *scene) {
	withDeps := tree{"propagateDeps": true}
	overwriting := tree{"propagateDeps": true, "conflictResolution": "Overwrite"}

	It("a dependency inherits Overwrite from any parent, unless it has a policy of its own", func() {
		shared, own := s.configMap("shared"), s.configMap("own")
		existing := s.existingIn(member1, shared)
		s.existingIn(member1, own)
		s.policy(placing{name: "own", selects: byName(own)})
		Eventually(own.view).Should(showFinding(finding.ApplyFailed.Code))
		s.policy(placing{name: "aborts", selects: byName(s.deployment("meek", shared)), spec: withDeps})
		s.policy(placing{name: "overwrites", selects: byName(s.deployment("web", shared, own)), spec: overwriting})

		Eventually(shared.field(member1, "data", "from")).Should(Equal("karmada"))
		Eventually(shared.view).Should(And(showFinding(finding.ParentsDisagree.Code), HaveField("ConflictResolution", And(
			HaveField("Value", "Overwrite"), HaveField("Source", prismv1alpha1.SourceParent), HaveField("From", ContainSubstring("web"))))))
		Eventually(own.view).Should(And(HaveField("RequiredBy", HaveLen(1)), HaveField("ConflictResolution.Value", "Abort")))
		expectKept(existing)
		Expect(own.field(member1, "data", "from")()).To(Equal("member"))
	})

	It("a dependency inherits Overwrite after its own policy is deleted, and its old cluster keeps its copy", func() {
		settings := s.configMap("settings")
		own := s.policy(placing{name: "own", selects: byName(settings), to: on(member2)})
		old := expectIn(member2, settings)
		own.remove()
		Eventually(settings.view).Should(HaveField("State", prismv1alpha1.StateStale))

		existing := s.existingIn(member1, settings)
		s.policy(placing{name: "web", selects: byName(s.deployment("web", settings)), spec: overwriting})
		Eventually(settings.field(member1, "data", "from")).Should(Equal("karmada"))
		expectKept(old, existing)
	})

	DescribeTable("a policy's selector changes, or the policy is deleted", func(choice string) {
		things := []thing{s.configMap("narrowed"), s.configMap("deleted"), s.configMap("wide"), s.clusterRole("narrowed"), s.clusterRole("deleted")}
		var policies []placing
		var created []thing
		for i, t := range things {
			policies = append(policies, placing{name: fmt.Sprint("p", i), clusterWide: i > 1, selects: byName(t), onUnmatch: choice})
			created = append(created, s.policy(policies[i]))
		}
		copies := expectIn(member1, things...)
		expectPropagated(things...)

		for i, t := range things {
			if t.name == "narrowed" || t.name == s.ns+"-narrowed" {
				policies[i].selects = s.nothing()
				s.policy(policies[i])
			} else {
				created[i].remove()
			}
		}
		switch choice {
		case prismv1alpha1.OnUnmatchDelete:
			expectUnbound(things...)
			expectGone(member1, things...)
			Eventually(things[0].events("DeleteBinding")).Should(ContainElement(HaveField("Message", ContainSubstring("p0"))))
		case prismv1alpha1.OnUnmatchPreserve:
			Expect(unstickPreservingWorks(things...)).To(BeNumerically("<", len(things)), "Karmada normally finishes unaided")
			expectUnbound(things...)
			expectKept(copies)
		default:
			expectSettled(prismv1alpha1.StateStale, things...)
			expectKept(copies)
		}
	},
		Entry("with no choice, everything stays", ""),
		Entry("with Delete, bindings and member objects go", prismv1alpha1.OnUnmatchDelete),
		Entry("with Preserve, bindings go and member objects stay", prismv1alpha1.OnUnmatchPreserve),
	)

	It("an object that a parent still needs stays on that parent's clusters", func() {
		settings := s.configMap("settings")
		own := s.policy(placing{name: "own", selects: byName(settings), to: on(member1, member2), onUnmatch: "Delete"})
		s.policy(placing{name: "web", selects: byName(s.deployment("web", settings)), spec: withDeps})
		needed := expectIn(member1, settings)
		expectIn(member2, settings)
		Eventually(settings.binding().field(plane.Karmada, "spec", "requiredBy")).Should(HaveLen(1))
		expectPropagated(settings)

		own.remove()
		expectGone(member2, settings)
		expectPropagated(settings)
		expectKept(needed)
	})

	It("a relabelled object is released, and is then taken by another policy or cleaned up", func() {
		moved, kept, dropped := s.configMap("moved"), s.configMap("kept"), s.deployment("dropped")
		s.policy(placing{name: "keeps", selects: s.byLabel("v1", "ConfigMap")})
		s.policy(placing{name: "deletes", selects: s.byLabel("apps/v1", "Deployment"), onUnmatch: "Delete"})
		expectIn(member1, dropped)
		copies := expectIn(member1, moved, kept)
		expectPropagated(moved, kept, dropped)
		next := s.policy(placing{name: "next", selects: byName(moved), to: on(member1, member2)})

		for _, t := range []thing{moved, kept, dropped} {
			t.leaveScene()
		}
		expectIn(member2, moved)
		expectHeldBy(next, moved)
		expectGone(member1, dropped)
		expectSettled(prismv1alpha1.StateStale, kept)
		Expect(kept.field(plane.Karmada, "metadata", "labels", policyv1alpha1.PropagationPolicyPermanentIDLabel)()).To(BeNil())
		expectKept(copies)
	})

	It("a template, a policy and an override without selectors give the same copy in every order", func() {
		var webs []thing
		for _, order := range []string{"tpo", "top", "pto", "pot", "otp", "opt"} {
			s := newScene()
			web := thing{"apps/v1", "Deployment", s.ns, "web"}
			webs = append(webs, web)
			for _, edit := range []bool{false, true} {
				steps := map[rune]func(){
					't': func() {
						if s.deployment(web.name); edit {
							web.patch(`{"spec":{"replicas":3}}`)
						}
					},
					'p': func() {
						s.policy(placing{name: "web", selects: byName(web), to: map[bool][]*controlplane.APIServer{true: on(member1, member2)}[edit]})
					},
					'o': func() { s.override(map[bool]string{false: "red", true: "blue"}[edit], nil, nil) },
				}
				for _, step := range order {
					steps[step]()
				}
			}
		}
		for _, web := range webs {
			for _, member := range on(member1, member2) {
				Eventually(web.tint(member)).Should(Equal("blue"))
				Eventually(web.field(member, "spec", "replicas")).Should(BeEquivalentTo(3))
			}
		}
		expectPropagated(webs...)
	})

	It("an override follows a cluster's labels", func() {
		target, setLabel := s.labelCluster(member1)
		web := s.deployment("web")
		s.override("blue", byName(web), target)
		s.policy(placing{name: "web", selects: byName(web), to: on(member1, member2)})
		copies := expectIn(member1, web)
		expectPropagated(web)

		setLabel(true)
		Eventually(web.tint(member1)).Should(Equal("blue"))
		Eventually(web.tint(member2)).Should(BeNil())
		setLabel(false)
		Eventually(web.tint(member1)).Should(BeNil())
		expectPropagated(web)
		expectKept(copies)
	})

	It("a selector with only labels propagates every labelled object, of later kinds too", func() {
		things := []thing{s.configMap("settings"), s.deployment("web"), s.clusterRole("reader")}
		unlabelled := s.configMap("unlabelled")
		unlabelled.leaveScene()
		s.policy(placing{name: "all", clusterWide: true, selects: []tree{{"apiVersion": "", "kind": "", "labelSelector": s.everything()[0]["labelSelector"]}}})
		expectIn(member1, things...)

		s.widgetKind(on(plane.Karmada, member1), "v1")
		widget := s.widget("v1", "late")
		expectIn(member1, widget)
		expectPropagated(append(things, widget)...)
		Expect(errorOf(unlabelled.in(member1))()).To(beNotFound())
	})

	It("a bundle in kube-system arrives whole, though its APIService breaks discovery", func() {
		bundle := s.systemBundle()
		s.policy(placing{name: "all", clusterWide: true, selects: s.everything()})
		expectIn(member1, bundle...)
		_, _, err := kubeClient.Discovery().ServerGroupsAndResources()
		Expect(err).To(MatchError(ContainSubstring(s.group())))
		expectPropagated(bundle...)
	})

	It("other tools' labels and annotations on bindings and Works survive", func() {
		dependency := s.configMap("dependency")
		dependency.leaveScene()
		things := []thing{s.deployment("by-pp", dependency), s.deployment("by-cpp"), s.deployment("by-wildcard"), s.clusterRole("by-cpp"), s.clusterRole("by-wildcard")}
		s.policy(placing{name: "pp", selects: byName(things[0]), spec: withDeps})
		s.policy(placing{name: "cpp", clusterWide: true, selects: byName(things[1], things[3])})
		s.policy(placing{name: "wildcard", clusterWide: true, selects: s.everything()})
		things = append(things, dependency)
		expectPropagated(things...)
		for _, t := range things {
			t.binding().patch(`{"metadata":{"labels":{"tool":"label"},"annotations":{"tool":"note"}}}`)
			t.work(member1).patch(`{"metadata":{"labels":{"tool":"label"},"annotations":{"tool":"note"}}}`)
		}
		for _, t := range things {
			if t.patch(`{"metadata":{"labels":{"tint":"edited"}}}`); t.kind == "Deployment" {
				t.patch(`{"spec":{"replicas":4}}`)
				Eventually(t.field(member1, "spec", "replicas")).Should(BeEquivalentTo(4))
			}
			Eventually(t.tint(member1)).Should(Equal("edited"))
		}
		expectPropagated(things...)
		for _, t := range things {
			for _, written := range []thing{t.binding(), t.work(member1)} {
				Expect(written.field(plane.Karmada, "metadata", "labels", "tool")()).To(Equal("label"), "%s", written)
				Expect(written.field(plane.Karmada, "metadata", "annotations", "tool")()).To(Equal("note"), "%s", written)
			}
		}
	})
}

// systemBundle creates objects shaped like metrics-server's. Its Service is headless, so nothing is ever dialled.
func (s scene) systemBundle() []thing {
	GinkgoHelper()
	const system, rbac = "kube-system", "rbac.authorization.k8s.io"
	role := s.clusterRole("metrics")
	grant := tree{
		"roleRef":  tree{"apiGroup": rbac, "kind": role.kind, "name": role.name},
		"subjects": []tree{{"kind": "ServiceAccount", "namespace": system, "name": s.ns}},
	}
	bundle := []thing{
		role,
		s.create(thing{rbac + "/v1", "ClusterRoleBinding", "", s.ns + ":metrics"}, grant),
		s.create(thing{rbac + "/v1", "RoleBinding", system, s.ns}, grant),
		s.create(thing{"v1", "ServiceAccount", system, s.ns}, nil),
		s.create(thing{"v1", "Service", system, s.ns}, tree{"spec": tree{"clusterIP": "None", "ports": []tree{{"port": 443}}}}),
		s.create(thing{"apps/v1", "Deployment", system, s.ns}, deploymentFields(s.ns)),
	}
	return append(bundle, s.brokenAPIService(system))
}

// brokenAPIService makes discovery of the scene's group fail until the spec ends.
func (s scene) brokenAPIService(serviceNamespace string) thing {
	GinkgoHelper()
	t := thing{"apiregistration.k8s.io/v1", "APIService", "", "v1beta1." + s.group()}
	DeferCleanup(expectGone, member1, t)
	return s.create(t, tree{"spec": tree{
		"group": s.group(), "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100,
		"insecureSkipTLSVerify": true, "service": tree{"namespace": serviceNamespace, "name": s.ns},
	}})
}
