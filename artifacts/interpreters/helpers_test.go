package interpreters

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/declarative/luavm"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/default/native"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kubectl/pkg/polymorphichelpers"
	"sigs.k8s.io/yaml"
)

const (
	deployment  = "Deployment"
	statefulSet = "StatefulSet"
	daemonSet   = "DaemonSet"
	job         = "Job"

	rolling = "{type: RollingUpdate, rollingUpdate: {partition: 0}}"
)

var (
	vm    = luavm.New(false, 1)
	stock = native.NewDefaultInterpreter()
)

type report = workv1alpha2.AggregatedStatusItem

func scripts(g Gomega, kind string) configv1alpha1.CustomizationRules {
	text, err := Manifests.ReadFile(strings.ToLower(kind) + ".yaml")
	g.Expect(err).NotTo(HaveOccurred())
	var customization configv1alpha1.ResourceInterpreterCustomization
	g.Expect(yaml.UnmarshalStrict(text, &customization)).To(Succeed())
	return customization.Spec.Customizations
}

// workload is a template, and what its members would report.
type workload struct {
	Gomega
	*unstructured.Unstructured
	scripts configv1alpha1.CustomizationRules
}

func newWorkload(g Gomega, kind string, replicas int, strategy string) *workload {
	apiVersion, spec := "apps/v1", fmt.Sprintf("{replicas: %d, updateStrategy: %s}", replicas, strategy)
	switch kind {
	case deployment:
		spec = fmt.Sprintf("{replicas: %d, progressDeadlineSeconds: 600}", replicas)
	case daemonSet:
		spec = "{updateStrategy: {type: RollingUpdate}}"
	case job:
		apiVersion, spec = "batch/v1", "{}"
	}
	w := &workload{g, &unstructured.Unstructured{}, scripts(g, kind)}
	const manifest = "{apiVersion: %s, kind: %s, metadata: {name: app, generation: 1}, spec: %s}"
	g.Expect(yaml.Unmarshal(fmt.Appendf(nil, manifest, apiVersion, kind, spec), w.Unstructured)).To(Succeed())
	return w
}

func (w *workload) edit() { w.SetGeneration(w.GetGeneration() + 1) }

func (w *workload) scale(replicas int64) {
	w.Expect(unstructured.SetNestedField(w.Object, replicas, "spec", "replicas")).To(Succeed())
	w.edit()
}

// pods is the state of a member's copy.
type pods struct{ desired, existing, updated, available int }

func running(n int) pods { return pods{n, n, n, n} }

// copyWith returns a member's copy of the current generation. Its own generation is another, as is usual.
func (w *workload) copyWith(status string) *unstructured.Unstructured {
	member := w.DeepCopy()
	member.SetGeneration(7)
	member.SetAnnotations(map[string]string{
		workv1alpha2.ResourceTemplateGenerationAnnotationKey: strconv.FormatInt(w.GetGeneration(), 10),
	})
	var fields map[string]any
	w.Expect(yaml.Unmarshal([]byte("{"+status+"}"), &fields)).To(Succeed())
	member.Object["status"] = fields
	return w.stored(member)
}

func (w *workload) copyOf(p pods, conditions ...string) *unstructured.Unstructured {
	counts := fmt.Sprintf("replicas: %d, updatedReplicas: %d, readyReplicas: %d, availableReplicas: %[3]d",
		p.existing, p.updated, p.available)
	switch w.GetKind() {
	case deployment:
		counts += fmt.Sprintf(", unavailableReplicas: %d", max(p.desired-p.available, 0))
	case statefulSet:
		current := p.existing - p.updated
		if current == 0 {
			current = p.existing
		}
		counts += fmt.Sprintf(", currentReplicas: %d", current)
	case daemonSet:
		counts = fmt.Sprintf("desiredNumberScheduled: %d, currentNumberScheduled: %d, updatedNumberScheduled: %d, "+
			"numberReady: %d, numberAvailable: %[4]d",
			p.desired, min(p.existing, p.desired), p.updated, min(p.available, p.desired))
	}
	member := w.copyWith("observedGeneration: 7, " + counts + ", conditions: [" + strings.Join(conditions, ",") + "]")
	if w.GetKind() != daemonSet {
		w.Expect(unstructured.SetNestedField(member.Object, int64(p.desired), "spec", "replicas")).To(Succeed())
	}
	return member
}

func (w *workload) reflect(member *unstructured.Unstructured) report {
	status, err := vm.ReflectStatus(member, w.scripts.StatusReflection.LuaScript)
	w.Expect(err).NotTo(HaveOccurred())
	return report{Applied: true, Status: status}
}

func (w *workload) reflectAsStock(member *unstructured.Unstructured) report {
	status, err := stock.ReflectStatus(member)
	w.Expect(err).NotTo(HaveOccurred())
	item := report{Applied: true, Status: status, Health: workv1alpha2.ResourceUnhealthy}
	if healthy, _ := stock.InterpretHealth(member); healthy {
		item.Health = workv1alpha2.ResourceHealthy
	}
	return item
}

// run has one member for each state report it.
func (w *workload) run(states ...pods) {
	var reports []report
	for _, state := range states {
		reports = append(reports, w.reflect(w.copyOf(state)))
	}
	w.aggregate(reports...)
}

// aggregate updates the template's status, and requires that Karmada would not write it a second time.
func (w *workload) aggregate(reports ...report) {
	for i := range reports {
		reports[i].ClusterName = fmt.Sprint("member", i+1)
	}
	once := func() *unstructured.Unstructured {
		result, err := vm.AggregateStatus(w.Unstructured, reports, w.scripts.StatusAggregation.LuaScript)
		w.Expect(err).NotTo(HaveOccurred())
		return result
	}
	w.Unstructured = w.stored(once())
	w.Expect(once().Object["status"]).To(Equal(w.Object["status"]), "a second write")
}

// stored returns an object as the API server would give it back.
func (w *workload) stored(object *unstructured.Unstructured) *unstructured.Unstructured {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	w.Expect(err).NotTo(HaveOccurred())
	converter := runtime.DefaultUnstructuredConverter
	w.Expect(converter.FromUnstructuredWithValidation(object.Object, typed, true)).To(Succeed())
	text, err := json.Marshal(typed)
	w.Expect(err).NotTo(HaveOccurred())
	result := &unstructured.Unstructured{}
	w.Expect(result.UnmarshalJSON(text)).To(Succeed())
	return result
}

func (w *workload) count(field string) int64 {
	value, _, _ := unstructured.NestedInt64(w.Object, "status", field)
	return value
}

// condition returns a condition's status, reason and message, or nothing.
func (w *workload) condition(name string) string {
	conditions, _, _ := unstructured.NestedSlice(w.Object, "status", "conditions")
	for _, c := range conditions {
		if c := c.(map[string]any); c["type"] == name {
			return fmt.Sprint(c["status"], " ", c["reason"], " ", c["message"])
		}
	}
	return ""
}

func (w *workload) kstatus() *kstatus.Result {
	result, err := kstatus.Compute(w.Unstructured)
	w.Expect(err).NotTo(HaveOccurred())
	return result
}

func (w *workload) rolloutStatus() (bool, error) {
	viewer, err := polymorphichelpers.StatusViewerFor(w.GroupVersionKind().GroupKind())
	w.Expect(err).NotTo(HaveOccurred())
	_, done, err := viewer.Status(w.Unstructured, 0)
	return done, err
}

// expectDone requires the same verdict of kstatus, which Helm and Flux use, `kubectl rollout status`, and Available.
func (w *workload) expectDone(want bool, why ...any) {
	rolledOut, _ := w.rolloutStatus()
	verdicts := map[string]bool{
		"kstatus":   w.kstatus().Status == kstatus.CurrentStatus,
		"rollout":   rolledOut,
		"Available": strings.HasPrefix(w.condition("Available"), "True"),
	}
	w.Expect(verdicts).WithOffset(1).To(HaveEach(want), "%v\n%v", why, w.Object)
}
