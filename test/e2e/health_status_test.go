package e2e

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("Health, as Karmada carries a status", Label("health", "carrying"), Ordered, ContinueOnFailure, func() {
	var namespace string
	inMember1 := func(apiVersion, kind string) string {
		return explainPolicy("PropagationPolicy", strings.ToLower(kind), fmt.Sprintf(
			"resourceSelectors: [{apiVersion: %s, kind: %s}], placement: {clusterAffinity: {clusterNames: [member1]}}", apiVersion, kind))
	}
	workload := func(name, spec, image, container string) string {
		return explainObject("apps/v1", "Deployment", name, fmt.Sprintf(`spec: {%s selector: {matchLabels: {app: %s}},
  template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: main, image: %q, %s}]}}}`, spec, name, image, container))
	}

	BeforeAll(runPods)
	BeforeEach(func() {
		usePrism(observe)
		namespace = newNamespace()
	})

	It("tells of a failed Job that never ends, and goes by the member's conditions once they are carried", func() {
		applyYAML(namespace, inMember1("batch/v1", "Job")+explainObject("batch/v1", "Job", "export", fmt.Sprintf(
			`spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}}}`, controlplane.CrashingImage)))
		explainAwait(namespace, "job.batch:export", explainFinding(finding.Unhealthy, "BackoffLimitExceeded: Job has reached"),
			explainFinding(finding.StatusNotWritten, "FailureTarget", "never ends", "rolloutStatus.enabled"))
		Expect(runPluginIn(namespace, "", "explain", "job/export", "--direct")).To(pluginExits(0, "StatusNotWritten"))

		DeferCleanup(plane.RemoveInterpreters, ctx)
		Expect(plane.InstallInterpreters(ctx)).To(Succeed())
		Expect(member1.Kubectl(ctx, "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=baseline")).NotTo(BeEmpty())
		applyYAML(namespace, inMember1("apps/v1", "Deployment")+workload("patient", "", controlplane.CrashingImage, "")+
			workload("hasty", "progressDeadlineSeconds: 1,", controlplane.CrashingImage, "")+
			workload("root", "", "nginx:1", "securityContext: {capabilities: {add: [SYS_ADMIN]}}"))
		explainAwait(namespace, "deployment.apps:hasty", explainFinding(finding.RolloutStuck, "ProgressDeadlineExceeded", "timed out progressing"))
		explainAwait(namespace, "deployment.apps:root", explainFinding(finding.PodsRefused, "violates PodSecurity", "SYS_ADMIN"))
		explainAwait(namespace, "deployment.apps:patient", HaveField("Health", prismv1alpha1.HealthProgressing), HaveField("Findings", BeEmpty()))
		explainAwait(namespace, "job.batch:export", Not(explainFinding(finding.StatusNotWritten)))
	})

	It("is unknown, with the script's error, while Karmada cannot read the member's status", Label("soak"), func() {
		applyYAML(namespace, inMember1("apps/v1", "Deployment")+workload("web", "", "nginx:1", ""))
		explainAwait(namespace, explainWeb, HaveField("Health", prismv1alpha1.HealthHealthy))
		script := explainObject("config.karmada.io/v1alpha1", "ResourceInterpreterCustomization", "broken-reflection",
			`spec: {target: {apiVersion: apps/v1, kind: Deployment}, customizations: {statusReflection: {
  luaScript: 'function ReflectStatus(object) return object.status.nothing.here end'}}}`)
		applyYAML("", script)
		DeferCleanup(plane.Karmada.Delete, ctx, "", script)
		Eventually(func(g Gomega) {
			g.Expect(member1.Kubectl(ctx, "delete", "pods", "--all", "-n", namespace, "--wait=false")).Error().NotTo(HaveOccurred())
			g.Expect(bindingStatus(namespace, explainWeb)()).To(And(HaveField("Health", prismv1alpha1.HealthUnknown),
				explainFinding(finding.StatusNotCollected, "member1", "attempt to index")))
		}).WithPolling(time.Second).Should(Succeed())
	})
})
