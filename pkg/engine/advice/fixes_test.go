package advice_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

// edit is a change that a message asks for. The message must have its field and its value, unless it is implied.
type edit struct {
	// object is "Kind/name", or empty for the only PropagationPolicy.
	object string
	// field is a path such as a.b[0].c, from the spec unless it starts there. Without a value, it is removed.
	field, value string
	// said is what the message has instead, if it does not spell out the edit.
	said string
}

// mending is a fault, what its finding must say, and the fix that it prints.
type mending struct {
	documents []string
	flags     string
	// says has the parts of the message, with "|" between them, and hides what it must not have.
	says, hides string
	edits       []edit
	// adds returns new documents, given the message.
	adds func(message string) []string
}

// mend checks that each fault has one finding of a reason, and that its fix ends that and brings no other warning: both
// for a new object, and for one that is placed already.
func mend(t *testing.T, reason finding.Reason, faults map[string]mending) {
	for name, m := range faults {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			found := slices.DeleteFunc(findingsIn(t, m.documents, m.flags),
				func(f prism.Finding) bool { return f.Reason != reason.Code })
			g.Expect(found).To(HaveLen(1))
			message := found[0].Message
			for part := range strings.SplitSeq(m.says, "|") {
				g.Expect(message).To(ContainSubstring(part))
			}
			if m.hides != "" {
				g.Expect(message).NotTo(MatchRegexp(m.hides))
			}
			fixed := slices.Clone(m.documents)
			for _, e := range m.edits {
				if e.said != "" {
					g.Expect(message).To(ContainSubstring(e.said))
				} else {
					g.Expect(message).To(And(ContainSubstring(strings.TrimPrefix(e.field, "spec.")),
						ContainSubstring(e.value)))
				}
				e.apply(g, fixed)
			}
			if m.adds != nil {
				fixed = append(fixed, m.adds(message)...)
			}
			g.Expect(findingsIn(t, fixed, m.flags)).To(Not(ContainElement(Or(
				HaveField("Reason", reason.Code), HaveField("Severity", Not(Equal(prism.SeverityInfo)))))), message)
			preview := ask(t, fixed, "diff -o json --base "+fileOf(t, m.documents)+" "+m.flags)
			g.Expect(gjson.Get(preview,
				"@dig:findingsFixed|@flatten|#.reason").Raw).To(ContainSubstring(reason.Code), preview)
		})
	}
}

func (e edit) apply(g Gomega, documents []string) {
	for i, document := range documents {
		data, err := yaml.YAMLToJSON([]byte(document))
		g.Expect(err).NotTo(HaveOccurred())
		kind := gjson.GetBytes(data, "kind").Str
		if kind+"/"+gjson.GetBytes(data, "metadata.name").Str != e.object &&
			(e.object != "" || kind != "PropagationPolicy") {
			continue
		}
		path := "/spec/" + strings.NewReplacer(".", "/", "[", "/", "]",
			"").Replace(strings.TrimPrefix(e.field, "spec."))
		operation := fmt.Sprintf("[{op: add, path: %s, value: %s}]", path, e.value)
		if e.value == "" {
			operation = fmt.Sprintf("[{op: remove, path: %s}]", path)
		}
		raw, err := yaml.YAMLToJSON([]byte(operation))
		g.Expect(err).NotTo(HaveOccurred())
		patch, err := jsonpatch.DecodePatch(raw)
		g.Expect(err).NotTo(HaveOccurred())
		data, err = patch.Apply(data)
		g.Expect(err).NotTo(HaveOccurred())
		documents[i] = string(data)
		return
	}
	g.Expect(e.object).To(BeNil(), "there is no such object")
}

func fileOf(t *testing.T, documents []string) string {
	path := filepath.Join(t.TempDir(), "objects.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte("---\n"+strings.Join(documents, "\n---\n")), 0o600)).To(Succeed())
	return path
}

// ask runs a command on documents alone.
func ask(t *testing.T, documents []string, line string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	args := append(strings.Fields(line), "-f", fileOf(t, documents))
	code := cli.Run(t.Context(), args, genericiooptions.IOStreams{Out: &stdout, ErrOut: &stderr})
	NewWithT(t).Expect(code).To(BeNumerically("<", 2), stderr.String())
	return stdout.String()
}

func findingsIn(t *testing.T, documents []string, flags string) []prism.Finding {
	t.Helper()
	var report struct{ Findings []prism.Finding }
	NewWithT(t).Expect(json.Unmarshal([]byte(ask(t, documents, "check -A -o json --offline "+flags)),
		&report)).To(Succeed())
	return report.Findings
}

// expectQuiet checks set-ups that come close to a fault.
func expectQuiet(t *testing.T, setups map[string][]string) {
	for name, documents := range setups {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(findingsIn(t, documents, "")).To(BeEmpty()) })
	}
}

// member is a Cluster that has reported. It serves the kinds that these tests use.
func member(name, spec, allocatable string) string {
	return object("cluster.karmada.io/v1alpha1", "Cluster", name, `spec: {`+spec+`}, status: {
  resourceSummary: {allocatable: {`+allocatable+`}}, apiEnablements: [
    {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}, {name: statefulsets,
  kind: StatefulSet}]},
    {groupVersion: batch/v1, resources: [{name: jobs, kind: Job}, {name: cronjobs, kind: CronJob}]},
    {groupVersion: flink.apache.org/v1beta1, resources: [{name: flinkdeployments, kind: FlinkDeployment}]},
    {groupVersion: autoscaling/v2, resources: [{name: horizontalpodautoscalers, kind: HorizontalPodAutoscaler}]},
    {groupVersion: policy/v1, resources: [{name: poddisruptionbudgets, kind: PodDisruptionBudget}]},
    {groupVersion: networking.k8s.io/v1, resources: [{name: networkpolicies, kind: NetworkPolicy}]},
    {groupVersion: v1, resources: [{name: services, kind: Service}, {name: configmaps, kind: ConfigMap}]}]}`)
}

// bare is a Cluster whose status is assumed.
func bare(name, spec string) string {
	return object("cluster.karmada.io/v1alpha1", "Cluster", name, "spec: {"+spec+"}")
}

// sized is a workload named web whose container has these resources. spec holds further fields, each with a comma.
func sized(kind string, replicas int, resources, spec string) string {
	return object("apps/v1", kind, "web", fmt.Sprintf(`spec: {replicas: %d, %s selector: {matchLabels: {app: web}},
  template: {
  metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: "web:1", resources: {%s}}]}}}`, replicas,
		spec, resources))
}

func job(spec, resources string) string {
	return object("batch/v1", "Job", "web", `spec: {`+spec+`, template: {spec: {restartPolicy: Never,
  containers: [{name: main, image: "web:1", resources: {`+resources+`}}]}}}`)
}

func placed(placement string, kinds ...string) string {
	if len(kinds) == 0 {
		kinds = all(deployments)
	}
	return policy("p", "placement: {"+placement+"}", kinds...)
}

const (
	jobs, statefulSets = "batch/v1 Job", "apps/v1 StatefulSet"

	equally    = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}"
	aggregated = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}"
	byRoom     = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, " +
		"weightPreference: {dynamicWeight: AvailableReplicas}}"
	homeThenSpare = "clusterAffinities: [{affinityName: home, clusterNames: [north]}, {affinityName: spare, " +
		"clusterNames: [south]}]"
	inOneCluster = "[{spreadByField: cluster, minGroups: 1, maxGroups: 1}]"
)

var (
	north, south = bare("north", "region: eu"), bare("south", "region: us")
	// small and large differ in CPUs and pods, and only large has GPUs.
	small = member("north", "region: eu", "cpu: 64, memory: 64Gi, pods: 50")
	large = member("south", "region: us", "cpu: 256, memory: 64Gi, pods: 1000, example.com/gpu: 4")
)
