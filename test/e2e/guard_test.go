package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

var brakeRecord = thing{"v1", "ConfigMap", "karmada-system", prismv1alpha1.BrakeConfigMap}

func prismActions(args ...string) string {
	return prismCommand(append([]string{"actions"}, args...)...)
}

// liftArguments waits until the brake holds that many objects, and returns the arguments of the command that `actions` prints.
func liftArguments(held int, args ...string) (printed []string) {
	GinkgoHelper()
	command := regexp.MustCompile(fmt.Sprintf(`kubectl prism actions (.*--lift-brake=%d-\w+)`, held))
	Eventually(func() string {
		listed := prismActions(args...)
		if found := command.FindStringSubmatch(listed); found != nil {
			printed = strings.Fields(found[1])
		}
		return listed
	}).Should(MatchRegexp(command.String()))
	return printed
}

// prismCommand runs `kubectl prism`, and returns all that it printed.
func prismCommand(args ...string) string {
	GinkgoHelper()
	kubeconfig, err := plane.Karmada.KubeconfigFor(plane.Karmada.Config)
	Expect(err).NotTo(HaveOccurred())
	command := exec.Command(plane.Program("kubectl-prism"), append([]string{"--kubeconfig=" + kubeconfig}, args...)...)
	out, err := command.CombinedOutput()
	Expect(err).To(Or(Succeed(), BeAssignableToTypeOf(&exec.ExitError{})))
	return string(out)
}

// teams is a scene in which each policy deletes its team's ConfigMaps on an unmatch. A catch-all
// would move any that is relabelled to the team "none" out of member1.
type teams struct {
	scene
	policies []placing
	things   [][]thing
	copies   arrivals
}

func (s scene) teams(count, size int) teams {
	GinkgoHelper()
	selecting := func(kind, team string) []tree {
		return []tree{{"apiVersion": "v1", "kind": kind, "labelSelector": tree{"matchLabels": tree{"team": team}}}}
	}
	t := teams{scene: s}
	s.policy(placing{name: "catch-all", selects: selecting("ConfigMap", "none"), to: on(member2)})
	for i := range count {
		team := fmt.Sprint("t", i)
		t.policies = append(t.policies, placing{name: team, selects: selecting([]string{"ConfigMap", "*"}[i%2], team), onUnmatch: "Delete"})
		s.policy(t.policies[i])
		t.things = append(t.things, nil)
		for j := range size {
			member := thing{"v1", "ConfigMap", s.ns, fmt.Sprint(team, "-", j)}
			applyYAML(s.ns, member.manifest(tree{"labels": tree{"team": team}}, nil))
			t.things[i] = append(t.things[i], member)
		}
	}
	all := slices.Concat(t.things...)
	t.copies = expectIn(member1, all...)
	expectPropagated(all...)
	return t
}

func (t teams) deletePolicy(team int) {
	GinkgoHelper()
	policy := thing{"policy.karmada.io/v1alpha1", "PropagationPolicy", t.ns, t.policies[team].name}
	policy.remove()
	expectGone(plane.Karmada, policy)
}

// mistake unmatches a team in one of three ways, and returns the steps that undo it.
func (t teams) mistake(team int, random *rand.Rand) (undo []func()) {
	GinkgoHelper()
	policy := t.policies[team]
	switch random.IntN(3) {
	case 0:
		By("deleting the policy " + policy.name)
		t.deletePolicy(team)
	case 1:
		By("narrowing the policy " + policy.name)
		t.policy(placing{name: policy.name, selects: t.nothing(), onUnmatch: "Delete"})
	default:
		By("relabelling the team " + policy.name)
		for _, member := range t.things[team] {
			member.patch(`{"metadata":{"labels":{"team":%q}}}`, []string{"none", "lost"}[team%2])
			undo = append(undo, func() { member.patch(`{"metadata":{"labels":{"team":%q}}}`, policy.name) })
		}
		return undo
	}
	return []func(){func() { t.policy(policy) }}
}

func (t teams) expectUntouched() {
	GinkgoHelper()
	expectPropagated(slices.Concat(t.things...)...)
	expectGone(plane.Karmada, brakeRecord)
	expectKept(t.copies)
}

func playMistakes(mode string, seed uint64) {
	const grace = 4 * time.Second
	s := newScene()
	flags := briskFlags("--max-pending-repairs=2", "--cleanup-grace-period="+grace.String())
	if mode == assist {
		flags = append(flags, "--reconcile-namespaces="+s.ns)
	}
	usePrism(mode, flags...)
	t, random := s.teams(4, 3), rand.New(rand.NewPCG(seed, 0))

	var undo []func()
	mistaken := random.Perm(4)[:2+random.IntN(3)]
	for _, team := range mistaken {
		undo = append(undo, t.mistake(team, random)...)
	}
	for _, team := range mistaken {
		for _, member := range t.things[team] {
			Eventually(member.view).Should(showFinding(finding.HeldByBrake.Code), "%s", member)
		}
	}
	random.Shuffle(len(undo), func(i, j int) { undo[i], undo[j] = undo[j], undo[i] })
	restartAt := random.IntN(len(undo))
	for i, step := range undo {
		if i == restartAt {
			Expect(prism.Restart(ctx)).To(Succeed())
		}
		if i == len(undo)-1 {
			Consistently(errorOf(brakeRecord.in(plane.Karmada)), grace+2*shortWait).Should(Succeed())
		}
		step()
	}
	t.expectUntouched()
}

var _ = Describe("The guard", Label("reconcile", "guard"), func() {
	It("keeps every member's object through seeded mistakes and their undoing", func() { playMistakes(assist, 1) })
	It("does so in full", func() { playMistakes(full, 8) })

	for seed := range uint64(6) {
		mode := []string{assist, full}[seed/3]
		It(fmt.Sprintf("does so in %s with seed %d", mode, seed+2), Label("soak"), func() { playMistakes(mode, seed+2) })
	}

	It("holds 220 objects while ten deleted policies are put back one by one", Label("soak"), func() {
		s := newScene()
		usePrism(assist, "--leader-elect=false", "--reconcile-namespaces="+s.ns)
		t := s.teams(10, 22)
		for team := range t.policies {
			t.deletePolicy(team)
		}
		Eventually(prism.Log).Should(ContainSubstring("and 220 wait"))
		for _, policy := range t.policies {
			s.policy(policy)
			expectPropagated(t.things[slices.IndexFunc(t.policies, func(p placing) bool { return p.name == policy.name })]...)
		}
		t.expectUntouched()
	})

	It("holds, at its first start, the releases that would hand objects to a catch-all, until an operator lifts it", func() {
		s := newScene()
		flags := briskFlags("--max-pending-repairs=2", "--reconcile-namespaces="+s.ns)
		usePrism(assist, flags...)
		t := s.teams(1, 3)
		prism.Kill()
		for _, member := range t.things[0] {
			member.patch(`{"metadata":{"labels":{"team":"none"}}}`)
		}
		Expect(prism.Start(ctx)).To(Succeed())
		lift := liftArguments(3, "-n", s.ns)
		Expect(prismActions("-n", s.ns)).To(And(ContainSubstring("ReleaseClaim (assist, guarded)"), ContainSubstring("out of member1")))
		Expect(prismActions("--lift-brake=3")).To(ContainSubstring("does not say which objects"))
		expectHeldBack(t.copies)

		Expect(prismActions(lift...)).To(ContainSubstring("The brake is lifted."))
		expectIn(member2, t.things[0]...)
		expectGone(member1, t.things[0]...)
		Expect(prismActions(lift...)).To(ContainSubstring("The brake is not on."))
	})

	It("adds up a slow mistake across a restart, and lifts the brake only for the objects that were listed", func() {
		s, other := newScene(), newScene()
		usePrism(assist, briskFlags("--max-pending-repairs=2", "--brake-window=1h", "--reconcile-namespaces="+s.ns+","+other.ns)...)
		// So long a window would also count what earlier specs removed.
		removals := thing{"v1", "ConfigMap", brakeRecord.namespace, prismv1alpha1.RemovalsConfigMap}
		Expect(prism.Stop(ctx)).To(Succeed())
		removals.remove()
		brakeRecord.remove()
		Expect(prism.Start(ctx)).To(Succeed())
		DeferCleanup(removals.remove)
		a, b, listed, swapped, elsewhere := s.configMap("a"), s.configMap("b"), s.configMap("listed"), s.configMap("swapped"), other.configMap("c")
		for _, each := range []scene{s, other} {
			each.policy(placing{name: "all", selects: each.everything(), onUnmatch: "Delete"})
		}
		expectIn(member1, a, b)
		spared, copies := expectIn(member1, listed, elsewhere), expectIn(member1, swapped)
		expectRecorded("Delete", a, b, listed, swapped, elsewhere)
		a.leaveScene()
		b.leaveScene()
		expectGone(member1, a, b)
		Expect(prism.Restart(ctx)).To(Succeed())

		listed.leaveScene()
		stale := liftArguments(1, "-n", s.ns)
		elsewhere.leaveScene()
		swapped.leaveScene()
		listed.patch(`{"metadata":{"labels":{"scene":%q}}}`, s.ns)
		for _, t := range []thing{elsewhere, swapped} {
			Eventually(t.view).Should(showFinding(finding.HeldByBrake.Code))
		}
		lift := liftArguments(1, "-n", s.ns)
		Expect(prismActions(stale...)).To(ContainSubstring("what waits is not what was listed"))
		expectHeldBack(spared, copies)

		Expect(prismActions(lift...)).To(ContainSubstring("The brake stays on for others"))
		expectGone(member1, swapped)
		expectHeldBack(spared)
		elsewhere.patch(`{"metadata":{"labels":{"scene":%q}}}`, other.ns)
		expectGone(plane.Karmada, brakeRecord)
		// Tidying up would put the brake on again, for the next spec.
		Expect(prism.Stop(ctx)).To(Succeed())
	})

	It("leaves marked objects in members, and never sends Helm's record of a release", func() {
		usePrism(assist, briskFlags()...)
		s := newScene()
		create := func(kind, name string, labels, annotations tree) thing {
			t := thing{"v1", kind, s.ns, name}
			labels["scene"] = s.ns
			applyYAML(s.ns, t.manifest(tree{"labels": labels, "annotations": annotations}, nil))
			return t
		}
		const protection = "resourcetemplate.karmada.io/deletion-protected"
		protected := create("ConfigMap", "protected", tree{protection: "Always"}, nil)
		DeferCleanup(func() { protected.patch(`{"metadata":{"labels":{%q:null}}}`, protection) })
		marked := []thing{
			protected,
			create("Secret", "kept", tree{}, tree{"helm.sh/resource-policy": "keep"}),
			create("ConfigMap", "unpruned", tree{}, tree{"argocd.argoproj.io/sync-options": "Prune=false"}),
		}
		record, plain := create("Secret", "sh.helm.release.v1.shop.v1", tree{"owner": "helm"}, nil), s.configMap("plain")
		policy := s.policy(placing{name: "release", clusterWide: true, selects: s.everything(), onUnmatch: "Delete"})
		copies := expectIn(member1, marked...)
		expectIn(member1, plain)
		expectPropagated(append(marked, plain)...)
		expectSettled(prismv1alpha1.StateUnmatched, record)

		policy.remove()
		expectGone(member1, plain)
		for _, t := range marked {
			expectGone(plane.Karmada, t.binding())
		}
		expectKept(copies)
	})

	It("reports a policy that selects only unclaimed objects, and neither fights nor spoils a preview", func() {
		usePrism(assist, briskFlags()...)
		s := newScene()
		settings := s.configMap("settings")
		s.policy(placing{name: "unclaimed", selects: []tree{{"apiVersion": "v1", "kind": "ConfigMap", "labelSelector": tree{
			"matchExpressions": []tree{{"key": policyv1alpha1.PropagationPolicyPermanentIDLabel, "operator": "DoesNotExist"}},
		}}}})
		writes := recordPrismWrites()
		Eventually(settings.view).Should(showFinding(finding.SelectorExcludesClaim.Code))
		Consistently(writes).ShouldNot(ContainElement(HaveField("Namespace", s.ns)))
		Expect(kubectl("get", "policymatch", "-n", s.ns, "-o", "yaml")).To(ContainSubstring(finding.SelectorExcludesClaim.Code))
		Expect(prismClient.PropagationPreviews().Create(ctx, &prismv1alpha1.PropagationPreview{
			ObjectMeta: metav1.ObjectMeta{Name: "another-tenant"},
		}, metav1.CreateOptions{})).To(HaveField("Status.Summary.Affected", BeZero()))
	})

	It("stops a write that keeps being undone, says so, and tries again when told", func() {
		usePrism(assist, briskFlags()...)
		s := newScene()
		settings := s.configMap("settings")
		s.policy(placing{name: "settings", selects: byName(settings), onUnmatch: "Delete"})
		expectRecorded("Delete", settings)
		Eventually(func() (prismv1alpha1.EffectiveBindingStatus, error) {
			settings.binding().patch(`{"metadata":{"annotations":{%q:null}}}`, prismv1alpha1.OnUnmatchAnnotation)
			return settings.view()
		}).Should(showFinding(finding.WriteStopped.Code))
		Expect(settings.view()).NotTo(HaveField("Findings", ContainElement(HaveField("Message", ContainSubstring("karmada-scheduler")))))
		Expect(settings.followAdvice(finding.WriteStopped)).To(Succeed())
		expectRecorded("Delete", settings)
		Eventually(settings.view).ShouldNot(showFinding(finding.WriteStopped.Code))
	})
})
