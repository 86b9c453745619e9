package history

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func entry(manager string, second int, fields string) string {
	return fmt.Sprintf(`{manager: %s, time: "2026-01-01T00:00:%02dZ", fieldsV1: {%s}},`, manager, second, fields)
}

func editOf(t *testing.T, old, updated string) *store.Edit {
	g, edit := NewWithT(t), &store.Edit{}
	for _, document := range []string{old, updated} {
		raw, err := yaml.YAMLToJSON([]byte(document))
		g.Expect(err).NotTo(HaveOccurred())
		edit.Old, edit.Text = edit.New, string(raw)
		edit.New, err = model.Decode(raw)
		g.Expect(err).NotTo(HaveOccurred())
	}
	return edit
}

func TestTheManagerIsTheOneWhoseFieldsShowTheEdit(t *testing.T) {
	const replicas, containers = `"f:spec": {"f:replicas": {}}`, `"f:spec": {"f:containers": {"k:{\"name\":\"a\"}": {}}}`
	claim := entry("karmada-controller-manager", 5, `"f:metadata": {"f:labels": {"f:propagationpolicy.karmada.io/permanent-id": {}}}`)
	object := func(managers, spec string) string {
		return `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, managedFields: [` + managers + `]}, spec: {` + spec + `}}`
	}
	helm := entry("helm", 5, containers)
	old := object(helm+claim, "replicas: 1, containers: [{name: a}, {name: b}]")
	for name, c := range map[string]struct{ managers, spec, want string }{
		"in the second of Karmada's claim": {helm + claim + entry("kubectl", 5, replicas), "replicas: 2, containers: [{name: a}, {name: b}]", "kubectl"},
		"an item of a list":                {helm + entry("kubectl", 9, containers), "replicas: 1, containers: [{name: a}, {name: c}]", "kubectl"},
		"a removal leaves no mark":         {helm + claim, "replicas: 1, containers: [{name: a}]", ""},
		"two within a second":              {helm + entry("kubectl", 5, containers), "replicas: 1, containers: [{name: a}, {name: c}]", ""},
	} {
		NewWithT(t).Expect(causeOf(editOf(t, old, object(c.managers, c.spec)), time.Now())).To(HaveField("Manager", c.want), name)
	}
}

func TestOnlyAnOutsidersWriteOfABindingIsACause(t *testing.T) {
	const clusters, name = `"f:spec": {"f:clusters": {}}`, `"f:spec": {"f:schedulerName": {}}`
	binding := func(generation int, managers string) string {
		return fmt.Sprintf(`{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding,
  metadata: {namespace: ns, name: b, generation: %d, managedFields: [%s]}, spec: {clusters: [{name: m%[1]d}]}}`, generation, managers)
	}
	by := func(managers string) *cause {
		return causeOf(editOf(t, binding(1, ""), binding(2, managers)), time.Now())
	}
	g := NewWithT(t)
	g.Expect(by(entry("karmada-descheduler", 5, clusters))).To(HaveField("Manager", "karmada-descheduler"))
	g.Expect(by(entry("karmada-scheduler", 6, clusters) + entry("kubectl", 5, name))).To(BeNil())
	g.Expect(by(entry("karmada-scheduler", 5, clusters) + entry("kubectl", 5, name))).To(BeNil())
}

func TestTheLabelThatOptsAnObjectInIsNamed(t *testing.T) {
	const object = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {%s}}, data: {a: b}}`
	edit := editOf(t, fmt.Sprintf(object, "app: a"), fmt.Sprintf(object, "app: a, send: all"))
	edit.Old = edit.Old.(*model.Template).WithoutBody()
	NewWithT(t).Expect(causeOf(edit, time.Now()).Paths).To(HaveExactElements("/metadata/labels/send"))
}
