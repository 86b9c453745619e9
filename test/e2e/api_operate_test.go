package e2e

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	certutil "k8s.io/client-go/util/cert"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismclientset "github.com/karmada-prism/prism/generated/clientset/versioned"
	"github.com/karmada-prism/prism/generated/informers/externalversions"
	"github.com/karmada-prism/prism/test/controlplane"
)

// apiMetric returns a getter, for Eventually, of a replica's metric.
func apiMetric(replica *controlplane.Prism, name string, labels ...string) func() (float64, error) {
	return func() (float64, error) {
		metrics, err := replica.Metrics(ctx)
		sum, _ := metrics.Sum(name, labels...)
		return sum, err
	}
}

// apiCuttableLink returns a kubeconfig for Prism that reaches Karmada through a
// proxy, and the switch that cuts the proxy off.
func apiCuttableLink() (kubeconfig string, setCut func(bool)) {
	GinkgoHelper()
	config, err := plane.Karmada.ConfigForServiceAccount(ctx, "karmada-system", "karmada-prism")
	Expect(err).NotTo(HaveOccurred())
	target, err := url.Parse(config.Host)
	Expect(err).NotTo(HaveOccurred())
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(config))
	Expect(err).NotTo(HaveOccurred())
	var cut atomic.Bool
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cut.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	setCut = func(now bool) {
		cut.Store(now)
		server.CloseClientConnections()
	}
	DeferCleanup(func() {
		setCut(true)
		server.Close()
	})
	config.Host = server.URL
	config.CAData, err = certutil.EncodeCertificates(server.Certificate())
	Expect(err).NotTo(HaveOccurred())
	kubeconfig, err = plane.Karmada.KubeconfigFor(config)
	Expect(err).NotTo(HaveOccurred())
	return kubeconfig, setCut
}

var _ = Describe("Operating Prism", Label("server"), func() {
	var ns string
	BeforeEach(func() {
		usePrism(observe)
		ns = newNamespace()
	})

	It("keeps an informer right, and one leader, across a switch of replica and a restart", func() {
		apiCreate(ns, "a", "b")
		running, stop := context.WithCancel(ctx)
		DeferCleanup(stop)
		factory := externalversions.NewSharedInformerFactoryWithOptions(prismclientset.NewForConfigOrDie(plane.Karmada.Config), 0, externalversions.WithNamespace(ns))
		store := factory.Prism().V1alpha1().EffectiveBindings().Informer().GetStore()
		factory.Start(running.Done())
		tiers := func() map[string]string {
			found := map[string]string{}
			for _, object := range store.List() {
				view := object.(*prismv1alpha1.EffectiveBinding)
				found[view.Spec.Resource.Name] = view.Labels["tier"]
			}
			return found
		}
		Eventually(tiers).Should(Equal(map[string]string{"a": "front", "b": "front"}))
		page := apiList(ns, metav1.ListOptions{Limit: 1})
		Eventually(apiMetric(prism, "karmada_prism_leader")).Should(BeEquivalentTo(1))

		other, err := plane.StartPrism(ctx, controlplane.PrismOptions{Standby: true})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(other.Kill)
		Expect(apiMetric(other, "karmada_prism_leader")()).To(BeZero())
		open := apiWatch(ns, metav1.ListOptions{ResourceVersion: page.ResourceVersion})
		Expect(other.Route(ctx)).To(Succeed())
		Expect(prism.Stop(ctx)).To(Succeed())
		Eventually(open).Should(BeClosed())
		Expect(prism.Log()).To(ContainSubstring("Stopped leading"))
		apiDelete(ns, "b")
		Eventually(tiers).Should(Equal(map[string]string{"a": "front"}))
		Eventually(apiMetric(other, "karmada_prism_leader")).Should(BeEquivalentTo(1))

		By("refusing the first replica's versions, but keeping its UIDs")
		Eventually(apiWatch(ns, metav1.ListOptions{ResourceVersion: page.ResourceVersion})).Should(Receive(apiBeExpiredEvent()))
		Expect(apiError(prismClient.EffectiveBindings(ns).List(ctx, metav1.ListOptions{Continue: page.Continue}))).To(MatchError(apierrors.IsResourceExpired, "IsResourceExpired"))
		uid := apiList(ns, metav1.ListOptions{}).Items[0].UID
		Expect(uid).To(Equal(page.Items[0].UID))
		Expect(kubectl("get", "configmap", "-n", ns, "a", "-o", "jsonpath={.metadata.uid}")).NotTo(BeEquivalentTo(uid))

		By("missing nothing that changes while no replica runs")
		Expect(other.Stop(ctx)).To(Succeed())
		apiSetTier(ns, "a", "back")
		Expect(prism.Start(ctx)).To(Succeed())
		Eventually(tiers).Should(Equal(map[string]string{"a": "back"}))
	})

	It("stays ready and warns while it cannot reach Karmada, then leads again", func() {
		apiCreate(ns, "a")
		kubeconfig, setCut := apiCuttableLink()
		usePrism(observe, "--kubeconfig="+kubeconfig, "--leader-elect-lease-duration=4s", "--leader-elect-renew-deadline=3s", "--leader-elect-retry-period=500ms")
		DeferCleanup(prism.Stop, ctx)
		Eventually(apiMetric(prism, "karmada_prism_leader")).Should(BeEquivalentTo(1))
		get := func() (string, error) {
			out, err := plane.Karmada.KubectlCommand(ctx, "get", "eb", "-n", ns, "--show-labels").CombinedOutput()
			return string(out), err
		}

		setCut(true)
		apiSetTier(ns, "a", "back")
		Eventually(get).Should(And(ContainSubstring("tier=front"), ContainSubstring("Warning: Prism cannot reach the Karmada API server")))
		Eventually(apiMetric(prism, "karmada_prism_leader")).Should(BeZero())
		Expect(apiMetric(prism, "karmada_prism_fresh")()).To(BeZero())
		Expect(prism.Get(ctx, "/readyz")).To(BeEquivalentTo("ok"))

		setCut(false)
		Eventually(get).Should(And(ContainSubstring("tier=back"), Not(ContainSubstring("Warning"))))
		Eventually(apiMetric(prism, "karmada_prism_leader")).Should(BeEquivalentTo(1))
	})

	It("replaces its certificates and the caBundle without a restart", func() {
		served := func() ([]byte, error) {
			config, err := prism.Config(ctx)
			if err != nil {
				return nil, err
			}
			verified, err := rest.TLSConfigFor(config)
			if err != nil {
				return nil, err
			}
			connection, err := (&tls.Dialer{Config: verified}).DialContext(ctx, "tcp", strings.TrimPrefix(config.Host, "https://"))
			if err != nil {
				return nil, err
			}
			defer connection.Close()
			return connection.(*tls.Conn).ConnectionState().PeerCertificates[0].AuthorityKeyId, nil
		}
		before, err := served()
		Expect(err).NotTo(HaveOccurred())
		kubectl("delete", "secret", "-n", "karmada-system", "karmada-prism-certs")
		Eventually(served).ShouldNot(Equal(before))
		apiCreate(ns, "a")
		Expect(kubectl("get", "apiservice", controlplane.PrismAPIService, "-o", "jsonpath={.spec.insecureSkipTLSVerify}")).To(BeEmpty())
	})

	It("serves a supplied certificate, then writes nothing but its Lease, and logs JSON", func() {
		expectStockIdle()
		writes := recordWritesOnceConverged(ns)
		Expect(prism.Stop(ctx)).To(Succeed())
		useSetup(controlplane.Setup{Prism: controlplane.PrismOptions{SuppliedCertificate: true, Flags: []string{"--logging-format=json"}}})
		apiCreate(ns, "a")
		Expect(writes()).To(BeEmpty())
		Expect(prism.Log()).To(MatchRegexp(`\{.*"msg":"Finished the first sync".*\}`))
	})

	It("counts in its metrics what it serves", func() {
		apiPropagate(ns)
		applyYAML(ns, strings.ReplaceAll(apiPolicy, "web", "typo"))
		Eventually(func(g Gomega) {
			selector := metav1.ListOptions{FieldSelector: "status.state=Propagated"}
			clusterScoped, err := prismClient.ClusterEffectiveBindings().List(ctx, selector)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(apiMetric(prism, "karmada_prism_objects", "state", "Propagated")()).To(BeEquivalentTo(len(apiList("", selector).Items) + len(clusterScoped.Items)))
			g.Expect(apiMetric(prism, "karmada_prism_findings", "on", "policy")()).To(BeNumerically(">", 0))
		}).Should(Succeed())
		Expect(prism.Metrics(ctx)).To(HaveKey("karmada_prism_evaluation_duration_seconds"))
	})

	It("has no right, in observe, to write what Karmada owns", func() {
		for _, resource := range []string{"works.work.karmada.io", "resourcebindings.work.karmada.io", "deployments.apps", "secrets"} {
			Expect(apiError(tryKubectl("auth", "can-i", "patch", resource, "-n", "karmada-system", "--as="+controlplane.PrismUser))).To(HaveOccurred())
			kubectl("auth", "can-i", "watch", resource, "--all-namespaces", "--as="+controlplane.PrismUser)
		}
	})

	It("has host manifests that a real API server accepts, under the restricted Pod Security level", func() {
		Expect(member2.Apply(ctx, "", `{apiVersion: v1, kind: Namespace, metadata: {name: karmada-system, labels: {pod-security.kubernetes.io/warn: restricted}}}`)).To(Succeed())
		Expect(member2.Kubectl(ctx, "apply", "--dry-run=server", "--warnings-as-errors", "-k", filepath.Join(plane.Root, "artifacts/deploy/host"))).
			To(ContainSubstring("deployment.apps/karmada-prism created"))
	})
})
