//go:build packaging

package install

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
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

	// To the API server, a token whose account was deleted is as one that has expired.
	It("has tokens that last a day, and gets new ones without a restart after they ended with the maintainer down", func() {
		for _, secret := range []string{"karmada-prism-kubeconfig", "karmada-prism-scraper"} {
			claims, err := base64.RawURLEncoding.DecodeString(strings.Split(string(secretKey(secret, "token")), ".")[1])
			Expect(gjson.GetBytes(claims, "exp").Int()-gjson.GetBytes(claims, "iat").Int(), err).To(BeEquivalentTo(24 * 60 * 60))
		}
		servers, maintainers := kubelet.podsWith("--secure-port=8443"), kubelet.podsWith("maintain")
		maintainer := maintainers[len(maintainers)-1].cmd.Process
		Expect(maintainer.Signal(syscall.SIGSTOP)).To(Succeed())
		for _, account := range []string{"karmada-prism", "karmada-prism-scraper"} {
			kubectl(plane.Karmada, "-n", "karmada-system", "delete", "serviceaccount", account)
			kubectl(plane.Karmada, "-n", "karmada-system", "create", "serviceaccount", account)
		}
		Eventually(scrape).ShouldNot(HavePrefix("200"))
		Expect(maintainer.Signal(syscall.SIGCONT)).To(Succeed())

		Eventually(scrape).Should(HavePrefix("200"))
		// Only Prism binds this, and its open watches are not enough for a write.
		Expect(plane.Karmada.Apply(ctx, "default", strings.Replace(widget, "name: first", "name: second", 1))).To(Succeed())
		Eventually(polled(plane.Karmada, "get", "resourcebindings")).Should(ContainSubstring("second-widget"))
		Expect(kubelet.podsWith("--secure-port=8443")).To(HaveLen(len(servers)))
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

	It("uninstalls the APIService first, and leaves nothing but the rules", func() {
		Expect(plane.Karmada.Apply(ctx, "", `{apiVersion: rules.karmada-prism.io/v1alpha1, kind: PlacementRule,
  metadata: {name: kept}, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}], minClusters: 1}}`)).To(Succeed())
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
		kubectl(plane.Karmada, "get", "placementrule/kept")
		kubectl(plane.Karmada, "create", "namespace", "passing")
		kubectl(plane.Karmada, "delete", "namespace", "passing", "--timeout=2m")
	})

	It("installs by Kustomize with no token made by hand, reads every group, and changes no member", func() {
		folder := filepath.Join(plane.Root, "artifacts/deploy/karmada-assist")
		Expect(plane.RestartControllerManager(ctx)).To(Succeed())
		kubectl(plane.Karmada, "apply", "--kustomize", folder)
		Expect(host.Apply(ctx, "", `{apiVersion: v1, kind: Namespace, metadata: {name: karmada-system}}`)).To(Succeed())
		storeKubeconfig("karmada-system", "karmada-controller-manager-config", "karmada.config")
		pods := strings.ReplaceAll(kubectl(host, "kustomize", filepath.Join(plane.Root, "artifacts/deploy/host")),
			"image: karmada-prism", "image: "+kubelet.imageName)
		Expect(host.Apply(ctx, "", pods)).To(Succeed())

		Eventually(views).Should(ContainSubstring("widget.example.io:first"))
		expectNoImpersonation("after-kustomize")
		// A tool that applies the folder again has nothing to undo.
		added := polled(plane.Karmada, "get", "clusterrole/karmada-prism:observe-added", "-o=jsonpath={.metadata.resourceVersion}")
		before, err := added()
		kubectl(plane.Karmada, "apply", "--kustomize", folder)
		Expect(added()).To(Equal(before), "%v", err)

		Expect(host.Delete(ctx, "", pods)).To(Succeed())
		Eventually(kubelet.idle).Should(BeTrue())
		kubectl(host, "-n", "karmada-system", "delete", "secret/karmada-prism-kubeconfig")
		kubectl(plane.Karmada, "delete", "--kustomize", folder, "--selector=!resourcetemplate.karmada.io/deletion-protected")
		kubectl(plane.Karmada, "get", "placementrule/kept")
		kubectl(plane.Karmada, "-n", "karmada-system", "delete", "--ignore-not-found",
			"secret/karmada-prism-certs", "lease/karmada-prism", "configmap/karmada-prism-settings")
		kubectl(plane.Karmada, "-n", "karmada-system", "delete", "configmaps", "--selector=karmada-prism.io/history")
	})

	// This shows that expectNoImpersonation can fail.
	It("would be passed on to members by unifiedAuth, with a role for all groups", func() {
		kubectl(plane.Karmada, "create", "clusterrolebinding", "wildcard", "--clusterrole=cluster-admin",
			"--serviceaccount=karmada-system:karmada-prism")
		DeferCleanup(func() { kubectl(plane.Karmada, "delete", "clusterrolebinding/wildcard") })
		Eventually(impersonated).Should(ContainSubstring("karmada-prism"))
	})
})
