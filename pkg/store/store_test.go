package store

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/model"
)

func TestWorksKeepTheirOwnAnnotations(t *testing.T) {
	g := NewWithT(t)
	store, subject := New(), model.KeyOf("v1", "ConfigMap", "shop", "settings")
	want := map[string]map[string]string{"a": {"k": "1"}, "b": {"k": "1"}, "c": {"k": "2"}, "d": nil}
	for _, cluster := range slices.Sorted(maps.Keys(want)) {
		annotations, err := json.Marshal(want[cluster])
		g.Expect(err).NotTo(HaveOccurred())
		work, err := model.Decode([]byte(`{"apiVersion":"work.karmada.io/v1alpha1","kind":"Work",
			"metadata":{"name":"w","namespace":"karmada-es-` + cluster + `","annotations":` + string(annotations) + `},
			"spec":{"workload":{"manifests":[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"shop","name":"settings"}}]}}}`))
		g.Expect(err).NotTo(HaveOccurred())
		store.Put(work)
	}
	got := map[string]map[string]string{}
	for _, work := range store.Reader().WorksOf(subject) {
		got[work.Cluster] = work.Annotations.Map()
	}
	g.Expect(got).To(Equal(want))
}
