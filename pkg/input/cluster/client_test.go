package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func TestOnlyAListCanBeEmpty(t *testing.T) {
	g := NewWithT(t)
	c := collection{kind: model.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps"}}
	for page, items := range map[string]int{
		`{"metadata":{},"items":[]}`:                          0,
		`{"metadata":{},"items":null}`:                        0,
		`{"items":[{"metadata":{"name":"a"}}],"metadata":{}}`: 1,
	} {
		list, err := c.decodeList(strings.NewReader(page))
		g.Expect(err).NotTo(HaveOccurred(), page)
		g.Expect(meta.LenList(list)).To(Equal(items), page)
	}
	for _, page := range []string{
		``, `ok`, `[]`, `{"kind":"Status","metadata":{}}`, `{"items":[]}`, `{"metadata":{},"items":{}}`,
		`{"metadata":{"resourceVersion":5},"items":[]}`, `{"metadata":{},"items":[{"metadata":{"name":"a"}}`,
	} {
		_, err := c.decodeList(strings.NewReader(page))
		g.Expect(err).To(MatchError(ContainSubstring("list")), page)
	}
}

func TestAFailingKindKeepsNoOtherBodyFromBeingFetched(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/secrets") {
			http.Error(w, "its conversion webhook is down", http.StatusInternalServerError)
			return
		}
		_, _ = fmt.Fprint(w, `{"metadata":{},"items":[{"metadata":{"namespace":"ns","name":"a"}}]}`)
	}))
	defer server.Close()
	source, err := New(&rest.Config{Host: server.URL}, func(func(*store.Store)) {})
	g.Expect(err).NotTo(HaveOccurred())
	secret, report := model.KeyOf("v1", "Secret", "ns", "a"), model.KeyOf("example.io/v1", "Report", "ns", "a")
	source.fetchable.Store(secret.GroupKind(), model.Kind{GroupKind: secret.GroupKind(), Version: "v1", Resource: "secrets"})
	source.fetchable.Store(report.GroupKind(), model.Kind{GroupKind: report.GroupKind(), Version: "v1", Resource: "reports"})
	fetched, err := source.Fetch(t.Context(), []model.Key{report, secret})
	g.Expect(err).To(MatchError(ContainSubstring("conversion webhook")))
	g.Expect(fetched).To(ConsistOf(HaveField("Key", secret)))
}
