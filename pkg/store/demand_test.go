package store_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func TestUsageGoesStaleOnlyWhenAnAmountChanges(t *testing.T) {
	g, s := NewWithT(t), store.New()
	put := func(cluster string, replicas int) []store.Topic {
		s.Put(storetest.Binding(t, "", fmt.Sprintf(
			`replicaRequirements: {resourceRequest: {cpu: "1"}}, clusters: [{name: %s, replicas: %d}]`,
			cluster, replicas)))
		return s.TakeChanges().Topics
	}
	put("m1", 2)
	r := s.Reader()
	g.Expect(r.Usage("ns", "cpu")).To(BeEquivalentTo(2000))
	g.Expect(put("m2", 2)).NotTo(ContainElement(BeElementOf(r.Topics())))
	g.Expect(put("m2", 3)).To(ContainElements(r.Topics()))
	g.Expect(r.Usage("ns", "cpu")).To(BeEquivalentTo(3000))
	s.Delete(storetest.Binding(t, "", "").Key)
	g.Expect(r.Usage("ns", "cpu")).To(BeZero())
}
