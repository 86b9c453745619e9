package writer

import (
	"net/http"
	"net/http/httptest"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

func binding() *model.Binding {
	return &model.Binding{Meta: model.Meta{Key: model.BindingKey("ns", "a-configmap"), UID: "uid", ResourceVersion: "2"}}
}

func work(manifest string) *model.Work {
	return &model.Work{Meta: model.Meta{UID: "uid", Generation: 1}, Manifest: model.NewManifest(manifest)}
}

func TestBindingPatchNamesOnlyWhatChanges(t *testing.T) {
	g := NewWithT(t)
	old, updated := binding(), binding()
	old.Labels, old.Spec.Replicas = entries.Of(map[string]string{"theirs": "1", "ours": "1"}), 1
	updated.Labels, updated.Spec.Replicas = entries.Of(map[string]string{"theirs": "1"}), 2
	req, err := NewRequest(Location{}, &plan.Write{Old: old, New: updated})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(req.Body).To(MatchJSON(
		`{"metadata":{"uid":"uid","resourceVersion":"2","labels":{"ours":null}},"spec":{"replicas":2}}`))

	req, err = NewRequest(Location{}, &plan.Write{Old: old})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(req.Body).To(MatchJSON(`{"preconditions":{"uid":"uid","resourceVersion":"2"}}`))
}

func TestWorkPatchKeepsNullsAndOthersFields(t *testing.T) {
	g := NewWithT(t)
	old, updated := work(`{}`), work(`{"empty":null}`)
	old.Labels, updated.Labels = entries.Of(map[string]string{"a/b": "1"}), entries.Of(map[string]string{"c~d": ""})
	old.Suspended = true
	req, err := NewRequest(Location{}, &plan.Write{Old: old, New: updated})
	g.Expect(err).NotTo(HaveOccurred())
	patch, err := jsonpatch.DecodePatch(req.Body)
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(patch.Apply([]byte(`{"metadata":{"uid":"uid","generation":1,"labels":{"a/b":"1","late":"1"}},"spec":{"newer":1,"workload":{"manifests":[{}]}}}`))).
		To(MatchJSON(`{"metadata":{"uid":"uid","generation":1,"labels":{"c~d":"","late":"1"}},
			"spec":{"newer":1,"suspendDispatching":false,"workload":{"manifests":[{"empty":null}]}}}`))
	for _, identity := range []string{`"uid":"other","generation":1`, `"uid":"uid","generation":2`} {
		g.Expect(patch.Apply([]byte(`{"metadata":{` + identity + `,"labels":{"a/b":"1"}},"spec":{"workload":{}}}`))).Error().To(MatchError(jsonpatch.ErrTestFailed))
	}
}

func TestOnlyA404ForTheObjectProvesItGone(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/v1/namespaces/ns/configmaps/gone" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusNotFound)
		_, _ = w.Write([]byte(`{"apiVersion":"v1","kind":"Status","status":"Failure","reason":"NotFound","code":404,"details":{"name":"gone"}}`))
	}))
	defer server.Close()
	c, err := newClient(&rest.Config{Host: server.URL})
	g.Expect(err).NotTo(HaveOccurred())
	goneFrom := func(resource string) Location {
		return Location{schema.GroupVersionResource{Version: "v1", Resource: resource}, "ns", "gone"}
	}
	g.Expect(c.Get(t.Context(), goneFrom("configmaps"))).To(BeNil())
	g.Expect(c.Get(t.Context(), goneFrom("unserved"))).Error().To(HaveOccurred())
}
