package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A toolPolicy places workloads by their label "spread". A toolFault changes those with its label "fault", in member2.
const (
	toolPolicy = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: %[1]s}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {spread: %[1]s}}}
  - {apiVersion: apps/v1, kind: StatefulSet, labelSelector: {matchLabels: {spread: %[1]s}}}
  - {apiVersion: apps/v1, kind: DaemonSet, labelSelector: {matchLabels: {spread: %[1]s}}}
  - {apiVersion: batch/v1, kind: Job, labelSelector: {matchLabels: {spread: %[1]s}}}
  placement:
    clusterAffinity: {clusterNames: [member1, member2]}
    replicaScheduling: %[2]s
---`
	toolFault = `
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: %[1]s}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {fault: %[1]s}}}
  - {apiVersion: apps/v1, kind: StatefulSet, labelSelector: {matchLabels: {fault: %[1]s}}}
  - {apiVersion: apps/v1, kind: DaemonSet, labelSelector: {matchLabels: {fault: %[1]s}}}
  - {apiVersion: batch/v1, kind: Job, labelSelector: {matchLabels: {fault: %[1]s}}}
  overrideRules:
  - targetCluster: {clusterNames: [member2]}
    overriders: {plaintext: [{operator: replace, path: %[2]s, value: %[3]s}]}
---`
	toolImagePath = "/spec/template/spec/containers/0/image"
)

var toolPolicies = fmt.Sprintf(toolPolicy, "duplicated", "{replicaSchedulingType: Duplicated}") +
	fmt.Sprintf(toolPolicy, "divided", "{replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}")

// toolWorkload has two replicas, where its kind has any.
type toolWorkload struct{ kind, spread, fault, image, spec string }

func (w toolWorkload) ref() string { return strings.ToLower(w.kind + "/" + w.name()) }

func (w toolWorkload) name() string { return strings.ToLower(w.kind + "-" + w.spread) }

func (w toolWorkload) manifest() string {
	apiVersion, restart := "apps/v1", "Always"
	spec := fmt.Sprintf("selector: {matchLabels: {app: %s}}", w.name())
	switch w.kind {
	case "Deployment":
		spec += ", replicas: 2"
	case "StatefulSet":
		// In order, a pod that never gets ready would block its own replacement.
		spec += ", replicas: 2, podManagementPolicy: Parallel"
	case "Job":
		apiVersion, restart, spec = "batch/v1", "Never", "parallelism: 2, completions: 2, backoffLimit: 0"
	}
	return fmt.Sprintf(`
apiVersion: %s
kind: %s
metadata: {name: %s, labels: {spread: %s, fault: %q}}
spec: {%s, template: {
  metadata: {labels: {app: %[3]s}}, spec: {restartPolicy: %[7]s, containers: [{name: main, image: %[8]q}]}}, %[9]s}
`, apiVersion, w.kind, w.name(), w.spread, w.fault, spec, restart, w.image, w.spec)
}

// toolScene runs each workload twice, in a namespace for Helm and in one for Flux. kubectl watches Helm's.
type toolScene struct{ helm, home, forHelm, forFlux string }

func newToolScene() toolScene {
	GinkgoHelper()
	helm := cmp.Or(os.Getenv("HELM"), "helm")
	if version, _ := exec.Command(helm, "version", "--short").Output(); !strings.HasPrefix(string(version), "v4.") {
		Skip("Helm 4 is neither in $HELM nor on the PATH")
	}
	s := toolScene{helm, GinkgoT().TempDir(), newNamespace(), newNamespace()}
	s.apply(toolPolicies)
	return s
}

func (s toolScene) apply(manifest string) {
	GinkgoHelper()
	applyYAML(s.forHelm, manifest)
	applyYAML(s.forFlux, manifest)
}

func (s toolScene) delete(manifest string) {
	GinkgoHelper()
	deleteYAML(s.forHelm, manifest)
	deleteYAML(s.forFlux, manifest)
}

// toolRuns are programs that run side by side, by their workloads and command lines.
type toolRuns map[string]*gexec.Session

func (s toolScene) start(runs toolRuns, w toolWorkload, program string, args ...string) {
	GinkgoHelper()
	command := exec.Command(program, args...)
	command.Dir, command.Stdin = s.home, strings.NewReader(w.manifest())
	command.Env = append(os.Environ(), "HOME="+s.home, "KUBECONFIG="+plane.Karmada.Kubeconfig)
	session, err := gexec.Start(command, nil, nil)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { <-session.Kill().Exited })
	runs[w.name()+": "+filepath.Base(program)+" "+strings.Join(args, " ")] = session
}

// deploy has Helm and Flux apply each workload apart and wait for it, so that no workload answers for another. As
// soon as Helm has applied one, kubectl waits too. It waits for a Job's condition jobEnd.
func (s toolScene) deploy(jobEnd string, workloads ...toolWorkload) toolRuns {
	GinkgoHelper()
	runs, wait := toolRuns{}, "--timeout=5m"
	for _, w := range workloads {
		chart := filepath.Join(s.home, w.name())
		Expect(os.MkdirAll(filepath.Join(chart, "templates"), 0o700)).To(Succeed())
		about := []byte("{apiVersion: v2, name: app, version: 1.0.0}")
		Expect(os.WriteFile(filepath.Join(chart, "Chart.yaml"), about, 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(chart, "templates/app.yaml"), []byte(w.manifest()), 0o600)).To(Succeed())
		s.start(runs, w, s.helm, "upgrade", "--install", w.name(), chart, "--namespace="+s.forHelm,
			"--wait", "--wait-for-jobs", wait, "--disable-openapi-validation")
		s.start(runs, w, plane.Program("flux-apply"), "--namespace="+s.forFlux, wait)
	}
	for _, w := range workloads {
		Eventually(w.in(s.forHelm)).Should(HaveField("Object", HaveKeyWithValue("spec", WithTransform(
			func(spec any) string { return fmt.Sprint(spec) }, ContainSubstring("image:"+w.image)))), runs.String)
		kubectl, namespace := plane.Program("kubectl"), "--namespace="+s.forHelm
		if w.kind == "Job" {
			s.start(runs, w, kubectl, "wait", w.ref(), "--for=condition="+jobEnd, namespace, wait)
			continue
		}
		s.start(runs, w, kubectl, "wait", w.ref(), "--for=condition=Available", namespace, wait)
		s.start(runs, w, kubectl, "rollout", "status", w.ref(), namespace, wait)
	}
	return runs
}

func (w toolWorkload) in(namespace string) func() (*unstructured.Unstructured, error) {
	if w.kind == "Job" {
		return objectIn(plane.Karmada, "batch/v1", w.kind, namespace, w.name())
	}
	return objectIn(plane.Karmada, "apps/v1", w.kind, namespace, w.name())
}

// status returns a getter, for Eventually, of the template's status as text, with keys in order.
func (w toolWorkload) status(namespace string) func() (string, error) {
	return func() (string, error) {
		object, err := w.in(namespace)()
		if err != nil {
			return "", err
		}
		return fmt.Sprint(object.Object["status"]), nil
	}
}

func (s toolScene) expectStatus(w toolWorkload, pattern string) {
	GinkgoHelper()
	Eventually(w.status(s.forHelm)).Should(MatchRegexp(pattern), w.name())
	Eventually(w.status(s.forFlux)).Should(MatchRegexp(pattern), w.name())
}

// codes has -1 for a program that is still waiting.
func (r toolRuns) codes() map[string]int {
	codes := map[string]int{}
	for name, session := range r {
		codes[name] = session.ExitCode()
	}
	return codes
}

// named returns the runs whose command line has this text.
func (r toolRuns) named(text string) toolRuns {
	some := maps.Clone(r)
	maps.DeleteFunc(some, func(name string, _ *gexec.Session) bool { return !strings.Contains(name, text) })
	return some
}

func (r toolRuns) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintf(&text, "$ %s\n%s%s", name, r[name].Out.Contents(), r[name].Err.Contents())
	}
	return text.String()
}

func (r toolRuns) expectExit(code int) {
	GinkgoHelper()
	Eventually(r.codes).ShouldNot(ContainElement(-1), r.String)
	GinkgoWriter.Print(r)
	Expect(r.codes()).To(HaveEach(code), r.String)
}

func (r toolRuns) expectWaiting() {
	GinkgoHelper()
	Consistently(r.codes).Should(HaveEach(-1), r.String)
}
