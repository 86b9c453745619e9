package advice_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli"
)

// scene is a repository with the clusters north and south, and what a check must find in it.
type scene struct {
	documents []string
	flags     string
	// want has one entry for each finding: "Severity Reason Kind/name", then "|" before each part of its message.
	want []string
}

func (s scene) run(t *testing.T, line string) (out string, code int) {
	t.Helper()
	documents := append([]string{
		`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: north, labels: {env: prod}}, spec: {region: eu}}`,
		`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: south}, spec: {region: us}}`,
	}, s.documents...)
	var stdout, stderr strings.Builder
	in := strings.NewReader("---\n" + strings.Join(documents, "\n---\n"))
	args := strings.Fields(line + " --offline -f - " + s.flags)
	code = cli.Run(t.Context(), args, genericiooptions.IOStreams{In: in, Out: &stdout, ErrOut: &stderr})
	NewWithT(t).Expect(code).To(BeNumerically("<", 2), stderr.String())
	return stdout.String(), code
}

// checked is the JSON of a check.
type checked struct {
	Findings []struct {
		prism.Finding
		Resource prism.ObjectReference
		Source   string
	}
	Ignored int
}

func (s scene) report(t *testing.T) (report checked) {
	t.Helper()
	out, _ := s.run(t, "check -A -o json")
	NewWithT(t).Expect(json.Unmarshal([]byte(out), &report)).To(Succeed())
	return report
}

func checkScenes(t *testing.T, scenes map[string]scene) {
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			found := []string{}
			for _, f := range s.report(t).Findings {
				found = append(found, fmt.Sprintf("%s %s %s/%s: %s", f.Severity, f.Reason, f.Resource.Kind, f.Resource.Name, f.Message))
			}
			var wanted []any
			for _, want := range s.want {
				parts := strings.Split(want, "|")
				matchers := []OmegaMatcher{HavePrefix(parts[0] + ":")}
				for _, part := range parts[1:] {
					matchers = append(matchers, ContainSubstring(part))
				}
				wanted = append(wanted, And(matchers...))
			}
			NewWithT(t).Expect(found).To(ConsistOf(wanted...))
		})
	}
}

func all(items ...string) []string { return items }

// object takes the name with any further metadata, and the other top-level fields.
func object(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}`, apiVersion, kind, name, fields)
}

const container = `containers: [{name: main, image: "registry.example/web:1", args: [-v], env: [{name: A, value: a}]}]`

// workload has four replicas with the label app=web. pod holds further fields of their spec.
func workload(kind, name, pod string) string {
	return object("apps/v1", kind, name, `spec: {replicas: 4, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {`+container+`, `+pod+`}}}`)
}

var web = workload("Deployment", "web", "")

// selectors takes kinds as "apiVersion Kind".
func selectors(kinds ...string) string {
	var entries []string
	for _, kind := range kinds {
		apiVersion, name, _ := strings.Cut(kind, " ")
		entries = append(entries, fmt.Sprintf("{apiVersion: %q, kind: %s}", apiVersion, name))
	}
	return "resourceSelectors: [" + strings.Join(entries, ", ") + "]"
}

func policy(name, spec string, kinds ...string) string {
	return object("policy.karmada.io/v1alpha1", "PropagationPolicy", name, "spec: {"+selectors(kinds...)+", "+spec+"}")
}

// override has one rule for every cluster.
func override(name, overriders string, kinds ...string) string {
	return overrideRules(name, "{overriders: {"+overriders+"}}", kinds...)
}

func overrideRules(name, rules string, kinds ...string) string {
	return object("policy.karmada.io/v1alpha1", "OverridePolicy", name, "spec: {"+selectors(kinds...)+", overrideRules: ["+rules+"]}")
}

const (
	deployments = "apps/v1 Deployment"
	hpas        = "autoscaling/v2 HorizontalPodAutoscaler"
	wildcard    = `* "*"`

	everywhere = "placement: {}"
	inNorth    = "placement: {clusterAffinity: {clusterNames: [north]}}"
	inSouth    = "placement: {clusterAffinity: {clusterNames: [south]}}"
	divided    = "placement: {replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}"
)
