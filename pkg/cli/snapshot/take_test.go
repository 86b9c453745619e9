package snapshot

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func TestOnlyTheHistorysOwnConfigMapsAreLeftOut(t *testing.T) {
	for _, c := range []struct {
		kind, name, label string
		kept              int
	}{
		{"ConfigMap", "karmada-prism-history-63", prism.HistoryLabel, 0},
		{"ConfigMap", "karmada-prism-history-63", "app", 1},
		{"ConfigMap", "settings", prism.HistoryLabel, 1},
		{"Service", "karmada-prism-history-0", prism.HistoryLabel, 1},
	} {
		g, s := NewWithT(t), &snapshot{}
		g.Expect(s.add(&unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": c.kind, "metadata": map[string]any{"name": c.name, "labels": map[string]any{c.label: "1"}},
		}})).To(Succeed())
		g.Expect(s.objects).To(HaveLen(c.kept), "%v", c)
	}
}
