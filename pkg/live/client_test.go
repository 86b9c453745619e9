package live

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/state"
)

func TestOnlyAListCanBeEmpty(t *testing.T) {
	g := NewWithT(t)
	c := collection{kind: state.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps"}}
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
		g.Expect(err).To(HaveOccurred(), page)
	}
}
