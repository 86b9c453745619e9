//go:build packaging

package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const (
	customizationKind = "resourceinterpretercustomizations"
	ownCustomization  = `
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: own}
spec:
  target: {apiVersion: apps/v1, kind: StatefulSet}
  customizations: {statusReflection: {luaScript: "function ReflectStatus(o) return o.status end"}}`
	// Nothing calls it, since the spec has no workload of its kind.
	ownWebhook = `
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterWebhookConfiguration
metadata: {name: own}
webhooks:
  - name: status.example.com
    rules: [{operations: [AggregateStatus], apiGroups: [apps], apiVersions: [v1], kinds: [DaemonSet]}]
    clientConfig: {url: "https://127.0.0.1:1/interpret"}
    interpreterContextVersions: [v1alpha1]`
)

var _ = Describe("The value rolloutStatus.enabled", Ordered, func() {
	const (
		namespace, on           = "rollout", "rolloutStatus.enabled=true"
		deployments, daemonSets = "karmada-prism-deployment", "karmada-prism-daemonset"
		jobs                    = "karmada-prism-job"
	)
	customizations := func() []string {
		return strings.Fields(kubectl(plane.Karmada, "get", customizationKind, "-o=jsonpath={.items[*].metadata.name}"))
	}
	doctor := func() string {
		out, _ := plane.Karmada.KubectlCommand(ctx, "prism", "doctor", "-o=json").Output() // Other checks may fail.
		return string(out)
	}

	BeforeAll(func() {
		newNamespace(namespace)
		karmadaFromScripts(namespace)
		Expect(plane.Karmada.Apply(ctx, "", ownCustomization)).To(Succeed())
		kubectl(plane.Karmada, "apply", "--filename", filepath.Join(plane.Root, "artifacts/interpreters/job.yaml"))
		DeferCleanup(func() {
			kubectl(plane.Karmada, "delete", customizationKind+",resourceinterpreterwebhookconfigurations", "--all")
		})
	})

	It("installs the customizations, but not for a kind or a name that the user has, and says so", func() {
		Expect(run(deploy(namespace, on))).To(ContainSubstring("apiGroups: [karmada-prism.io]"))
		Expect(customizations()).To(ConsistOf(deployments, daemonSets, jobs, "own"))
		steps := kubelet.podsWith("prepare")
		Expect(os.ReadFile(steps[len(steps)-1].log)).To(And(
			ContainSubstring("StatefulSets is left to the customization own"),
			ContainSubstring("chart did not install")))
		Expect(doctor()).To(And(
			ContainSubstring("StatefulSets are left to the customization own"),
			ContainSubstring("carry it for DaemonSets, Deployments, Jobs")))
	})

	It("has Karmada refuse a later customization by name, and gives way to a later webhook", func() {
		later := strings.NewReplacer("own", "later", "StatefulSet", "Deployment").Replace(ownCustomization)
		Expect(plane.Karmada.Apply(ctx, "", later)).To(MatchError(ContainSubstring(deployments)))
		Expect(plane.Karmada.Apply(ctx, "", ownWebhook)).To(Succeed())
		Eventually(customizations).Should(ConsistOf(deployments, jobs, "own"))
	})

	It("brings its own up to date in an upgrade", func() {
		const older = `{"spec":{"customizations":{"statusReflection":{"luaScript":"function ReflectStatus() end"}}}}`
		for _, name := range []string{deployments, jobs} {
			kubectl(plane.Karmada, "patch", customizationKind, name, "--type=merge", "--patch", older)
		}
		const differ = "Those for %s differ"
		Expect(doctor()).To(ContainSubstring(fmt.Sprintf(differ, "Deployments, Jobs")))
		run(deploy(namespace, on))
		Expect(doctor()).To(ContainSubstring(fmt.Sprintf(differ, "Jobs")))
		Expect(customizations()).To(ConsistOf(deployments, jobs, "own"))
	})

	It("removes its own, their conditions and nothing else when it is turned off, and on an uninstall", func() {
		kubectl(plane.Karmada, "create", "deployment", "reported", "--image=nginx")
		DeferCleanup(func() { kubectl(plane.Karmada, "delete", "deployment/reported") })
		kubectl(plane.Karmada, "patch", "deployment/reported", "--subresource=status", "--type=merge",
			`--patch={"status":{"replicas":1,"conditions":[{"type":"Available","status":"True","reason":"RunsEverywhere"}]}}`)
		run(deploy(namespace))
		Expect(kubectl(plane.Karmada, "get", "deployment/reported", "-o=jsonpath={.status}")).
			To(MatchJSON(`{"replicas":1}`))
		Expect(customizations()).To(ConsistOf(jobs, "own"))
		run(helm("rollback", releaseName, "--namespace", namespace))
		Expect(customizations()).To(ConsistOf(deployments, jobs, "own"))
		uninstall(namespace)
		Expect(customizations()).To(ConsistOf(jobs, "own"))
	})
})
