package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/karmada-io/karmada/pkg/util/names"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

// waitRelease has one object that Karmada propagates, and one that it skips.
const waitRelease = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: NAME, labels: {app.kubernetes.io/instance: NAME}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: NAME, namespace: kube-system, labels: {app.kubernetes.io/instance: NAME}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: NAME}
spec:
  resourceSelectors:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    labelSelector: {matchLabels: {app.kubernetes.io/instance: NAME}}
  placement: {clusterAffinity: {clusterNames: [member1, member2]}}
`

var _ = Describe("kubectl prism wait", Label("cli", "wait"), Ordered, ContinueOnFailure, func() {
	var p pipeline

	BeforeAll(func() {
		runPods()
		openProxy()
	})

	BeforeEach(func() {
		usePrism(observe)
		p = newPipeline()
	})

	It("fails on a crash and on a stuck rollout, which explain explains, and passes once each is mended", func() {
		p.deployInVain(pipelineDeployment(controlplane.CrashingImage),
			`✗ Deployment \S+/web  Unhealthy\n.. member1  Unhealthy, 0/3 ready.*member2  Unhealthy, 0/3 ready`)
		Expect(p.explain("deploy/web")).To(pluginExits(0, `Propagated  Unhealthy\n.*`+
			`! member1  Applied  3 replicas  Unhealthy  0/3 ready.*`+
			`ReplicasNotReady.*0 of 3 replicas are ready\. Its pods have the cause`))
		Expect(kubectl("get", "eb", "-n", p.ns, "--field-selector=status.health=Unhealthy")).
			To(MatchRegexp(`deployment.apps:web +Propagated +Unhealthy .*ReplicasNotReady`))
		Eventually(apiMetric(prism, "karmada_prism_objects_by_health", "health", "Unhealthy")).
			Should(BeNumerically(">=", 1))
		Expect(p.wait("1m", "deploy/web", "--for=applied")).To(pluginExits(0, `1 of 1 object applied`))
		p.deploy(pipelineDeployment("nginx:1"))
		Expect(p.imagesIn(member1)).To(HaveExactElements("nginx:1", "nginx:1", "nginx:1"))

		By("changing only an override, which leaves the old pods serving")
		const image = "/spec/template/spec/containers/0/image"
		p.deployInVain(pipelineOverride(image, `"`+controlplane.UnreadyImage+`"`),
			`✗ Deployment \S+/web  Unhealthy\n.. member2  Unhealthy.*RolloutStuck`)
		Expect(p.explain("deploy/web")).To(pluginExits(0, `✓ member1 .*! member2 .*OverridePolicy \S+/local.*`+
			`RolloutStuck.*1 of 3 replicas are updated, with 3 of an earlier version left.*Undo the change`))
		p.deploy(pipelineOverride(image, `"nginx:2"`))
		Expect(p.imagesIn(member2)).To(HaveExactElements("nginx:2", "nginx:2", "nginx:2"))
		Expect(p.explain("deploy/web")).To(And(
			pluginExits(0, `Propagated  Healthy\n`), HaveField("Out", Not(ContainSubstring("Findings")))))
	})

	It("fails on a refused object, which explain explains, and passes once it is mended", func() {
		Expect(member2.Apply(ctx, p.ns, pipelineSettings("local"))).To(Succeed())
		p.deployInVain(pipelineSettings("red"),
			`✗ ConfigMap \S+/settings  Failed\n.*member2  Unhealthy, Work ApplyFailed\n.*already exists`)
		Expect(p.explain("cm/settings")).
			To(pluginExits(0, `! member2  ApplyFailed  Unhealthy\n.*already exists.*conflictResolution`))
		Expect(p.wait("1m", "cm/settings", "--for=rendered")).To(pluginExits(0, `1 of 1 object rendered`))
		p.deploy(pipelinePolicy + "  conflictResolution: Overwrite\n")
		Expect(member2.Kubectl(ctx, "get", "cm/settings", "-n", p.ns, "-o", "jsonpath={.data.colour}")).To(Equal("red"))
	})

	It("does not pass on nothing, nor with a skipped object unless that is ignored", func() {
		Expect(p.wait("0", "-l", "app=absent")).To(pluginExits(1, `No object matches the selector`))
		Eventually(p.wait).WithArguments("0", "deploy/absent").Should(pluginExits(1, `/absent  not found`))
		Eventually(p.wait).WithArguments("0", "pp/app").Should(pluginExits(1, `nothing to wait for`))

		applyYAML(p.ns, strings.ReplaceAll(waitRelease, "NAME", p.ns))
		release := "app.kubernetes.io/instance=" + p.ns
		Expect(p.wait("1m", "-l", release)).To(pluginExits(0, `1 of 1 object healthy`))
		skipped := pluginExits(1, `✗ Role kube-system/\S+  Skipped.*1 of 2 objects healthy`)
		Expect(p.wait("0", "-A", "-l", release)).To(skipped)
		Expect(p.wait("0", "cpp/"+p.ns)).To(skipped)
		policy := []string{"get", "cpm/clusterpropagationpolicy:" + p.ns,
			"-o", `jsonpath={.status.conditions[?(@.type=="Applied")].status}`}
		Expect(kubectl(policy...)).To(Equal("False"))

		kubectl("annotate", "cpp/"+p.ns, prismv1alpha1.IgnoreAnnotation+"=Skipped")
		Expect(p.wait("1m", "cpp/"+p.ns)).To(pluginExits(0, `1 of 1 object healthy`))
		kubectl("annotate", "cpp/"+p.ns, prismv1alpha1.IgnoreAnnotation+"-")
		kubectl("annotate", "-n", "kube-system", "role/"+p.ns, prismv1alpha1.IgnoreAnnotation+"=Skipped")
		Expect(p.wait("1m", "-A", "-l", release)).To(pluginExits(0, `that finding is ignored.*1 of 1 object healthy`))
		Expect(kubectl(policy...)).To(Equal("True"))
	})

	It("never passes before every pod has the image that was just applied", func() {
		for _, mode := range []string{observe, full} {
			usePrism(mode)
			for _, tag := range []string{"1", "2", "3", "1", "2"} {
				image := mode + ":" + tag
				p.deploy(pipelineDeployment(image))
				for _, member := range plane.Members {
					Expect(p.imagesIn(member)).To(HaveExactElements(image, image, image))
				}
			}
		}
	})

	It("waits for a Job to complete, and ends when one fails", func() {
		applyYAML(p.ns, explainPolicy("PropagationPolicy", "jobs", explainToBoth+", resourceSelectors: [{apiVersion: batch/v1, kind: Job}]"))
		job := func(name, image, more string) string {
			return explainObject("batch/v1", "Job", name,
				`spec: {backoffLimit: 0, template: {spec: {`+more+`restartPolicy: Never, containers: [{name: main, image: "`+image+`"}]}}}`)
		}
		p.deploy(job("done", "busybox", ""))
		p.deployInVain(job("running", controlplane.UnreadyImage, ""), `member1  Progressing\n[^\n]*has not completed`)
		Expect(p.wait("1m", "job/running", "--for=applied")).To(pluginExits(0, `1 of 1 object applied`))
		p.deployInVain(job("podless", "busybox", "priorityClassName: absent, "), `member1  Progressing\n[^\n]*has no pod`)
		applyYAML(p.ns, job("failing", controlplane.CrashingImage, ""))
		Expect(p.wait("2m", "job/failing")).To(pluginExits(1, `it has failed \(BackoffLimitExceeded: Job has reached.*Failed after`))
	})

	It("goes by Karmada's records, which need no right in a member, and never by time", func() {
		usePrism(full)
		kubectl("create", "role", "ci", "-n", p.ns, "--verb=get", "--resource=deployments,configmaps,effectivebindings")
		kubectl("create", "rolebinding", "ci", "-n", p.ns, "--role=ci", "--user=ci")
		applyYAML(p.ns, strings.Replace(pipelinePolicy, "spec:\n", "spec:\n  propagateDeps: true\n", 1))
		p.deploy(pipelineSettings("red") + strings.Replace(pipelineDeployment("nginx:1"),
			"{name: web, image", "{name: web, envFrom: [{configMapRef: {name: settings}}], image", 1))
		expectArrival := func(colour string) {
			GinkgoHelper()
			applyYAML(p.ns, pipelineSettings(colour))
			Expect(p.wait("1m", "deploy/web", "--as=ci")).To(pluginExits(0, `1 of 1 object healthy\.\n$`))
			for _, member := range plane.Members {
				Expect(member.Kubectl(ctx, "get", "cm/settings", "-n", p.ns, "-o", "jsonpath={.data.colour}")).To(Equal(colour))
			}
		}
		expectArrival("green")
		expectArrival("white")
		withoutHistory := []string{"cm/settings", "--direct", "--read-members=false"}
		Expect(p.wait("1m", withoutHistory...)).To(pluginExits(0, `1 of 1 object healthy`))

		By("holding Karmada back, so that Prism rewrites the Works and they stay Applied")
		karmada := plane.Component(controlplane.ControllerManager)
		DeferCleanup(func() { karmada.Signal(syscall.SIGCONT) })
		karmada.Signal(syscall.SIGSTOP)
		p.deployInVain(pipelineSettings("blue"), `member1  differs from its manifest\n.*/data/colour`)
		Expect(p.wait("4s", "deploy/web", "--as=ci")).To(pluginExits(1, `its dependency ConfigMap.*no record shows`))
		Expect(p.wait("0", withoutHistory...)).To(pluginExits(1, `no record shows`))
		Expect(bindingStatus(p.ns, "configmap:settings")()).To(HaveField("Health", prismv1alpha1.HealthProgressing))
		karmada.Signal(syscall.SIGCONT)
		expectArrival("blue")

		By("letting the Events go, as they do after an hour")
		for _, member := range plane.Members {
			kubectl("delete", "events", "-n", "karmada-es-"+member.Name, "--wait=false", "--field-selector=involvedObject.name="+
				names.GenerateWorkName("ConfigMap", "settings", p.ns))
		}
		Expect(p.wait("0", "cm/settings", "--as=ci")).To(pluginExits(0, `1 of 1 object healthy`))
		Expect(p.wait("0", withoutHistory...)).To(pluginExits(1, `no record shows`))
		Expect(p.wait("0", "cm/settings", "--direct")).To(pluginExits(0, `1 of 1 object healthy`))
	})

	It("passes after an edit of a label that it did not see, without reading a member", func() {
		applyYAML(p.ns, pipelinePolicy)
		p.deploy(pipelineDeployment("nginx:1"))
		// The edit must come in a later second than the last report.
		reported := time.Now().Unix()
		Eventually(func() int64 { return time.Now().Unix() }).Should(BeNumerically(">", reported+1))
		kubectl("label", "deploy/web", "-n", p.ns, "helm.sh/chart=web-2")
		Expect(p.wait("1m", "deploy/web")).To(pluginExits(0, `1 of 1 object healthy`))
		Expect(p.wait("1m", "deploy/web", "--direct", "--read-members=false")).To(pluginExits(0, `1 of 1 object healthy`))
	})

	It("does not pass while Prism is cut off from Karmada", func() {
		kubeconfig, setCut := apiCuttableLink()
		usePrism(observe, "--kubeconfig="+kubeconfig)
		DeferCleanup(prism.Stop, ctx)
		p.deploy(pipelineSettings("red"))
		setCut(true)
		applyYAML(p.ns, pipelineSettings("blue"))
		Eventually(func() pluginOutcome {
			outcome := p.wait("1s", "cm/settings")
			Expect(outcome.Code).To(Equal(1), outcome.Out+outcome.Err)
			return outcome
		}).Should(pluginExits(1, `Could not tell \(CutOff\)`))
		setCut(false)
		p.deploy(pipelineSettings("blue"))
	})

	It("follows a Helm release on which helm --wait times out", Label("soak"), func() {
		program, err := exec.LookPath(cmp.Or(os.Getenv("HELM"), "helm"))
		if err != nil {
			Skip("helm is neither in $HELM nor on the PATH")
		}
		home := GinkgoT().TempDir()
		helm := func(args ...string) (string, error) {
			command := exec.CommandContext(ctx, program, args...)
			command.Dir = home
			command.Env = append(os.Environ(),
				"HOME="+home, "KUBECONFIG="+plane.Karmada.Kubeconfig, "HELM_NAMESPACE="+p.ns)
			out, err := command.CombinedOutput()
			GinkgoWriter.Printf("$ helm %s\n%s", strings.Join(args, " "), out)
			return string(out), err
		}
		Expect(helm("create", "shop")).Error().NotTo(HaveOccurred())
		applyYAML(p.ns, explainPolicy("PropagationPolicy", "rest", explainToBoth+
			", resourceSelectors: [{apiVersion: v1, kind: Service}, {apiVersion: v1, kind: ServiceAccount}]"))
		release := []string{"-A", "-l", "app.kubernetes.io/instance=" + p.ns}
		upgrade := []string{"upgrade", "--install", p.ns, "./shop"}

		Expect(helm(upgrade...)).Error().NotTo(HaveOccurred())
		Expect(p.wait("2m", release...)).To(pluginExits(0, `3 of 3 objects healthy`))
		out, err := helm(append(upgrade, "--wait", "--timeout=5s")...)
		Expect(err).To(HaveOccurred())
		Expect(out).To(ContainSubstring("deadline exceeded"))
		Expect(helm(append(upgrade, "--set=image.repository=example.com/crash")...)).Error().NotTo(HaveOccurred())
		Expect(p.wait("5s", release...)).To(pluginExits(1, `✗ Deployment .*Timed out`))
		Expect(helm("rollback", p.ns, "1")).Error().NotTo(HaveOccurred())
		manifest, err := helm("get", "manifest", p.ns)
		Expect(err).NotTo(HaveOccurred())
		Expect(runPluginIn(p.ns, manifest, "wait", "-f", "-")).To(pluginExits(0, `3 of 3 objects healthy`))
		Expect(runPluginIn(p.ns, "", "drift", release...)).To(pluginExits(0, `No drift in 6 copies`))
	})
})
