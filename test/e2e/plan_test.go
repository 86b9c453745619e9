package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

// planned is a Deployment of 4 replicas, the ConfigMap that it takes along, and their policy.
func planned(name, image, placement string) string {
	return strings.NewReplacer("NAME", name, "IMAGE", image, "PLACEMENT", placement).Replace(`---
{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: NAME}, spec: {propagateDeps: true,
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: NAME}], placement: {PLACEMENT}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {replicas: 4, progressDeadlineSeconds: 3, selector: {matchLabels: {app: NAME}},
  template: {metadata: {labels: {app: NAME}}, spec: {containers: [{name: c, image: "IMAGE", envFrom: [{configMapRef: {name: NAME}}]}]}}}}
`)
}

const (
	dividedBy    = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted"
	member2First = "clusterAffinities: [{affinityName: a, clusterNames: [member2]}, {affinityName: b, clusterNames: [member1]}]"
)

// savedPlan returns a plan, and the folder of its scripts.
func savedPlan(args ...string) (plan prismv1alpha1.PlacementPlanStatus, folder string) {
	GinkgoHelper()
	folder = GinkgoT().TempDir()
	answer := runPlugin("", append([]string{"plan"}, append(args, "-o", "json", "--output-dir", folder)...)...)
	Expect(json.Unmarshal([]byte(answer.Out), &plan)).To(Succeed(), answer.Err)
	return plan, folder
}

func startScript(folder, name string) *gexec.Session {
	GinkgoHelper()
	command := exec.CommandContext(ctx, "sh", filepath.Join(folder, name)) //nolint:gosec // The plugin's own script.
	command.Env = append(os.Environ(), "KUBECONFIG="+plane.Karmada.Kubeconfig, "PATH="+filepath.Dir(plane.Program("kubectl"))+":"+os.Getenv("PATH"))
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(interrupt, session)
	return session
}

// interrupt ends a script and the command that it is running.
func interrupt(script *gexec.Session) {
	GinkgoHelper()
	if script.ExitCode() == -1 {
		Expect(syscall.Kill(-script.Command.Process.Pid, syscall.SIGKILL)).To(Or(Succeed(), MatchError(syscall.ESRCH)))
	}
	Eventually(script).Should(gexec.Exit())
}

// inMembers returns a namespace's Deployments and ConfigMaps in the members: the ready replicas, by "member Kind/name".
func inMembers(ns string) func(Gomega) map[string]int32 {
	return func(g Gomega) map[string]int32 {
		held := map[string]int32{}
		for _, member := range plane.Members {
			deployments, err := member.Kube.AppsV1().Deployments(ns).List(ctx, metav1.ListOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			for _, d := range deployments.Items {
				held[member.Name+" Deployment/"+d.Name] = d.Status.ReadyReplicas
			}
			configMaps, err := member.Kube.CoreV1().ConfigMaps(ns).List(ctx, metav1.ListOptions{LabelSelector: "karmada.io/managed"})
			g.Expect(err).NotTo(HaveOccurred())
			for _, c := range configMaps.Items {
				held[member.Name+" ConfigMap/"+c.Name] = 0
			}
		}
		return held
	}
}

// afterMoves returns what a phase says that the members will hold.
func afterMoves(ns string, before map[string]int32, phase prismv1alpha1.PlanPhase) map[string]int32 {
	after := maps.Clone(before)
	for _, move := range phase.Moves {
		if move.Resource.Namespace != ns {
			continue
		}
		name := " " + move.Resource.Kind + "/" + move.Resource.Name
		for _, share := range move.Before {
			delete(after, share.Cluster+name)
		}
		for _, share := range move.After {
			after[share.Cluster+name] = ptr.Deref(share.Replicas, 0)
		}
	}
	return after
}

var _ = Describe("A plan", Label("plan"), func() {
	var ns string
	BeforeEach(func() {
		usePrism(observe)
		runPods()
		// A drain covers every namespace, so the workloads of earlier specs must be gone.
		Eventually(karmadaClient.WorkV1alpha2().ResourceBindings("").List).WithArguments(ctx, metav1.ListOptions{}).ShouldNot(
			HaveField("Items", ContainElement(Satisfy(func(b workv1alpha2.ResourceBinding) bool {
				return b.DeletionTimestamp == nil && b.Spec.IsWorkload() && b.Spec.TargetContains(member2.Name)
			}))))
		DeferCleanup(kubectl, "patch", "cluster", "member2", "--type=merge", "-p", `{"spec":{"taints":null}}`)
		ns = newNamespace()
	})
	running := func(text string, names ...string) map[string]int32 {
		GinkgoHelper()
		applyYAML(ns, text)
		Expect(runPluginIn(ns, "", "wait", append([]string{"--timeout=2m", "deploy"}, names...)...)).To(HaveField("Code", 0))
		return inMembers(ns)(Default)
	}

	It("drains a cluster and brings all back, and the members end as it said", func() {
		start := running(planned("static", "app", dividedBy+"}")+planned("twice", "app", "")+
			planned("dynamic", "app", dividedBy+", weightPreference: {dynamicWeight: AvailableReplicas}}")+
			planned("pinned", "app", previewClusters("member2"))+
			planned("fallback", "app", member2First),
			"static", "twice", "dynamic", "pinned", "fallback")
		writes := recordWritesOnceConverged(ns)
		plan, folder := savedPlan("drain", "member2")
		Expect(writes()).To(BeEmpty())
		Expect(plan.Forward.Stuck).To(ConsistOf(HaveField("Resource.Name", "pinned")))
		direct, _ := savedPlan("drain", "member2", "--direct")
		Expect(direct.Forward.Steps).To(Equal(plan.Forward.Steps))
		drained := afterMoves(ns, start, plan.Forward)
		Expect(drained).To(And(HaveLen(10), HaveKeyWithValue("member1 Deployment/static", int32(4))))

		Eventually(startScript(folder, "forward.sh")).Should(gexec.Exit(0))
		Eventually(inMembers(ns)).Should(Equal(drained))
		Eventually(startScript(folder, "back.sh")).Should(gexec.Exit(0))
		Eventually(inMembers(ns)).Should(Equal(afterMoves(ns, drained, plan.Back)))
		Expect(inMembers(ns)(Default)).To(Equal(start))
		Eventually(startScript(folder, "back.sh")).Should(gexec.Exit(0), "the way back can be taken twice")
	})

	It("keeps the old copies while their replacements crash, and can be called off", func() {
		crashing := "---\n" + previewOverride("crash", "clusterNames: [member1]", "/spec/template/spec/containers/0/image", controlplane.CrashingImage)
		start := running(planned("term", "app", member2First)+planned("web", "app", "spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}], "+previewClusters("member2"))+crashing, "web", "term")
		kubectl("patch", "pp/web", "-n", ns, "--type=merge", "-p", `{"spec":{"placement":{"clusterAffinity":null}}}`)
		Eventually(bindingStatus(ns, "deployment.apps:web")).Should(And(
			HaveField("State", prismv1alpha1.StatePropagated), HaveField("RejectedClusters", ConsistOf(HaveField("Reason", "SpreadConstraint")))))
		uid := func() string {
			out, err := member2.Kubectl(ctx, "get", "deploy,cm", "web", "term", "-n", ns, "-o", "jsonpath={..uid}")
			Expect(err).NotTo(HaveOccurred())
			return out
		}
		before := uid()

		_, folder := savedPlan("drain", "member2")
		draining := startScript(folder, "forward.sh")
		Eventually(draining).Should(gbytes.Say("Wait until they are healthy"))
		Eventually(inMembers(ns)).Should(And(HaveKey("member1 Deployment/web"), HaveKey("member1 Deployment/term")))
		expectStockIdle()
		Expect(draining).NotTo(gexec.Exit())
		interrupt(draining)

		Eventually(bindingStatus(ns, "deployment.apps:web")).Should(HaveField("Health", prismv1alpha1.HealthUnhealthy))
		again, folder := savedPlan("drain", "member2")
		Expect(again.Forward.Stuck).To(ContainElement(HaveField("Message", ContainSubstring("not healthy in member1"))))
		Expect(again.Forward.Steps).To(BeEmpty())
		Eventually(startScript(folder, "call-off.sh")).Should(gexec.Exit(0))
		Eventually(inMembers(ns)).Should(Equal(start))
		Expect(uid()).To(Equal(before))
	})

	It("lists what did not return, which explain calls history, and rebalances it", func() {
		kubectl("patch", "cluster", "member2", "--type=merge", "-p", `{"spec":{"taints":[{"key":"away","effect":"NoSchedule"}]}}`)
		Eventually(prismClient.EffectiveClusters().Get).WithArguments(ctx, "member2", metav1.GetOptions{}).Should(HaveField("Status.Taints", HaveLen(1)))
		start := running(planned("web", "app", dividedBy+"}"), "web")
		kubectl("patch", "cluster", "member2", "--type=merge", "-p", `{"spec":{"taints":null}}`)
		Eventually(func() pluginOutcome { return runPluginIn(ns, "", "explain", "deploy/web", "--cluster", "member2") }).
			Should(pluginExits(0, `member2 +NotRescheduled +0 +\d+ +pods +1 +2 +2\n.*This is history.*member1 \(2\), member2 \(2\)`))
		Expect(runPluginIn(ns, "", "check")).To(pluginExits(0, "NotReturned"))

		By("showing a tenant no figure of a Cluster")
		kubectl("create", "rolebinding", "-n", ns, "viewer", "--clusterrole=view", "--user="+ns)
		kubectl("create", "role", "-n", ns, "policies", "--verb=get", "--resource=propagationpolicies")
		kubectl("create", "rolebinding", "-n", ns, "policies", "--role=policies", "--user="+ns)
		config, err := plane.Karmada.ConfigFor(ns)
		Expect(err).NotTo(HaveOccurred())
		Eventually(prismv1alpha1client.NewForConfigOrDie(config).EffectiveBindings(ns).GetSchedule).WithArguments(ctx, "deployment.apps:web").Should(And(
			HaveField("Clusters", HaveEach(And(HaveField("Room", BeNil()), HaveField("ExactShare", "2")))),
			HaveField("Gaps", ConsistOf(HaveField("Reason", prismv1alpha1.GapNotVisible)))))

		kubectl("create", "clusterrolebinding", ns, "--clusterrole=karmada-prism:cluster-view", "--user="+ns)
		DeferCleanup(kubectl, "delete", "clusterrolebinding", ns)
		Eventually(func() pluginOutcome { return runPlugin("", "plan", "drain", "member2", "--as", ns) }).Should(pluginFails("steps quote ResourceBindings"))

		plan, folder := savedPlan("rebalance", "-n", ns)
		Eventually(startScript(folder, "forward.sh")).Should(gexec.Exit(0))
		Eventually(inMembers(ns)).Should(And(Equal(afterMoves(ns, start, plan.Forward)), HaveKeyWithValue("member2 Deployment/web", int32(2))))
		Expect(runPluginIn(ns, "", "check").Out).NotTo(ContainSubstring("NotReturned"))
		Eventually(startScript(folder, "back.sh")).Should(gexec.Exit(0))
		Eventually(inMembers(ns)).Should(Equal(start))
	})
})
