package e2e

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func adoptWorkload(name, selector, image string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: ` + name + `}, spec: {
  selector: {matchLabels: {` + selector + `}}, template: {metadata: {labels: {app: ` + name + `, tier: web}},
  spec: {containers: [{name: web, image: "` + image + `", envFrom: [{configMapRef: {name: settings}}],
  readinessProbe: {httpGet: {port: 80}}}]}}}}
---
`
}

// adoptApp is the same in the member and on the control plane, but for these values.
func adoptApp(image, selector, settings, password string) string {
	return adoptWorkload("same", "app: same", "nginx:1") + adoptWorkload("newer", "app: newer", image) +
		adoptWorkload("reselected", selector, "nginx:1") +
		`{apiVersion: v1, kind: Service, metadata: {name: same}, spec: {selector: {app: same}, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {` + settings + `}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {user: admin, password: ` + password + `}}
---
`
}

// The ConfigMap goes as a dependency.
func adoptPolicy(resolution string) string {
	return `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: app}, spec: {
  conflictResolution: ` + resolution + `, propagateDeps: true,
  placement: {clusterAffinity: {clusterNames: [member1, member2]}},
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment},
    {apiVersion: v1, kind: Service}, {apiVersion: v1, kind: Secret}]}}`
}

var _ = Describe("An adoption", Label("cli", "adopt"), Ordered, func() {
	const ns, tenant = "e2e-adopted", "--as=e2e-adopter"
	app := adoptApp("nginx:2", "app: reselected, tier: web", "colour: blue", "new-password")
	inMember1 := func(args ...string) (string, error) { return member1.Kubectl(ctx, append(args, "-n", ns)...) }
	// foreseen returns the risks and the paths that differ of each object. member2, which has nothing, must have none.
	foreseen := func(stdin string) map[string][]string {
		GinkgoHelper()
		outcome := runPluginIn(ns, stdin, "diff", "-f", "-", "--fail-on=any", "-o", "json")
		var status prismv1alpha1.PropagationPreviewStatus
		Expect(json.Unmarshal([]byte(outcome.Out), &status)).To(Succeed(), outcome.Err)
		Expect(status).To(And(HaveField("Verdict", prismv1alpha1.VerdictFail), HaveField("Gaps", BeEmpty())))
		Expect(outcome.Out).NotTo(MatchRegexp(`-password|b2xkLXBhc3N3b3Jk|bmV3LXBhc3N3b3Jk`))
		facts := map[string][]string{}
		for _, object := range status.Objects {
			name := object.Resource.Kind + "/" + object.Resource.Name
			for _, risk := range object.Risks {
				facts[name] = append(facts[name], string(risk.Type)+"@"+risk.Cluster)
			}
			for _, m := range object.Manifests {
				for _, d := range m.Differences {
					if m.Cluster == member1.Name {
						facts[name] = append(facts[name], d.Path)
					}
				}
			}
		}
		return facts
	}
	refusal := func(view string) func() (string, error) {
		return func() (string, error) {
			status, err := bindingStatus(ns, view)()
			for _, cluster := range status.Clusters {
				if cluster.Name == member1.Name && cluster.Work == prismv1alpha1.WorkApplyFailed {
					return cluster.Message, err
				}
			}
			return "", err
		}
	}
	const image = "/spec/template/spec/containers/0/image"
	takeover := map[string][]string{
		"Deployment/same":       {"Overwrites@member1"},
		"Service/same":          {"Overwrites@member1"},
		"Deployment/newer":      {"Overwrites@member1", "Restarts@member1", image},
		"Deployment/reselected": {"Refused@member1", "/spec/selector/matchLabels/tier"},
		"ConfigMap/settings":    {"DeletesData@member1", "Overwrites@member1", "/data/local"},
		"Secret/login":          {"DeletesData@member1", "Overwrites@member1", "/data/password"},
	}
	const namespace = `{apiVersion: v1, kind: Namespace, metadata: {name: ` + ns + "}}\n---\n"

	BeforeAll(func() {
		usePrism(observe)
		openProxy()
		runPods()
		Expect(inMember1("create", "namespace", ns)).Error().NotTo(HaveOccurred())
		DeferCleanup(inMember1, "delete", "namespace", ns, "--ignore-not-found", "--wait=false")
		own := adoptApp("nginx:1", "app: reselected", "colour: blue, local: kept", "old-password")
		Expect(member1.Apply(ctx, ns, own)).To(Succeed())
		DeferCleanup(kubectl, "delete", "namespace", ns, "--ignore-not-found", "--wait=false")
	})

	It("is foreseen from files that no API server has given defaults, and is a gap where members are not asked", func() {
		change := namespace + app + adoptPolicy("Overwrite")
		Expect(foreseen(change)).To(Equal(takeover))
		unasked := runPluginIn(ns, change, "diff", "-f", "-", "--fail-on=Restarts", "--read-members=false")
		Expect(unasked).To(pluginExits(1, `Could not tell \(NoEvidence\) +Members were not asked`))
	})

	It("is a gap for a tenant, whose new application passes under Abort", func() {
		kubectl("create", "namespace", ns)
		kubectl("create", "role", "-n", ns, "policies", "--verb=*", "--resource=propagationpolicies")
		for _, role := range []string{"--role=policies", "--clusterrole=admin"} {
			kubectl("create", "rolebinding", "-n", ns, role[strings.Index(role, "=")+1:], role, "--user=e2e-adopter")
		}
		diff := func(resolution, risk string) pluginOutcome {
			return runPluginIn(ns, app+adoptPolicy(resolution), "diff", "-f", "-", "--fail-on="+risk, "--brief", tenant)
		}
		Eventually(diff).WithArguments("Abort", "DeletesData").Should(And(pluginExits(0, "6 objects affected"), HaveField("Err", "")))
		unasked := pluginExits(1, `Could not tell \(NotVisible\) +You may not read these in member1`)
		Expect(diff("Overwrite", "DeletesData")).To(unasked)
		Expect(diff("Abort", "Refused")).To(unasked)
	})

	It("is refused under Abort, as foreseen", func() {
		facts := foreseen(app + adoptPolicy("Abort"))
		Expect(facts).To(And(HaveLen(len(takeover)), HaveEach(ConsistOf("Refused@member1"))))
		Expect(plane.Karmada.Apply(ctx, ns, adoptPolicy("Abort")+"\n---\n"+app)).To(Succeed())
		for name := range facts {
			view := strings.ToLower(strings.NewReplacer("Deployment", "deployment.apps", "/", ":").Replace(name))
			Eventually(refusal(view)).Should(ContainSubstring("already exists"), name)
		}
	})

	It("lets the tenant render, and names the role for what they may not ask", func() {
		Expect(runPluginIn(ns, "", "render", "cm/settings", tenant)).To(pluginExits(0, "colour: blue"))
		Expect(runPlugin("", "drill", "--each", tenant)).To(pluginFails("ask for the ClusterRole karmada-prism:cluster-view"))
	})

	It("shows the same differences in drift and in a diff of the edit to Overwrite", func() {
		Expect(foreseen(adoptPolicy("Overwrite"))).To(Equal(takeover))
		drift := runPluginIn(ns, "", "drift", "--cluster=member1")
		Expect(drift).To(pluginExits(1, `/data/local: .*`+image+`: .*/matchLabels/tier: .*/data/password: .*6 drifted`))
		Expect(strings.Count(drift.Out, "─ /")).To(Equal(4))
	})

	It("restarts, keeps and refuses what was foreseen", func() {
		generations := func() (string, error) {
			return inMember1("get", "deployments", "-o", `jsonpath={range .items[*]}{.metadata.name}=`+
				`{.metadata.annotations.deployment\.kubernetes\.io/revision},{.metadata.labels.karmada\.io/managed} {end}`)
		}
		pods := func() (string, error) {
			return inMember1("get", "pods", "-l", "app=same", "-o", "jsonpath={.items[*].metadata.uid}")
		}
		Eventually(generations).Should(Equal("newer=1, reselected=1, same=1, "))
		Eventually(pods).ShouldNot(BeEmpty())
		before, err := pods()
		Expect(err).NotTo(HaveOccurred())
		Expect(plane.Karmada.Apply(ctx, ns, adoptPolicy("Overwrite"))).To(Succeed())
		Eventually(refusal("deployment.apps:reselected")).Should(ContainSubstring("immutable"))
		Expect(runPluginIn(ns, "", "wait", "deploy/same", "deploy/newer", "--timeout=1m")).To(HaveField("Code", 0))
		Eventually(generations).Should(Equal("newer=2,true reselected=1, same=1,true "))
		Expect(pods()).To(Equal(before))
		Eventually(inMember1).WithArguments("get", "cm/settings", "-o", "jsonpath={.data}").Should(Equal(`{"colour":"blue"}`))
	})

	It("of the Namespace works as advised, and is foreseen", func() {
		const annotation = "work.karmada.io/conflict-resolution"
		Eventually(runPlugin).WithArguments("", "explain", "namespace/"+ns).Should(HaveField("Out", And(
			MatchRegexp(`annotate\W+it\W+with\W+`+annotation+`=overwrite`), MatchRegexp(`everything\W+in\W+it`))))
		annotated := `{apiVersion: v1, kind: Namespace, metadata: {name: ` + ns + `,
  annotations: {` + annotation + `: overwrite}}}`
		Expect(foreseen(annotated)).To(Equal(map[string][]string{"Namespace/" + ns: {"Overwrites@member1"}}))
		kubectl("annotate", "namespace", ns, annotation+"=overwrite")
		Eventually(inMember1).WithArguments("get", "namespace", ns, "--show-labels").
			Should(ContainSubstring("karmada.io/managed=true"))
	})
})
