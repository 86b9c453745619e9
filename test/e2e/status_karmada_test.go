package e2e

import (
	"fmt"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/declarative/luavm"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/artifacts/interpreters"
	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("A Job's aggregated status", Label("status"), func() {
	const (
		early     = `"startTime": "2026-01-01T00:00:00Z"`
		late      = `"startTime": "2026-01-02T00:00:00Z"`
		silent    = `{}`
		running   = `{` + late + `, "active": 1}`
		retrying  = `{` + late + `, "active": 1, "failed": 2, "succeeded": 2}`
		suspended = `{"conditions": [{"type": "Suspended", "status": "True"}]}`
		failed    = `{` + early + `, "failed": 1, "conditions": [{"type": "Failed", "status": "True"}]}`
		complete  = `{` + early + `, "succeeded": 1, "completionTime": "2026-01-01T00:01:00Z",
			"conditions": [{"type": "Complete", "status": "True"}]}`
	)
	type members = []string

	DescribeTable("is accepted by the API server", func(end string, steps ...members) {
		text, err := interpreters.Manifests.ReadFile("job.yaml")
		Expect(err).NotTo(HaveOccurred())
		var customization configv1alpha1.ResourceInterpreterCustomization
		Expect(yaml.Unmarshal(text, &customization)).To(Succeed())
		script := customization.Spec.Customizations.StatusAggregation.LuaScript

		// Karmada propagates nothing from this namespace, so the status is the spec's alone to write.
		const namespace = "karmada-cluster"
		w := toolWorkload{kind: "Job", spread: "nowhere", image: "app:1"}
		applyYAML(namespace, w.manifest())
		job, err := w.in(namespace)()
		Expect(err).NotTo(HaveOccurred())
		jobs, err := plane.Karmada.Resource(job.GroupVersionKind(), namespace)
		Expect(err).NotTo(HaveOccurred())
		for _, step := range steps {
			var reports []workv1alpha2.AggregatedStatusItem
			for i, status := range step {
				reports = append(reports, workv1alpha2.AggregatedStatusItem{
					ClusterName: fmt.Sprint("member", i), Applied: true,
					Status: &runtime.RawExtension{Raw: []byte(status)},
				})
			}
			job, err = luavm.New(false, 1).AggregateStatus(job, reports, script)
			Expect(err).NotTo(HaveOccurred())
			job, err = jobs.UpdateStatus(ctx, job, metav1.UpdateOptions{})
			Expect(err).NotTo(HaveOccurred(), "%v", step)
		}
		Expect(w.status(namespace)()).To(ContainSubstring("status:True type:" + end + "]"))
	},
		Entry("when it fails beside a running copy", "Failed", members{failed, running}, members{failed, complete}),
		Entry("when it fails before another starts", "Failed", members{failed, silent}, members{failed}),
		Entry("when the failed copy leaves", "Failed", members{failed, running}, members{running}, members{complete}),
		Entry("when it moves to a slower clock", "Complete",
			members{retrying}, nil, members{silent}, members{complete}),
		Entry("when it is suspended", "Complete",
			members{running}, members{suspended}, members{running}, members{complete}),
		Entry("when a cluster joins after the end", "Complete", members{complete}, members{complete, failed}),
	)
})

var _ = Describe("With the rollout status, Karmada", Label("status", "soak"), Ordered, ContinueOnFailure, func() {
	var ns string
	// Karmada calls a Deployment healthy for as long as an old pod stands in for a new one.
	web := toolWorkload{kind: "Deployment", spread: "divided", image: "app:1", spec: "strategy: {type: Recreate}"}
	expectAwaited := func() {
		GinkgoHelper()
		_, err := tryKubectl("rollout", "status", web.ref(), "-n", ns, "--timeout=2s")
		Expect(err).To(MatchError(ContainSubstring("timed out")))
	}
	rolledOut := func() { kubectl("rollout", "status", web.ref(), "-n", ns, "--timeout=2m") }
	replicas := func() string { return kubectl("get", web.ref(), "-n", ns, "-o=jsonpath={.spec.replicas}") }

	BeforeAll(func() {
		useSetup(controlplane.Setup{
			Prism: controlplane.PrismOptions{Mode: observe},
			ControllerManagerFlags: []string{
				"--controllers=*,deploymentReplicasSyncer", "--feature-gates=Failover=true",
			},
		})
		withRolloutStatus()
	})

	BeforeEach(func() {
		ns = newNamespace()
		applyYAML(ns, toolPolicies+web.manifest())
		rolledOut()
	})

	It("scales by a FederatedHPA", func() {
		applyYAML(ns, `
apiVersion: autoscaling.karmada.io/v1alpha1
kind: FederatedHPA
metadata: {name: web}
spec: {minReplicas: 4, maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: `+web.name()+`}}`)
		Eventually(replicas).Should(Equal("4"))
		rolledOut()
		Expect(web.status(ns)()).To(ContainSubstring("4 replicas as [member1=2, member2=2]"))
	})

	It("copies the replicas that members retain into the template", func() {
		kubectl("label", web.ref(), "-n", ns, "resourcetemplate.karmada.io/retain-replicas=true")
		for _, member := range plane.Members {
			Eventually(member.Kubectl).WithArguments(ctx, "get", web.ref(), "-n", ns, "--show-labels").
				Should(ContainSubstring("retain-replicas"))
		}
		// Two in each would pass for a duplicated Deployment.
		for _, member := range plane.Members {
			Expect(member.Kubectl(ctx, "scale", web.ref(), "-n", ns, "--replicas=2")).To(ContainSubstring("scaled"))
		}
		Eventually(replicas).Should(Equal("4"))
		rolledOut()
	})

	It("fails an application over, and evicts it gracefully", func() {
		kubectl("patch", "pp", "divided", "-n", ns, "--type=merge", "-p", `{"spec": {"propagateDeps": true, "failover":
			{"application": {"decisionConditions": {"tolerationSeconds": 10}, "purgeMode": "Gracefully"}}}}`)
		applyYAML(ns, fmt.Sprintf(toolFault, "crash", toolImagePath, `"`+controlplane.CrashingImage+`"`))
		kubectl("label", web.ref(), "-n", ns, "--overwrite", "fault=crash")
		Eventually(web.status(ns)).Should(And(
			ContainSubstring("2 replicas as [member1=2]"), ContainSubstring("reason:RunsEverywhere")))
	})

	It("does not pass off replicas that fit nowhere as running", func() {
		// Weights without a preference ignore what fits.
		kubectl("patch", "pp", "divided", "-n", ns, "--type=merge", "-p",
			`{"spec": {"placement": {"replicaScheduling": {"replicaDivisionPreference": "Aggregated"}}}}`)
		Eventually(kubectl).WithArguments("get", "rb", "-n", ns, "-o=jsonpath={.items[*].spec.placement}").
			Should(ContainSubstring("Aggregated"))
		kubectl("scale", web.ref(), "-n", ns, "--replicas=1000")
		Eventually(web.status(ns)).Should(ContainSubstring("has not placed 1000 replicas, but member"))
		expectAwaited()
		kubectl("scale", web.ref(), "-n", ns, "--replicas=0")
		rolledOut()
		kubectl("scale", web.ref(), "-n", ns, "--replicas=1")
		rolledOut()
	})

	It("keeps a dead cluster's last report, which answers for no later generation", func() {
		killMember(member2)
		rolledOut()
		kubectl("set", "image", web.ref(), "-n", ns, "main=app:2")
		Eventually(web.status(ns)).Should(ContainSubstring("message:member2 has not reported on generation"))
		expectAwaited()
		reviveMember(member2)
		rolledOut()
	})
})
