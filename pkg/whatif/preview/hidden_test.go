package preview

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func TestAHiddenOverrideHasOneStandIn(t *testing.T) {
	g := NewWithT(t)
	hidden := storetest.Object[*model.Policy](t, `{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterOverridePolicy,
  metadata: {name: o}, spec: {overrideRules: [{overriders: {plaintext: [{path: /spec/a, operator: add, value: b}]}}]}}`)
	q := &request{Options: Options{May: func(model.Key) bool { return false }}}
	standIn := q.substitute(hidden)
	g.Expect(standIn).NotTo(Equal(hidden))
	g.Expect(q.substitute(hidden)).To(BeIdenticalTo(standIn), "rendering tells overrides apart by identity")
}
