package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

var _ = Describe("kubectl prism diff", Label("preview", "tools"), func() {
	var ns string
	BeforeEach(func() {
		usePrism(observe)
		ns = newNamespace()
	})
	use := func(text string, command ...string) {
		GinkgoHelper()
		Expect(plane.Karmada.KubectlWithInput(ctx, text, append(command, "-n", ns, "-f", "-")...)).Error().NotTo(HaveOccurred())
		Expect(runPluginIn(ns, text, "wait", "-f", "-", "--for=applied", "--timeout=2m")).To(HaveField("Code", 0))
	}
	diff := func(text string, flags ...string) pluginOutcome {
		return runPluginIn(ns, text, "diff", append(flags, "-f", "-")...)
	}
	policy := func(fields string) string {
		return explainPolicy("PropagationPolicy", "web", explainSelectWeb+", "+fields)
	}
	web := explainDeployment("nginx:1")

	DescribeTable("keeps a field that is left out only where kubectl does", func(first, second string, kept bool) {
		use(policy(explainToMember1)+web, strings.Fields(first)...)
		wider, flags := policy("placement: {clusterTolerations: [{key: a, operator: Exists}]}"), strings.Fields(second)[1:]
		answer := diff(wider, flags...)
		use(wider, strings.Fields(second)...)
		if kept {
			Expect(answer.Out).NotTo(ContainSubstring("member2"))
			Expect(answer.Err).To(ContainSubstring("clusterAffinity"))
			Expect(errorOf(objectIn(member2, "apps/v1", "Deployment", ns, "web"))()).To(beNotFound())
		} else {
			Expect(answer).To(pluginExits(1, `member1 \(2\) → member1 \(2\), member2 \(2\)`))
			Expect(objectIn(member2, "apps/v1", "Deployment", ns, "web")()).NotTo(BeNil())
		}
	},
		Entry(nil, "create", "apply", true),
		Entry(nil, "apply", "apply", false),
		Entry(nil, "apply --server-side", "apply --server-side", false),
		Entry(nil, "create", "apply --server-side --force-conflicts", true),
	)

	It("gives the API server's own refusals", func() {
		use(policy(explainToMember1)+web, "apply")
		exported := kubectl("get", "pp/web", "-n", ns, "-o", "yaml")
		kubectl("annotate", "pp/web", "-n", ns, "edited=since")
		for text, cause := range map[string]string{
			strings.ReplaceAll(web, "app: web", "app: other"):      "field is immutable",
			strings.Replace(web, "replicas: 2", "replicas: -3", 1): "greater than or equal to 0",
			exported: "has been modified",
		} {
			Expect(diff(text)).To(pluginFails(cause))
		}
		Expect(runPluginIn(ns+"-absent", web, "diff", "-f", "-")).To(pluginFails("not found"))
	})

	It("shows what lifting a suspension releases", func() {
		use(policy(explainToMember1)+web, "apply")
		kubectl("patch", "pp/web", "-n", ns, "--type=merge", "-p", `{"spec":{"suspension":{"dispatching":true}}}`)
		explainAwait(ns, explainWeb, explainCluster("member1", prismv1alpha1.WorkSuspended))
		kubectl("scale", "deploy/web", "-n", ns, "--replicas=0")
		Eventually(explainWork("member1", "Deployment", ns, "web")).Should(explainManifest(ContainSubstring(`"replicas":0`)))
		Eventually(diff).WithArguments(policy(explainToMember1 + ", suspension: {dispatching: false}")).
			Should(pluginExits(1, `scales down in member1, from 2 to 0`))
	})

	It("replaces and prunes as a Helm upgrade does", Label("soak"), func() {
		chart, kubeconfig := GinkgoT().TempDir(), "--kubeconfig="+plane.Karmada.Kubeconfig
		helm := func(args ...string) string {
			GinkgoHelper()
			out, err := exec.CommandContext(ctx, cmp.Or(os.Getenv("HELM"), "helm"), append(args, "-n", ns, kubeconfig)...).Output()
			Expect(err).NotTo(HaveOccurred())
			return string(out)
		}
		write := func(selector, name string) {
			text := pipelinePolicy + strings.Replace(web, "{containers:", "{"+selector+"containers:", 1) + explainObject("v1", "ConfigMap", name, "")
			Expect(os.MkdirAll(filepath.Join(chart, "templates"), 0o700)).To(Succeed())
			Expect(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600)).To(Succeed())
			Expect(os.WriteFile(filepath.Join(chart, "templates", "all.yaml"), []byte(text), 0o600)).To(Succeed())
		}
		settle := func() {
			Expect(runPluginIn(ns, helm("get", "manifest", "shop"), "wait", "-f", "-", "--for=applied", "--timeout=2m")).To(HaveField("Code", 0))
		}
		write("nodeSelector: {disk: ssd}, ", "old")
		helm("install", "shop", chart)
		settle()
		previous := filepath.Join(GinkgoT().TempDir(), "previous.yaml")
		Expect(os.WriteFile(previous, []byte(helm("get", "manifest", "shop")), 0o600)).To(Succeed())
		Expect(diff(helm("template", "shop", chart), "--previous", previous)).To(pluginExits(0, "^No change"))

		write("", "new")
		for _, flags := range [][]string{{"--previous", previous}, {"--prune", "-l", "app.kubernetes.io/managed-by=Helm"}} {
			Expect(diff(helm("template", "shop", chart), flags...)).To(And(
				pluginExits(1, `ConfigMap \S+/old  deleted\n.*deleted from member1`), pluginExits(1, `\n- +nodeSelector:`),
				pluginExits(1, `/new  new\n`)))
		}
		helm("upgrade", "shop", chart)
		settle()
		Eventually(errorOf(objectIn(member1, "v1", "ConfigMap", ns, "old"))).Should(beNotFound())
		Expect(member1.Kubectl(ctx, "get", "deploy/web", "-n", ns, "-o", "yaml")).NotTo(MatchRegexp(`\n +nodeSelector:`))
	})
})
