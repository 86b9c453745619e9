package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kube-openapi/pkg/util/proto"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

var _ = Describe("Standard clients", Label("server"), func() {
	var ns string
	var running context.Context
	BeforeEach(func() {
		usePrism(observe)
		ns = newNamespace()
		var stop context.CancelFunc
		running, stop = context.WithCancel(ctx)
		DeferCleanup(stop)
	})

	It("kubectl gets, watches, waits and describes", func() {
		apiCreate(ns, "first")
		watching := apiFollow(plane.Karmada.KubectlCommand(ctx, "get", "eb", "-n", ns, "--watch"))
		Eventually(watching).Should(gbytes.Say(`NAME +STATE +HEALTH +POLICY +CLUSTERS +OVERRIDES +FINDING +AGE\nconfigmap:first +Unmatched`))
		apiPropagate(ns)
		Eventually(watching).Should(gbytes.Say(`configmap:web +Propagated +\w+ +pp/web +member1 `))
		Expect(strings.Count(string(watching.Contents()), "NAME")).To(Equal(1))

		kubectl("wait", "-n", ns, "--for=condition=Applied", "--timeout=2m", "eb/configmap:web", "pm/propagationpolicy:web")
		Expect(kubectl("get", "eb", "-n", ns, "configmap:web", "-o", "wide")).To(MatchRegexp(`BINDING +ACTIONS +MESSAGE\n.* web-configmap `))
		Expect(kubectl("get", "pm", "-n", ns)).To(MatchRegexp(`propagationpolicy:web +1 +1 +0 +1 +0 `))
		Expect(kubectl("get", "prism", "-n", ns, "-o", "name")).To(And(
			ContainSubstring("effectivebinding.karmada-prism.io/configmap:web"),
			ContainSubstring("policymatch.karmada-prism.io/propagationpolicy:web")))
		Expect(kubectl("describe", "eb", "-n", ns, "configmap:web")).To(MatchRegexp(`State: +Propagated`))
		Expect(kubectl("get", "eb", "-n", ns, "configmap:web", "--subresource=manifests")).To(MatchRegexp(`member1 +Applied +0 `))
		Expect(kubectl("get", "eb", "-n", ns, "configmap:web", "--subresource=manifests", "-o", "yaml")).To(ContainSubstring("kind: ConfigMap"))
	})

	It("kubectl serves the cluster-scoped twins alike", func() {
		watching := apiFollow(plane.Karmada.KubectlCommand(ctx, "get", "cpm", "--watch"))
		applyYAML("", strings.ReplaceAll(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NAME}
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: NAME}
spec:
  resourceSelectors: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: NAME}]
  placement: {clusterAffinity: {clusterNames: [member2]}}
`, "NAME", ns))
		Eventually(watching).Should(gbytes.Say(`clusterpropagationpolicy:%s +1 +1 +0 +1 +0 `, ns))
		name := "clusterrole.rbac.authorization.k8s.io:" + ns
		Expect(kubectl("get", "ceb", "--field-selector=matchedPolicy=clusterpropagationpolicy:"+ns)).To(MatchRegexp(`%s +Propagated +\w+ +cpp/%s +member2 `, name, ns))
		Expect(prismClient.ClusterEffectiveBindings().GetManifests(ctx, name, prismv1alpha1.ManifestsOptions{Cluster: "member2"})).To(HaveField("Items", HaveLen(1)))
	})

	It("kubectl explains and validates, from a merged OpenAPI that stays valid", func() {
		for _, format := range []string{"plaintext", "plaintext-openapiv2"} {
			Eventually(tryKubectl).WithArguments("explain", "eb.status.state", "--output="+format).Should(ContainSubstring("first that applies"))
		}
		document, err := kubeClient.Discovery().OpenAPISchema()
		Expect(err).NotTo(HaveOccurred())
		models, err := proto.NewOpenAPIData(document)
		Expect(err).NotTo(HaveOccurred())
		Expect(models.ListModels()).To(ContainElement("io.karmada-prism.v1alpha1.PropagationPreview"))
		names := models.ListModels()
		if os.Getenv("KARMADA_VERSION") != "" {
			// That Karmada's own aggregated server links another Kubernetes, and redefines these.
			names = slices.DeleteFunc(names, func(name string) bool {
				return strings.HasSuffix(name, "meta.v1.Status_v2") || strings.HasSuffix(name, "meta.v1.ListMeta_v2")
			})
		}
		Expect(names).NotTo(ContainElement(MatchRegexp(`(/|_v\d+$)`)), "no Go paths, and no shared type redefined")

		const question = `{"apiVersion":"karmada-prism.io/v1alpha1","kind":"PropagationPreview","spec":{"apply":[
			{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"web","namespace":"NS"}}]}}`
		applyYAML(ns, apiPolicy)
		Eventually(tryKubectl).WithArguments("get", "pm", "-n", ns).Should(ContainSubstring("web"))
		out, err := plane.Karmada.KubectlWithInput(ctx, strings.Replace(question, "NS", ns, 1), "create", "-f", "-", "-o", "json")
		Expect(err).NotTo(HaveOccurred())
		var answer prismv1alpha1.PropagationPreview
		Expect(json.Unmarshal([]byte(out), &answer)).To(Succeed())
		Expect(answer.Status.Objects).To(ConsistOf(HaveField("After.Clusters", ConsistOf(HaveField("Name", "member1")))))
		settings := fmt.Sprintf(`{"karmada-version":%q,"reconcile":"observe"}`, plane.Version)
		Expect(answer.Annotations).To(HaveKeyWithValue("karmada-prism.io/settings", MatchJSON(settings)))
		Expect(apiError(plane.Karmada.KubectlWithInput(ctx, strings.Replace(question, "apply", "aply", 1), "create", "-f", "-"))).To(MatchError(ContainSubstring("aply")))
		Expect(prism.Log()).NotTo(ContainSubstring("SHOULD NOT HAPPEN"))
	})

	It("Argo CD finds nothing to cache, as it takes what discovery says can be listed and watched", func() {
		served := func(verbs string) string {
			return kubectl("api-resources", "--api-group=karmada-prism.io", "--verbs="+verbs, "-o", "name")
		}
		Eventually(served).WithArguments("list").Should(ContainSubstring("effectivebindings"))
		Expect(served("list,watch")).To(BeEmpty())
	})

	It("garbage collection, namespace deletion and Karmada pass the views by", func() {
		Expect(kubectl("api-resources", "--api-group=karmada-prism.io", "--verbs=delete", "-o", "name")).To(BeEmpty())
		applyYAML(ns, strings.Replace(apiPolicy, "{apiVersion", "{apiVersion: karmada-prism.io/v1alpha1, kind: EffectiveBinding}, {apiVersion", 1))
		apiCreate(ns, "web")
		bindings := func() string { return kubectl("get", "resourcebindings", "-n", ns, "-o", "name") }
		Eventually(bindings).Should(MatchRegexp(`^[^\n]*/web-configmap\s*$`))
		// Karmada orphans a Work that its cache still lacks when the binding goes.
		explainAwait(ns, "configmap:web", explainCluster("member1", prismv1alpha1.WorkApplied))
		apiDelete(ns, "web")
		Eventually(bindings).Should(BeEmpty())
		kubectl("delete", "namespace", ns, "--timeout=2m")
		Eventually(apiList).WithArguments(ns, metav1.ListOptions{}).Should(HaveField("Items", BeEmpty()))
	})

	It("controller-runtime reads through its client and its cache", func() {
		apiCreate(ns, "a")
		ctrllog.SetLogger(GinkgoLogr)
		scheme := runtime.NewScheme()
		Expect(prismv1alpha1.AddToScheme(scheme)).To(Succeed())
		direct, err := client.New(plane.Karmada.Config, client.Options{Scheme: scheme})
		Expect(err).NotTo(HaveOccurred())
		var list prismv1alpha1.EffectiveBindingList
		Expect(direct.List(ctx, &list, client.InNamespace(ns), client.MatchingFields{"status.state": "Unmatched"})).To(Succeed())
		Expect(apiNames(&list)).To(ConsistOf("configmap:a"))

		cached, err := ctrlcache.New(plane.Karmada.Config, ctrlcache.Options{Scheme: scheme})
		Expect(err).NotTo(HaveOccurred())
		go func() { _ = cached.Start(running) }()
		for _, name := range []string{"b", "c"} {
			apiCreate(ns, name)
			Eventually(func() error {
				return cached.Get(ctx, client.ObjectKey{Namespace: ns, Name: "configmap:" + name}, &prismv1alpha1.EffectiveBinding{})
			}).Should(Succeed())
		}
	})

	It("a metadata-only client, which prefers protobuf, lists and watches", func() {
		apiCreate(ns, "a")
		resource := prismv1alpha1.SchemeGroupVersion.WithResource("effectivebindings")
		metadataClient := metadata.NewForConfigOrDie(plane.Karmada.Config)
		Expect(metadataClient.Resource(resource).Namespace(ns).List(ctx, metav1.ListOptions{})).To(HaveField("Items", ConsistOf(HaveField("Name", "configmap:a"))))
		informer := metadatainformer.NewFilteredMetadataInformer(metadataClient, resource, ns, 0, cache.Indexers{}, nil).Informer()
		go informer.RunWithContext(running)
		Eventually(informer.HasSynced).Should(BeTrue())
		apiCreate(ns, "b")
		Eventually(informer.GetStore().ListKeys).Should(ConsistOf(ns+"/configmap:a", ns+"/configmap:b"))
	})

	It("the Go example lists and follows", func() {
		program := filepath.Join(GinkgoT().TempDir(), "go-client")
		build := exec.CommandContext(ctx, "go", "build", "-o", program, "./artifacts/go-client")
		build.Dir, build.Stderr = plane.Root, GinkgoWriter
		Expect(build.Run()).To(Succeed())
		apiCreate(ns, "web")
		out := apiFollow(exec.CommandContext(ctx, program, "--kubeconfig="+plane.Karmada.Kubeconfig, "--namespace="+ns))
		Eventually(out).Should(gbytes.Say("no policy holds configmap:web\nconfigmap:web is Unmatched"))
		applyYAML(ns, apiPolicy)
		Eventually(out).Should(gbytes.Say("configmap:web is Propagated"))
	})
})
