//go:build packaging

package install

import (
	"fmt"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func dryRun(namespace string, values ...string) *exec.Cmd {
	cmd := deploy(namespace, values...)
	cmd.Args = append(cmd.Args, "--dry-run=server")
	return cmd
}

// install expects an answer as soon as Helm returns, and uninstalls after the spec. It returns the server's flags.
func install(namespace string, values ...string) []string {
	GinkgoHelper()
	DeferCleanup(uninstall, namespace)
	kubectl(plane.Karmada, "create", "configmap", "from-"+namespace)
	run(deploy(namespace, values...))
	Expect(kubectl(plane.Karmada, "get", "effectivebinding/configmap:from-"+namespace)).
		To(ContainSubstring("Unmatched"))
	servers := kubelet.podsWith("--secure-port=8443")
	return servers[len(servers)-1].container().Args
}

var _ = Describe("The chart", func() {
	It("installs on a Karmada from the scripts, with its gates", func() {
		const namespace = "scripts"
		newNamespace(namespace)
		karmadaFromScripts(namespace)
		Expect(run(dryRun(namespace, "karmada.copyFlags=false"))).NotTo(ContainSubstring("AllAlpha"))
		Expect(refusal(dryRun(namespace, "mode=full", "karmada.featureGates.PropagateDeps=true"))).
			To(ContainSubstring("Add -binding"))
		Expect(install(namespace)).To(ContainElement("--feature-gates=AllAlpha=true,AllBeta=true"))
	})

	It("installs on a Karmada from karmadactl, with its skips", func() {
		const namespace = "karmadactl"
		newNamespace(namespace)
		karmadaFromKarmadactl(namespace, "--skipped-propagating-apis", "batch/v1")
		Expect(install(namespace, "replicas=1")).To(ContainElement("--skipped-propagating-apis=batch/v1"))
	})

	It("installs on one of two Karmadas from the operator, once it is told which", func() {
		const namespace = "operator"
		newNamespace(namespace)
		karmadaFromOperator(namespace, "east")
		karmadaFromOperator(namespace, "west")
		kubectl(host, "-n", namespace, "delete", "secret/east-karmada-controller-manager-config")
		Expect(refusal(dryRun(namespace))).
			To(ContainSubstring("one of: east-karmada-controller-manager, west-karmada-controller-manager"))
		Expect(refusal(dryRun(namespace, "karmada.controllerManager=north"))).
			To(ContainSubstring("north is not a Karmada controller manager"))
		install(namespace, "karmada.controllerManager=west-karmada-controller-manager", "name=west-prism", "replicas=1")
	})

	It("installs in a namespace without Karmada, once it has a kubeconfig", func() {
		const namespace = "elsewhere"
		newNamespace(namespace)
		Expect(refusal(dryRun(namespace))).To(ContainSubstring("set karmada.kubeconfigSecret"))
		Expect(refusal(dryRun(namespace, "karmada.kubeconfigSecret=admin"))).To(ContainSubstring("has no Secret admin"))
		storeKubeconfig(namespace, "admin", "value")
		Expect(refusal(dryRun(namespace, "karmada.kubeconfigSecret=admin"))).To(ContainSubstring("It has: value"))
		install(namespace, "karmada.kubeconfigSecret=admin", "karmada.kubeconfigKey=value", "replicas=1",
			"clusterDomain=cluster.local")
		Expect(kubectl(plane.Karmada, "-n", "karmada-system", "get", "service/karmada-prism")).
			To(ContainSubstring(fmt.Sprintf("karmada-prism.%s.svc.cluster.local", namespace)))
	})
})
