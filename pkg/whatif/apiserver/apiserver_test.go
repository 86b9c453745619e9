package apiserver

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

const (
	policy     = "apiVersion: policy.karmada.io/v1alpha1\nkind: PropagationPolicy\nmetadata: {namespace: ns, name: p}\n"
	selecting  = policy + "spec:\n  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]\n"
	deployment = "apiVersion: apps/v1\nkind: Deployment\n"
	cluster    = "apiVersion: cluster.karmada.io/v1alpha1\nkind: Cluster\n"
	claim      = "propagationpolicy.karmada.io/permanent-id"
)

func toJSON(g *WithT, text string) []byte {
	data, err := yaml.YAMLToJSON([]byte(text))
	g.Expect(err).NotTo(HaveOccurred())
	return data
}

func decode(g *WithT, data []byte) model.Object {
	object, err := model.Decode(data)
	g.Expect(err).NotTo(HaveOccurred())
	return object
}

func TestObject(t *testing.T) {
	for name, c := range map[string]struct {
		// live is taken as a server has it, and file is admitted first.
		live, file, apply string
		// want holds JSON by path, empty for an absent field.
		want map[string]string
	}{
		"defaults of the CRD and the webhook": {
			apply: selecting + "  placement: {replicaScheduling: {}}",
			want: map[string]string{
				"spec.conflictResolution": `"Abort"`, "spec.resourceSelectors.0.namespace": `"ns"`, "metadata.generation": "1",
				"spec.placement.replicaScheduling": `{"replicaDivisionPreference":"Weighted","replicaSchedulingType":"Divided"}`,
			},
		},
		"a wildcard's omitted keys": {
			apply: policy + "spec: {resourceSelectors: [{labelSelector: {matchLabels: {a: b}}}]}",
			want:  map[string]string{"spec.resourceSelectors.0.kind": `""`},
		},
		"an exported policy keeps its identity": {
			apply: "apiVersion: policy.karmada.io/v1alpha1\nkind: PropagationPolicy\nmetadata: {namespace: ns, name: p, uid: u, labels: {" + claim + ": id}}\nspec: {resourceSelectors: [{apiVersion: v1, kind: Secret}]}",
			want:  map[string]string{"metadata.uid": `"u"`, "metadata.labels": `{"` + claim + `":"id"}`},
		},
		"the same policy again": {file: selecting, apply: selecting, want: map[string]string{"metadata.generation": "1"}},
		"a field left out of a policy": {
			file: selecting + "  propagateDeps: true\n  priority: 3", apply: selecting,
			want: map[string]string{"spec.propagateDeps": "", "spec.priority": "0", "metadata.generation": "2", "metadata.finalizers.#": "1"},
		},
		"a template over a live one": {
			live: deployment + `metadata:
  {namespace: ns, name: d, uid: u, generation: 4, labels: {old: x, ` + claim + `: id}, annotations: {kubectl.kubernetes.io/last-applied-configuration:
    '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"d","labels":{"old":"x"}},"spec":{"paused":true}}'}}
spec: {replicas: 5, paused: true, template: {spec: {containers: [{name: c, image: a, imagePullPolicy: Always}]}}}
status: {replicas: 5}`,
			apply: deployment + "metadata: {namespace: ns, name: d}\nspec: {template: {spec: {containers: [{name: c, image: b, resources: {limits: {cpu: 0.5}}}]}}}",
			want: map[string]string{
				"metadata.labels": `{"` + claim + `":"id"}`, "metadata.generation": "5", "metadata.uid": `"u"`, "spec.replicas": "5", "spec.paused": "", "status.replicas": "5",
				"spec.template.spec.containers": `[{"image":"b","imagePullPolicy":"Always","name":"c","resources":{"limits":{"cpu":"500m"}}}]`,
			},
		},
		"defaults inside a list that is replaced whole": {
			live:  "apiVersion: a.io/v1\nkind: A\nmetadata: {name: a, uid: u, generation: 1}\nspec: {ports: [{port: 1, protocol: TCP}]}",
			apply: "apiVersion: a.io/v1\nkind: A\nmetadata: {name: a}\nspec: {ports: [{port: 1}]}",
			want:  map[string]string{"spec.ports.0.protocol": `"TCP"`, "metadata.generation": "1", "metadata.labels": ""},
		},
		"a key left out of a file": {
			file:  "apiVersion: v1\nkind: Secret\nmetadata: {namespace: ns, name: s}\nstringData: {a: x, b: z}",
			apply: "apiVersion: v1\nkind: Secret\nmetadata: {namespace: ns, name: s}\nstringData: {a: x}",
			want:  map[string]string{"data": `{"a":"eA=="}`, "stringData": ""},
		},
		"one replica by default": {apply: deployment + "metadata: {namespace: ns, name: d}", want: map[string]string{"spec.replicas": "1"}},
		"a Cluster keeps its status": {
			live:  cluster + "metadata: {name: m, uid: u, generation: 1}\nspec: {syncMode: Pull}\nstatus: {kubernetesVersion: v1.35.0}",
			apply: cluster + "metadata: {name: m, labels: {a: b}}\nstatus: {kubernetesVersion: v9}",
			want:  map[string]string{"status.kubernetesVersion": `"v1.35.0"`, "spec.syncMode": `"Pull"`, "metadata.labels.a": `"b"`, "metadata.generation": "1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var old model.Object
			if c.live != "" {
				old = decode(g, toJSON(g, c.live))
			} else if c.file != "" {
				data, err := Object(karmada.Linked, toJSON(g, c.file), nil)
				g.Expect(err).NotTo(HaveOccurred())
				old = decode(g, data)
			}
			got, err := Object(karmada.Linked, toJSON(g, c.apply), old)
			g.Expect(err).NotTo(HaveOccurred())
			for path, want := range c.want {
				g.Expect(gjson.GetBytes(got, path).Raw).To(Equal(want), path)
			}
			g.Expect(Object(karmada.Linked, toJSON(g, c.apply), old)).To(Equal(got), "admission is deterministic")
		})
	}
}

func TestRefusals(t *testing.T) {
	for text, cause := range map[string]string{
		"[]":                               "not a JSON object",
		"kind: A":                          "needs a valid apiVersion",
		policy:                             "spec.resourceSelectors: Required value",
		selecting + "  placment: {}":       `unknown field "spec.placment"`,
		selecting + "  preemption: Now":    `spec.preemption: Unsupported value: "Now"`,
		selecting + "  preemption: Always": `admission webhook "propagationpolicy.karmada.io" denied the request`,
		deployment + "metadata: {namespace: ns, name: d}\nspec: {replicas: two}":                                     "spec.replicas",
		deployment + "metadata: {namespace: ns, name: d, labels: {a: 1}}":                                            "labels",
		deployment + "metadata: {namespace: ns, name: d, labels: {a: b c}}":                                          "metadata.labels: Invalid value",
		cluster + "metadata: {name: m}\nspec: {taints: [{key: k, effect: Soon}]}":                                    "spec.taints[0].effect",
		"apiVersion: policy.karmada.io/v1\nkind: OverridePolicy\nmetadata: {name: a}":                                "no matches for kind",
		"apiVersion: work.karmada.io/v1alpha1\nkind: Work\nmetadata: {name: a}":                                      "are derived",
		"apiVersion: work.karmada.io/v1alpha2\nkind: ResourceBinding\nmetadata: {name: a}":                           "are derived",
		"apiVersion: config.karmada.io/v1alpha1\nkind: ResourceInterpreterCustomization\nmetadata: {name: a}":        "runs no script",
		"apiVersion: config.karmada.io/v1alpha1\nkind: ResourceInterpreterWebhookConfiguration\nmetadata: {name: a}": "calls no webhook",
	} {
		g := NewWithT(t)
		_, err := Object(karmada.Linked, toJSON(g, text), nil)
		g.Expect(err).To(And(BeAssignableToTypeOf(&apierrors.StatusError{}), MatchError(ContainSubstring(cause))), text)
	}
}

func TestDeletionProtection(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Deletion(decode(g, toJSON(g, deployment+"metadata: {name: d}")))).To(Succeed())
	protected := deployment + "metadata: {name: d, labels: {resourcetemplate.karmada.io/deletion-protected: Always}}"
	g.Expect(Deletion(decode(g, toJSON(g, protected)))).To(MatchError(ContainSubstring("This resource is protected")))
}
