//go:build packaging

// Package chart checks what the Helm chart renders. It needs Helm, but no cluster.
package chart

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/test/controlplane"
)

const artifacts = "../../artifacts/"

func template(values ...string) (string, error) {
	cmd := exec.Command(os.Getenv("HELM"), "template", "prism", artifacts+"chart", "--namespace=karmada-system",
		"--set", strings.Join(values, ","))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, &stderr)
	}
	return string(out), nil
}

func decode(g Gomega, manifests string) map[string]*unstructured.Unstructured {
	objects, err := controlplane.Decode(manifests)
	g.Expect(err).NotTo(HaveOccurred())
	byName := map[string]*unstructured.Unstructured{}
	for _, object := range objects {
		byName[object.GetKind()+"/"+object.GetName()] = object
	}
	return byName
}

func render(g Gomega, values ...string) map[string]*unstructured.Unstructured {
	manifests, err := template(values...)
	g.Expect(err).NotTo(HaveOccurred())
	return decode(g, manifests)
}

// comparableSpec leaves out what only the chart sets: the image, pods' labels, and an fsGroup for every pod.
func comparableSpec(object *unstructured.Unstructured) any {
	unstructured.RemoveNestedField(object.Object, "spec", "template", "metadata")
	unstructured.RemoveNestedField(object.Object, "spec", "template", "spec", "securityContext", "fsGroup")
	containers, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template", "spec", "containers")
	list, _ := containers.([]any)
	for _, container := range list {
		delete(container.(map[string]any), "image")
		delete(container.(map[string]any), "imagePullPolicy")
	}
	return object.Object["spec"]
}

func TestTheChartHasWhatTheKustomizeFoldersHave(t *testing.T) {
	for folder, values := range map[string]string{"host": "", "dashboard": "dashboard.enabled=true"} {
		g := NewWithT(t)
		kustomizer := krusty.MakeKustomizer(krusty.MakeDefaultOptions())
		built, err := kustomizer.Run(filesys.MakeFsOnDisk(), artifacts+"deploy/"+folder)
		g.Expect(err).NotTo(HaveOccurred())
		manifests, err := built.AsYaml()
		g.Expect(err).NotTo(HaveOccurred())
		rendered := render(g, values)
		for name, object := range decode(g, string(manifests)) {
			g.Expect(rendered).To(HaveKey(name))
			g.Expect([]any{comparableSpec(rendered[name]), rendered[name].Object["rules"]}).
				To(BeComparableTo([]any{comparableSpec(object), object.Object["rules"]}), folder+": "+name)
			delete(rendered, name)
		}
		for name, object := range rendered {
			g.Expect(object.GetAnnotations()).To(HaveKey("helm.sh/hook"), name)
		}
	}
}

func TestTheAlertRulesAreTheShippedOnes(t *testing.T) {
	g := NewWithT(t)
	content, err := os.ReadFile(artifacts + "monitoring/rules.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	rules := render(g, "alertRules.enabled=true", "alertRules.labels.release=metrics")["PrometheusRule/karmada-prism"]
	g.Expect(yaml.Marshal(rules.Object["spec"])).To(MatchYAML(content))
	g.Expect(rules.GetLabels()).To(HaveKeyWithValue("release", "metrics"))
}

func TestPodValuesReachEveryPodInFieldsThatExist(t *testing.T) {
	g := NewWithT(t)
	var pods int
	for name, object := range render(g, "name=west", "dashboard.enabled=true", "certificate.source=cert-manager",
		"image.repository=localhost:5000/prism", "image.tag=v1", "image.pullSecrets={pull}", "nodeSelector.pool=system",
		"tolerations[0].operator=Exists", "priorityClassName=high", "podLabels.team=platform",
		"podAnnotations.note=kept") {
		g.Expect(object.GetName()).To(HavePrefix("west"))
		if typed, err := scheme.Scheme.New(object.GroupVersionKind()); err == nil {
			g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, typed, true)).
				To(Succeed(), name)
		}
		if slices.Contains([]string{"Deployment", "Job"}, object.GetKind()) {
			pods++
			for _, text := range []string{
				"image: localhost:5000/prism:v1", "name: pull", "pool: system", "operator: Exists",
				"priorityClassName: high", "team: platform", "note: kept",
			} {
				g.Expect(yaml.Marshal(object)).To(ContainSubstring(text), name)
			}
		}
	}
	g.Expect(pods).To(Equal(6))
}

func TestTheHistorysLimitsBecomeFlags(t *testing.T) {
	g := NewWithT(t)
	g.Expect(template("history.maxDays=7", "history.maxMiB=0")).
		To(And(ContainSubstring("- --history-max-days=7\n"), ContainSubstring("- --history-max-mib=0\n")))
	g.Expect(template("history=null")).NotTo(ContainSubstring("--history"))
}

func TestBadValuesAreRefusedWithTheirCause(t *testing.T) {
	for values, cause := range map[string]string{
		"mode=enforce":                        "mode",
		"replicaCount=3":                      "replicaCount",
		"history.maxMiB=49":                   "maxMiB",
		"history.maxDays=0":                   "maxDays",
		"replicas=0":                          "replicas",
		"image.repository=prism:v1":           "repository",
		"dashboard.upstream=dashboard:8000":   "upstream",
		"karmada.featureGates.Failover=yes":   "Failover",
		"jobs={cleanup}":                      "assist only",
		"mode=full":                           "karmada.featureGates.PropagateDeps",
		"extraArgs={--reconcile=full}":        "set the value mode",
		"extraArgs={--system-namespace=mine}": "the chart decides --system-namespace",
		"certificate.source=secret":           "go together",
		"certificate.secretName=own":          "go together",
		"certificate.issuerRef.name=company":  "needs certificate.source=cert-manager",
	} {
		_, err := template(values)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), values)
	}
}
