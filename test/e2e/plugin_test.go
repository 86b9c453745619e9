package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/input/kinds"
)

const pluginPolicy = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec:
  priority: 5
  propagateDeps: true
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  placement:
    clusterAffinity: {clusterNames: [member1, member2]}
`

const pluginApp = pluginPolicy + `---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: fallback}
spec:
  dependentOverrides: [absent]
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}, {apiVersion: v1, kind: ServiceAccount, name: blocked}]
  placement: {}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: mirror}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  overrideRules:
  - targetCluster: {clusterNames: [member2]}
    overriders: {imageOverrider: [{component: Registry, operator: replace, value: mirror.example.com}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: password}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Secret}]
  overrideRules:
  - targetCluster: {clusterNames: [member2]}
    overriders: {plaintext: [{path: /data/password, operator: replace, value: b3ZlcnJpZGRlbg==}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: blocked}
---
apiVersion: v1
kind: Secret
metadata: {name: db}
data: {password: aHVudGVyMg==}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "nginx:1.27", envFrom: [{secretRef: {name: db}}]}]
`

type pluginOutcome struct {
	Code     int
	Out, Err string
}

// runPlugin runs `kubectl prism` from a folder outside the checkout.
func runPlugin(stdin string, args ...string) pluginOutcome {
	GinkgoHelper()
	// kubectl finds a plugin only if its name comes before any flag.
	command := exec.CommandContext(ctx, plane.Program("kubectl"), append([]string{"prism"}, args...)...) //nolint:gosec // The suite's own program.
	command.Env = append(os.Environ(), "KUBECONFIG="+plane.Karmada.Kubeconfig, "PATH="+filepath.Dir(plane.Program("kubectl-prism")), "COLUMNS=")
	var out, errOut strings.Builder
	command.Dir, command.Stdin, command.Stdout, command.Stderr = plane.Dir, strings.NewReader(stdin), &out, &errOut
	if err := command.Run(); command.ProcessState == nil {
		Fail(err.Error())
	}
	return pluginOutcome{command.ProcessState.ExitCode(), out.String(), errOut.String()}
}

func pluginExits(code int, pattern string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Out", MatchRegexp("(?s)"+pattern)))
}

func pluginFails(cause string) OmegaMatcher {
	return And(HaveField("Code", 2), HaveField("Err", ContainSubstring(cause)))
}

var _ = Describe("kubectl prism", Label("cli"), Ordered, ContinueOnFailure, func() {
	var ns string

	BeforeAll(func() {
		usePrism(assist)
		ns = newNamespace()
		applyYAML(ns, pluginApp)
		for _, name := range []string{"deployment.apps:web", "secret:db"} {
			applied := HaveField("Work", prismv1alpha1.WorkApplied)
			Eventually(bindingStatus(ns, name)).Should(And(HaveField("State", prismv1alpha1.StatePropagated), HaveField("Clusters", ConsistOf(applied, applied))))
		}
	})

	It("explains an object and a policy", func() {
		Expect(runPlugin("", "explain", "deploy/web", "-n", ns)).To(pluginExits(0,
			`^Deployment \S+/web  Propagated.*✓ PropagationPolicy \S+/web.*✗ PropagationPolicy \S+/fallback.*Secret \S+/db.*member2  Applied  2 replicas.*1\. OverridePolicy \S+/mirror`))
		Expect(runPlugin("", "explain", "pp/fallback", "-n", ns)).To(pluginExits(0, `selects 2 objects, holds 1.*ServiceAccount \S+/blocked  Blocked`))
		Expect(runPlugin("", "explain", "sa/blocked", "-A", "-o", "yaml")).To(pluginExits(0, `kind: EffectiveBinding.*state: Blocked`))
		Expect(runPlugin("", "explain", "sa/blocked")).To(pluginFails("did you mean -n " + ns))
		Expect(runPlugin("", "__complete", "explain", "-n", ns, "pp/")).To(pluginExits(0, "^pp/fallback\npp/web\n:"))
	})

	It("renders YAML that a member accepts, and that changes nothing there", func() {
		rendered := runPlugin("", "render", "-n", ns, "--cluster", "member2")
		Expect(rendered).To(pluginExits(0, `image: mirror.example.com/nginx:1.27.*#   password: '\*\*\*'`))
		Expect(member2.KubectlWithInput(ctx, rendered.Out, "diff", "-f", "-")).To(BeEmpty())

		folder := GinkgoT().TempDir()
		Expect(runPlugin("", "render", "-n", ns, "--output-dir", folder)).To(HaveField("Code", 0))
		Expect(member1.Kubectl(ctx, "apply", "--dry-run=server", "-o", "name", "-f", filepath.Join(folder, "member1"))).To(Equal("deployment.apps/web\n"))
		Expect(runPlugin("", "render", "-n", ns, "--cluster", "mars")).To(pluginFails(`no cluster named "mars"`))
	})

	It("says which override rule wrote a line, in YAML that a member still accepts", func() {
		blamed := runPlugin("", "render", "-n", ns, "--cluster", "member2", "--blame")
		Expect(blamed).To(pluginExits(0, `image: mirror.example.com/nginx:1.27 # OverridePolicy \S+/mirror, rule 0\n`+
			`.*password: '\*\*\*' # OverridePolicy \S+/password, rule 0\n`))
		Expect(strings.Count(blamed.Out, "OverridePolicy")).To(Equal(2))
		Expect(member2.KubectlWithInput(ctx, blamed.Out, "diff", "-f", "-")).To(BeEmpty())
	})

	It("diffs with kubectl's exit codes", func() {
		Expect(runPlugin(pluginApp, "diff", "-n", ns, "-f", "-")).To(pluginExits(0, "^No change"))
		Expect(runPlugin(strings.Replace(pluginPolicy, "member1, ", "", 1), "diff", "-n", ns, "-f", "-")).To(pluginExits(1,
			`^2 objects affected.*! 2 objects removed from a cluster.*--- member1 \(before\).*\n-kind: Deployment`))
		Expect(runPlugin("", "diff", "-n", ns, "--delete", "op/mirror", "-o", "markdown")).To(pluginExits(1, "```diff.*\n\\+ +image: nginx:1.27"))
		Expect(runPlugin(pluginPolicy+"  conflictResolution: Sometimes\n", "diff", "-n", ns, "-f", "-")).To(pluginFails("<stdin>:11: "))
	})

	It("checks, and fails at the chosen severity", func() {
		Expect(runPlugin("", "check", "-n", ns)).To(pluginExits(1, `^Error \w+  ServiceAccount \S+/blocked.*absent`))
		Expect(runPlugin("", "check", "-A", "--fail-on", "never")).To(pluginExits(0, ns+"/blocked"))
	})

	It("says so when the kubeconfig names a server without Prism", func() {
		Expect(runPlugin("", "check", "--kubeconfig", member1.Kubeconfig)).To(pluginFails("does not serve karmada-prism.io"))
	})

	It("gives the same answers on a snapshot as live", func() {
		taken := runPlugin("", "snapshot")
		Expect(taken.Code).To(BeZero(), taken.Err)
		for _, value := range []string{"aHVudGVyMg", "b3ZlcnJpZGRlbg"} {
			Expect(strings.Contains(taken.Out, value)).To(BeFalse(), "the snapshot holds %s", value)
		}
		folder := GinkgoT().TempDir()
		Expect(runPlugin("", "snapshot", "--output-dir", folder)).To(HaveField("Code", 0))

		for _, question := range []string{"explain sa/blocked", "render", "render -o json"} {
			args := append(strings.Fields(question), "-n", ns)
			live := runPlugin("", args...)
			Expect(live.Code).To(BeZero(), live.Err)
			timeless, _, _ := strings.Cut(live.Out, "Last change  ") // Files have no history.
			Expect(runPlugin(taken.Out, append(args, "--offline", "-f", "-")...).Out).To(BeComparableTo(timeless), question)
		}
		for _, question := range []string{"check -o json", "explain -o json deploy/web secret/db sa/blocked pp/web pp/fallback op/mirror op/password"} {
			args := append(strings.Fields(question), "-n", ns)
			Expect(pluginAnswer(runPlugin("", append(args, "--offline", "-f", folder)...))).To(MatchJSON(pluginAnswer(runPlugin("", args...))), question)
		}
		change := []string{"diff", "-n", ns, "-f", "-", "--delete", "op/mirror"}
		narrowed := strings.Replace(pluginPolicy, "member1, ", "", 1)
		live := runPlugin(narrowed, change...)
		Expect(live).To(pluginExits(1, `\(assist mode\)`))
		Expect(runPlugin(narrowed, append(change, "--base", folder)...).Out).To(BeComparableTo(live.Out))
	})

	It("knows offline the kinds that a real control plane serves", func() {
		served, err := kinds.Discover(kubeClient.Discovery())
		Expect(err).NotTo(HaveOccurred())
		assumed := kinds.Builtin()
		for _, kind := range assumed.All() {
			actual, _ := served.Get(kind.GroupKind())
			Expect(actual).To(And(HaveField("Resource", kind.Resource), HaveField("Namespaced", kind.Namespaced), HaveField("ShortNames", ConsistOf(kind.ShortNames))), kind.Kind)
			Expect(actual.Preferred()).To(Equal(kind.Preferred()))
		}
		for _, kind := range served.All() {
			if _, known := assumed.Get(kind.GroupKind()); !known {
				Expect(kind.Group).To(And(ContainSubstring("."), Not(HaveSuffix(".k8s.io")), Not(HaveSuffix(".karmada.io"))), kind.Kind)
			}
		}
	})
})

// pluginAnswer returns JSON output less what only one side has: the server's resource versions, health and
// times of transition, and files' lines.
func pluginAnswer(outcome pluginOutcome) []byte {
	GinkgoHelper()
	var answer struct {
		Items    []json.RawMessage
		Findings []struct {
			prismv1alpha1.Finding
			Resource prismv1alpha1.ObjectReference
		}
	}
	Expect(json.Unmarshal([]byte(outcome.Out), &answer)).To(Succeed(), outcome.Err)
	var entries []any
	for _, item := range answer.Items {
		var view prismv1alpha1.EffectiveBinding
		var match prismv1alpha1.PolicyMatch
		if strings.HasSuffix(gjson.GetBytes(item, "kind").Str, "EffectiveBinding") {
			Expect(json.Unmarshal(item, &view)).To(Succeed())
			view.ResourceVersion = ""
			for i := range view.Status.Conditions {
				view.Status.Conditions[i].LastTransitionTime = metav1.Time{}
			}
			entries = append(entries, show.WithoutHealth(&view))
			continue
		}
		Expect(json.Unmarshal(item, &match)).To(Succeed())
		match.ResourceVersion = ""
		entries = append(entries, matchWithoutHealth(match))
	}
	for _, f := range answer.Findings {
		if !finding.OnHealth(f.Finding) {
			entries = append(entries, f)
		}
	}
	Expect(entries).NotTo(BeEmpty())
	data, err := json.Marshal(entries)
	Expect(err).NotTo(HaveOccurred())
	return data
}

func matchWithoutHealth(match prismv1alpha1.PolicyMatch) prismv1alpha1.PolicyMatch {
	s := &match.Status
	s.Healthy, s.Unhealthy, s.Unchecked = 0, 0, 0
	meta.RemoveStatusCondition(&s.Conditions, prismv1alpha1.ConditionHealthy)
	for i := range s.Objects {
		s.Objects[i].Health, s.Objects[i].Message = "", ""
	}
	return match
}
