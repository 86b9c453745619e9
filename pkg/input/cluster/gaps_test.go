package cluster

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func TestAPolicyThatDoesNotDecodeIsAGapInItsNamespaceUntilItDoes(t *testing.T) {
	g, s := NewWithT(t), store.New()
	f := &feed{known: map[model.Key]string{}, deliver: func(c change) { c.apply(s) }}
	f.kind.Group, f.kind.Kind = "policy.karmada.io", "PropagationPolicy"
	send := func(version, priority string) {
		g.Expect(f.Add(f.decode(`{"apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy",
  "metadata": {"namespace": "shop", "name": "web", "resourceVersion": "` + version + `"}, "spec": {"priority": ` + priority + `}}`))).To(Succeed())
	}
	gapsIn := func(namespace string) []prism.Gap {
		return (&engine.Engine{}).Unseen(s.Reader(), engine.Scope{Namespace: namespace})
	}
	send("1", `"high"`)
	send("2", `"higher"`)
	g.Expect(gapsIn("shop")).To(ConsistOf(And(HaveField("Reason", prism.GapNotUnderstood), HaveField("Message", ContainSubstring("shop/web")))))
	g.Expect(gapsIn("lab")).To(BeEmpty())
	send("3", "1")
	g.Expect(gapsIn("shop")).To(BeEmpty())
}
