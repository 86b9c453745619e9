package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/test/controlplane"
)

const causesPolicy = `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: all},
  spec: {placement: {clusterAffinity: {clusterNames: [member1, member2]}}, resourceSelectors: [
    {apiVersion: apps/v1, kind: Deployment}, {apiVersion: apps/v1, kind: StatefulSet},
    {apiVersion: apps/v1, kind: DaemonSet}, {apiVersion: batch/v1, kind: Job}]}}`

// failure is a workload that does not run, and its cause as a pattern.
type failure struct{ kind, name, image, spec, pod, container, cause string }

func (f failure) target() string { return strings.ToLower(f.kind) + "/" + f.name }

// manifest gives all workloads the same labels, so that their selectors overlap.
func (f failure) manifest() string {
	apiVersion, selector := "apps/v1", "selector: {matchLabels: {app: shop}},"
	if f.kind == "Job" {
		apiVersion, selector = "batch/v1", ""
	}
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s %s
  template: {metadata: {labels: {app: shop}}, spec: {%s containers: [{%s name: main, image: %q}]}}}}`,
		apiVersion, f.kind, f.name, f.spec, selector, f.pod, f.container, f.image)
}

const inBothMembers = ` in member1, member2[^\n]*\n +`

var (
	unpulled = failure{
		kind: "Deployment", name: "pull", image: controlplane.AbsentImage, spec: "replicas: 2,",
		cause: `ImageNotPulled  4 pods` + inBothMembers +
			`The container main cannot pull its image example.com/absent:1\. ` +
			`member1 says: example.com/absent:1: not found`,
	}
	unprobed = failure{
		kind: "DaemonSet", name: "probe", image: controlplane.UnreadyImage,
		container: "readinessProbe: {httpGet: {path: /ready, port: 80}, periodSeconds: 1, failureThreshold: 1},",
		cause: `ProbeFailed  2 pods` + inBothMembers +
			`The container main fails its readiness probe \(GET /ready on port 80\)\. ` +
			`member1 says: HTTP probe failed with statuscode: 503`,
	}
	podFailures = []failure{unpulled, unprobed, {
		kind: "Deployment", name: "crash", image: controlplane.CrashingImage,
		container: "terminationMessagePolicy: FallbackToLogsOnError,",
		cause:     `Crashed  2 pods` + inBothMembers + `The container main exits with code 1\.`,
	}, {
		kind: "StatefulSet", name: "memory", image: controlplane.HungryImage,
		container: "resources: {limits: {memory: 64Mi}},",
		cause:     `OutOfMemory  2 pods` + inBothMembers + `[^\n]* lack of memory, with a limit of 64Mi\.`,
	}, {
		kind: "Deployment", name: "large", image: "web:1", container: `resources: {requests: {cpu: "100"}},`,
		cause: `NoNodeFits  2 pods` + inBothMembers + `[^\n]*0/1 nodes are available: 1 Insufficient cpu\.`,
	}, {
		kind: "Deployment", name: "config", image: controlplane.UnconfiguredImage,
		container: "envFrom: [{configMapRef: {name: flags}}],",
		cause:     `BadConfig  2 pods` + inBothMembers + `[^\n]*configmap "flags" not found`,
	}, {
		kind: "Deployment", name: "init", image: "web:1", pod: "initContainers: [{name: migrate, image: crash}],",
		cause: `Crashed  2 pods` + inBothMembers + `The init container migrate exits with code 1\.`,
	}, {
		kind: "Job", name: "task", image: controlplane.CrashingImage, spec: "backoffLimit: 0,",
		pod:   "restartPolicy: Never,",
		cause: `Crashed  2 pods` + inBothMembers + `The container main exits with code 1\.`,
	}}
	refusals = []failure{{
		kind: "Deployment", name: "host", image: "web:1", pod: "hostNetwork: true,",
		cause: `PodsRefused ` + inBothMembers + `[^\n]*violates PodSecurity "baseline:latest": host namespaces[^\n]*`,
	}, {
		kind: "StatefulSet", name: "disk", image: "web:1",
		container: "resources: {requests: {ephemeral-storage: 2Gi}},",
		cause:     `PodsRefused ` + inBothMembers + `[^\n]*exceeded quota: disk, requested: [^\n]*`,
	}}
)

// indentedLines matches the rest of a tree's last branch, without the notes that follow the tree.
var indentedLines = regexp.MustCompile(`^ .*(\n .*)*`)

// causesIn returns the branch about members from the trees of some workloads, by the name of each.
func causesIn(ns string, failures []failure, flags ...string) map[string]string {
	GinkgoHelper()
	for _, f := range failures {
		flags = append(flags, f.target())
	}
	outcome := runPluginIn(ns, "", "explain", flags...)
	Expect(outcome.Out).NotTo(ContainSubstring("hunter2"), "a termination message holds logs")
	causes := map[string]string{}
	for text := range strings.SplitSeq(outcome.Out, "\n\n") {
		for _, f := range failures {
			if strings.HasPrefix(text, f.kind+" "+ns+"/"+f.name+" ") {
				_, rest, _ := strings.Cut(text, "└─ Causes in members\n")
				causes[f.name] = indentedLines.FindString(rest)
			}
		}
	}
	return causes
}

// expectCauses waits until each workload has its own cause, then what is given, and nothing else.
func expectCauses(ns string, failures []failure, then string, flags ...string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		causes := causesIn(ns, failures, flags...)
		for _, f := range failures {
			pattern := strings.ReplaceAll(f.cause, `\n +`, `\n[ │]+`)
			g.Expect(causes).To(HaveKeyWithValue(f.name, MatchRegexp(`^ +.─ `+pattern+then+`$`)))
		}
	}).Should(Succeed())
}

var _ = Describe("The causes in members", Label("cli", "member-causes"), func() {
	var ns string

	BeforeEach(func() {
		usePrism(observe)
		runPods()
		ns = newNamespace()
		applyYAML(ns, causesPolicy)
		for _, member := range plane.Members {
			Eventually(objectIn(member, "v1", "Namespace", "", ns)).ShouldNot(BeNil())
		}
	})

	It("are found by a tenant with one namespace, as far as their rights allow", func() {
		inMembers := func(args ...string) {
			GinkgoHelper()
			for _, member := range plane.Members {
				Expect(member.Kubectl(ctx, append(args, "--namespace="+ns)...)).NotTo(BeEmpty())
			}
		}
		inMembers("label", "namespace", ns, "pod-security.kubernetes.io/enforce=baseline")
		inMembers("create", "quota", "disk", "--hard=requests.ephemeral-storage=1Gi")
		for _, member := range plane.Members {
			Eventually(thing{"v1", "ResourceQuota", ns, "disk"}.field(member, "status", "used")).ShouldNot(BeNil())
		}
		all := slices.Concat(refusals, podFailures)
		for _, f := range all {
			applyYAML(ns, f.manifest())
		}
		user := ns + "-tenant"
		kubectl("create", "rolebinding", "tenant", "-n", ns, "--clusterrole=view", "--user="+user)
		as := func(groups ...string) string {
			GinkgoHelper()
			config, err := plane.Karmada.ConfigFor(user, groups...)
			Expect(err).NotTo(HaveOccurred())
			path, err := plane.Karmada.KubeconfigFor(config)
			Expect(err).NotTo(HaveOccurred())
			return "--kubeconfig=" + path
		}
		tenant := as()
		expectOnly := func(line, flag string) {
			GinkgoHelper()
			Eventually(causesIn).WithArguments(ns, []failure{unpulled}, flag).
				Should(HaveKeyWithValue("pull", MatchRegexp(`^ +└─ \? member1, member2  `+line+`$`)))
		}
		grant := func(name, verbs, resources string) {
			GinkgoHelper()
			inMembers("create", "role", name, "--verb="+verbs, "--resource="+resources)
			inMembers("create", "rolebinding", name, "--role="+name, "--user="+user)
		}
		const rights = `get on deployments and list on replicasets, pods, events in the namespace \S+\.`

		By("asking where Karmada has no proxy")
		expectOnly(`Not read: Karmada has no proxy to it\..*`, "--read-members")

		By("asking as an administrator")
		openProxy()
		expectCauses(ns, all, "")
		Eventually(bindingStatus(ns, "deployment.apps:large")).
			Should(showFinding("DoesNotFit"), "it foretells Pending pods")
		Expect(causesIn(ns, all, "--read-members=false")).To(And(HaveLen(len(all)), HaveEach(BeEmpty())))
		Expect(runPluginIn(ns, "", "wait", "--timeout=0", unpulled.target())).
			To(pluginExits(1, unpulled.cause+`\nTimed out`))
		for _, args := range [][]string{{"explain"}, {"wait", "--timeout=0"}} {
			out := runPluginIn(ns, "", args[0], append(args[1:], "-o", "json", unpulled.target())...).Out
			Expect(json.Valid([]byte(out))).To(BeTrue())
			Expect(out).To(MatchRegexp(`(?s)"inMembers".*"reason": "ImageNotPulled".*"name": "member2",\s+"pods": 2`))
		}

		By("asking without clusters/proxy")
		Expect(plane.OpenProxyAsJoined(ctx)).To(Succeed())
		expectOnly(`Not read: you need get on clusters/proxy, and in the member `+rights, tenant)

		By("asking with that, and no right in members")
		applyYAML("", fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s},
  rules: [{apiGroups: [cluster.karmada.io], resources: [clusters/proxy], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s},
  subjects: [{kind: User, name: %[1]s}]}`, user))
		expectOnly(`Not read: in the member you need `+rights, tenant)
		expectOnly(`Not read: the member does not let Karmada act as you\..* each of your groups\.`, as("unbound"))

		By("asking with pods alone")
		grant("pods", "list", "pods")
		silent := unprobed
		silent.cause, _, _ = strings.Cut(unprobed.cause, " member1 says")
		expectCauses(ns, append([]failure{unpulled, silent}, podFailures[2:]...),
			`\n +└─ \? member1, member2  Only its newest pods were read[^\n]*`, tenant)

		By("asking with all but Events")
		grant("workloads", "get,list", "deployments,replicasets,statefulsets,daemonsets,jobs")
		expectCauses(ns, []failure{silent},
			`\n +└─ \? member1, member2  Events not read: in the member you need list on events in the namespace \S+`,
			tenant)

		By("asking with every right")
		grant("events", "list", "events")
		expectCauses(ns, all, "", tenant)
	})

	It("follow an override that renames, a new revision and a cure", Label("soak"), func() {
		openProxy()
		applyYAML(ns, `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: rename},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], overrideRules: [{
    targetCluster: {clusterNames: [member2]},
    overriders: {plaintext: [{path: /metadata/name, operator: replace, value: other}]}}]}}`)
		web := unpulled
		web.image, web.cause = controlplane.CrashingImage, `Crashed  4 pods`+inBothMembers+`[^\n]*`
		applyYAML(ns, web.manifest())
		expectCauses(ns, []failure{web}, "")

		By("changing the image, which leaves the crashing pods where they are")
		web.image, web.cause = unpulled.image, strings.Replace(unpulled.cause, "4 pods", "2 pods", 1)
		applyYAML(ns, web.manifest())
		expectCauses(ns, []failure{web}, "")
		Expect(member1.Kubectl(ctx, "get", "pods", "-n", ns)).To(ContainSubstring("CrashLoopBackOff"))

		web.image = "web:1"
		applyYAML(ns, web.manifest())
		Expect(runPluginIn(ns, "", "wait", web.target(), "--timeout=2m")).To(pluginExits(0, "Done"))
		Expect(causesIn(ns, []failure{web})).To(HaveKeyWithValue("pull", ""))
	})

	It("are told of one member while another hangs, which is not asked once it is known to", Label("soak"), func() {
		openProxy()
		applyYAML(ns, unpulled.manifest())
		expectCauses(ns, []failure{unpulled}, "")
		DeferCleanup(reviveMember, member2)
		member2.Signal(syscall.SIGSTOP)
		began := time.Now()
		Expect(causesIn(ns, []failure{unpulled})).To(HaveKeyWithValue("pull",
			MatchRegexp(`(?s)ImageNotPulled  2 pods in member1 .*\? member2  Not read: it did not answer within 5s`)))
		Expect(time.Since(began)).To(BeNumerically("<", 20*time.Second))

		freezeMember(member2)
		Eventually(causesIn).WithArguments(ns, []failure{unpulled}).Should(HaveKeyWithValue("pull",
			And(ContainSubstring("2 pods in member1"), Not(ContainSubstring("member2")))))
	})
})
