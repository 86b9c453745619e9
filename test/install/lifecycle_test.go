//go:build packaging

package install

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/karmada-prism/prism/test/controlplane"
)

const (
	// fleet is the namespace of this Karmada in the host.
	fleet      = "fleet"
	serverName = "karmada-prism.karmada-system.svc"
)

// A Widget is of a new API group, and has a wildcard policy that only Prism acts on.
const (
	widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.io}
spec:
  group: example.io
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`
	widget = `{apiVersion: example.io/v1, kind: Widget, metadata: {name: first, labels: {bundle: first}}}`
	bundle = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: bundle}
spec:
  resourceSelectors: [{apiVersion: "*", kind: "*", labelSelector: {matchLabels: {bundle: first}}}]
  placement: {}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, labels: {bundle: first}}}`
)

func prismMay(args ...string) bool {
	GinkgoHelper()
	args = append([]string{"auth", "can-i", "--as=" + controlplane.PrismUser}, args...)
	out, _ := plane.Karmada.KubectlCommand(ctx, args...).Output() // kubectl exits 1 for a no
	Expect(string(out)).To(Or(HavePrefix("yes"), HavePrefix("no")))
	return strings.HasPrefix(string(out), "yes")
}

// deleteSystemNamespace leaves the Karmada API server as an installer that was given another namespace does.
func deleteSystemNamespace() {
	kubectl(plane.Karmada, "create", "service", "externalname", "karmada-aggregated-apiserver",
		"--external-name=localhost")
	kubectl(plane.Karmada, "patch", "apiservice/v1alpha1.cluster.karmada.io", "--type=merge",
		`--patch={"spec":{"service":{"namespace":"default"},"caBundle":null,"insecureSkipTLSVerify":true}}`)
	kubectl(plane.Karmada, "delete", "namespace/karmada-system", "--timeout=2m")
}

var _ = Describe("A release on a Karmada from Helm, with no karmada-system", Ordered, func() {
	impersonated := func() (string, error) {
		return host.Kubectl(ctx, "get", "clusterrole/karmada-impersonator", "--output=jsonpath={.rules}")
	}
	views := func() (string, error) { return plane.Karmada.Kubectl(ctx, "get", "effectivebindings") }

	// expectNoImpersonation waits until unifiedAuth has passed a later change of rights on to the member.
	expectNoImpersonation := func(marker string) {
		GinkgoHelper()
		kubectl(plane.Karmada, "create", "clusterrolebinding", marker, "--clusterrole=cluster-admin", "--user="+marker)
		Eventually(impersonated).Should(ContainSubstring(marker))
		Expect(impersonated()).NotTo(ContainSubstring("prism"))
	}

	BeforeAll(func() {
		newNamespace(fleet)
		karmadaFromHelm(fleet)
		Expect(plane.RestartControllerManager(ctx, "--feature-gates=PropagateDeps=false")).To(Succeed())
		DeferCleanup(func() error { return plane.RestartControllerManager(ctx) })
		deleteSystemNamespace()
		// unifiedAuth works only on clusters that have an impersonator.
		kubectl(plane.Karmada, "patch", "clusters.cluster.karmada.io/"+host.Name, "--type=merge",
			`--patch={"spec":{"impersonatorSecretRef":{"namespace":"karmada-cluster","name":"member1"}}}`)
	})

	It("installs by `make deploy` with no values, and answers at once", func() {
		// MAKE=true leaves out building and pushing, since the node has the image.
		cmd := exec.Command("make", "-C", plane.Root, "deploy", "MAKE=true", "IMAGE=unused", "ARGS=", "NAMESPACE="+fleet)
		cmd.Env = helm().Env
		out, err := cmd.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", out)
		Expect(string(out)).To(ContainSubstring("--feature-gates=PropagateDeps=false"))
		Expect(string(out)).NotTo(ContainSubstring("PodSecurity"))
		kubectl(plane.Karmada, "get", "clustereffectivebindings")
		Eventually(polled(host, "-n", fleet, "get", "deployment/karmada-prism", "-o=jsonpath={.status.readyReplicas}")).
			Should(Equal("2"))
	})

	It("may only read, and not through the proxy to members", func() {
		Expect(prismMay("list", "secrets", "--all-namespaces")).To(BeTrue())
		Expect(prismMay("get", "clusters.cluster.karmada.io", "--subresource=proxy")).To(BeFalse())
		Expect(prismMay("create", "events")).To(BeFalse())
		Expect(prismMay("create", "works.work.karmada.io")).To(BeFalse())
		Expect(prismMay("update", "clusterroles/karmada-prism:observe")).To(BeFalse())
		expectNoImpersonation("after-observe")
	})

	It("sees the kinds of an API group that is added later", func() {
		Expect(plane.Karmada.Apply(ctx, "", widgetCRD)).To(Succeed())
		Eventually(func() error { return plane.Karmada.Apply(ctx, "default", widget) }).Should(Succeed())
		Eventually(views).Should(ContainSubstring("widget.example.io:first"))
	})

	It("upgrades to assist, with the dashboard gateway and monitoring", func() {
		dashboard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, "upstream")
		}))
		DeferCleanup(dashboard.Close)
		run(deploy(fleet, "mode=assist", "dashboard.enabled=true", "dashboard.upstream="+dashboard.URL,
			"serviceMonitor.enabled=true", "alertRules.enabled=true"))

		Expect(plane.Karmada.Apply(ctx, "default", bundle)).To(Succeed())
		Eventually(polled(host, "get", "configmaps")).Should(ContainSubstring("settings"))
		// A wildcard's claim is on the binding, not on the template.
		Eventually(polled(plane.Karmada, "get", "resourcebinding/first-widget", "-o=jsonpath={.spec.resource.kind}")).
			Should(Equal("Widget"))
		Expect(prismMay("patch", "widgets.example.io")).To(BeTrue())
		expectNoImpersonation("after-assist")

		Expect(scrape()).To(And(HavePrefix("200"), ContainSubstring("karmada_prism_fresh 1")))
		Expect(kubectl(host, "-n", fleet, "get", "prometheusrule/karmada-prism", "-o=json")).
			To(ContainSubstring("karmada_prism_fresh"))

		kubectl(plane.Karmada, "create", "serviceaccount", "viewer")
		kubectl(plane.Karmada, "create", "rolebinding", "viewer", "--clusterrole=karmada-prism:view",
			"--serviceaccount=default:viewer")
		token := kubectl(plane.Karmada, "create", "token", "viewer")
		gateway := "http://karmada-prism-dashboard." + fleet + ".svc:8000"
		list := gateway + "/apis/karmada-prism.io/v1alpha1/namespaces/default/effectivebindings"
		Eventually(fetch).WithArguments(http.DefaultClient, gateway+"/", "").Should(HaveSuffix("upstream"))
		Eventually(fetch).WithArguments(http.DefaultClient, list, token).Should(ContainSubstring("configmap:settings"))
		Expect(string(secretKey("karmada-prism-dashboard-kubeconfig", "kubeconfig"))).To(ContainSubstring("user: {}"))
	})

	It("rolls back, and loses the rights that it gained", func() {
		run(helm("rollback", releaseName, "1", "--namespace", fleet))
		Eventually(views).Should(ContainSubstring("configmap:settings"))
		Expect(prismMay("create", "works.work.karmada.io")).To(BeFalse())
		Expect(prismMay("patch", "deployments")).To(BeFalse())
		Expect(slices.Concat(prismObjects(host), prismObjects(plane.Karmada))).
			NotTo(ContainElement(Or(ContainSubstring("scraper"), ContainSubstring("dashboard"))))
	})

	It("waits for a certificate from cert-manager, and follows a new authority", func() {
		var upgrade errgroup.Group
		var out []byte
		upgrade.Go(func() (err error) {
			out, err = deploy(fleet, "certificate.source=cert-manager", "serviceMonitor.enabled=true").CombinedOutput()
			return err
		})
		fulfilCertificate()
		err := upgrade.Wait()
		Expect(err).NotTo(HaveOccurred(), "%s", out)
		Expect(prismMay("create", "secrets", "--namespace=karmada-system")).To(BeFalse())

		fulfilCertificate()
		Eventually(polled(plane.Karmada, "get", "apiservice/"+controlplane.PrismAPIService,
			"-o=go-template={{ base64decode .spec.caBundle }}")).
			Should(ContainSubstring(strings.TrimSpace(string(secretKey("karmada-prism-tls", "ca.crt")))))
		Eventually(scrape).Should(HavePrefix("200"))
		Eventually(views).Should(ContainSubstring("configmap:settings"))
	})

	It("leaves no APIService behind when a supplied certificate is for another name", func() {
		issueCertificate("mistaken", "another.example.com")
		refusal(deploy(fleet, "certificate.source=secret", "certificate.secretName=mistaken",
			"registration.answerTimeout=15s"))
		attempts := kubelet.podsWith("complete")
		Expect(os.ReadFile(attempts[len(attempts)-1].log)).
			To(And(ContainSubstring("x509"), ContainSubstring("Prism is not registered")))
		Expect(prismObjects(plane.Karmada)).NotTo(ContainElement(HavePrefix("apiservice")))
	})

	It("takes over from the binding controllers, with a supplied certificate", func() {
		issueCertificate("own", serverName)
		starve, err := plane.StarveDetectorFlag()
		Expect(err).NotTo(HaveOccurred())
		renderKarmadaChart(fleet, `controllerManager.controllers=*\,-binding`)
		// The chart copies these, and Prism must neither stop for the gate nor follow the skip.
		for _, flag := range []string{starve, "--feature-gates=StagedPropagation=true"} {
			kubectl(host, "-n", fleet, "patch", "deployment/fleet-controller-manager", "--type=json",
				`--patch=[{"op":"add","path":"/spec/template/spec/containers/0/command/-","value":"`+flag+`"}]`)
		}
		Expect(plane.RestartControllerManager(ctx, "--controllers=*,-binding", "--feature-gates=PropagateDeps=false", starve)).
			To(Succeed())
		run(deploy(fleet, "mode=full", "karmada.featureGates.PropagateDeps=false",
			"certificate.source=secret", "certificate.secretName=own"))
		kubectl(plane.Karmada, "patch", "configmap/settings", `--patch={"data":{"by":"full"}}`)
		Eventually(polled(host, "get", "configmap/settings", "-o=jsonpath={.data.by}")).Should(Equal("full"))
		expectNoImpersonation("after-full")
	})

	It("uninstalls the APIService first, and leaves nothing of its own", func() {
		kubectl(host, "-n", fleet, "delete", "secret/karmada-prism-tls") // cert-manager's
		mark, err := plane.Mark()
		Expect(err).NotTo(HaveOccurred())
		uninstall(fleet)
		writes, err := plane.WritesSince(mark)
		Expect(err).NotTo(HaveOccurred())
		deletions := slices.DeleteFunc(writes, func(w controlplane.Write) bool {
			return w.User != controlplane.AdminUser || w.Verb != "delete"
		})
		Expect(deletions[0].Resource).To(HavePrefix("apiservices"))
		kubectl(plane.Karmada, "create", "namespace", "passing")
		kubectl(plane.Karmada, "delete", "namespace", "passing", "--timeout=2m")
	})

	// This also shows that expectNoImpersonation can fail.
	It("differs from Kustomize's roles, which unifiedAuth passes on to members", func() {
		roles := filepath.Join(plane.Root, "artifacts/deploy/karmada/rbac-observe.yaml")
		kubectl(plane.Karmada, "apply", "--filename", roles)
		DeferCleanup(func() { kubectl(plane.Karmada, "delete", "--filename", roles) })
		Eventually(impersonated).Should(ContainSubstring("karmada-prism"))
	})
})
