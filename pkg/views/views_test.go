package views_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/interpret"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

func put(g Gomega, v *views.Views, format string, args ...any) {
	object, err := state.Decode(fmt.Appendf(nil, format, args...))
	g.Expect(err).NotTo(HaveOccurred())
	v.Update(func(s *state.Store) { s.Put(object) })
}

const (
	service = `{"apiVersion":"v1","kind":"Service","metadata":{"namespace":"ns","name":%q,"resourceVersion":"%d","labels":{"app":%[1]q,"env":"prod"}},"status":{"n":%[2]d}}`
	policy  = `{"apiVersion":"policy.karmada.io/v1alpha1","kind":"PropagationPolicy","metadata":{"namespace":"ns","name":%q,"generation":%d},
		"spec":{"priority":%[2]d,"resourceSelectors":[{"apiVersion":"v1","kind":"Service","labelSelector":{"matchLabels":{"app":%[1]q,"env":"prod"}}}]}}`
)

func TestAChangeEvaluatesOnlyWhatItAffects(t *testing.T) {
	g := NewWithT(t)
	v := views.New(&engine.Engine{Interpreter: interpret.Offline(nil)}, state.NewStore())
	for _, name := range []string{"a", "b", "c"} {
		put(g, v, service, name, 1)
		put(g, v, policy, name, 1)
	}
	v.Flush()
	var changed []string
	v.Subscribe(func(c views.Change) { changed = append(changed, c.Key.ViewName()) })

	put(g, v, service, "a", 2)
	v.Flush()
	g.Expect(changed).To(BeEmpty(), "a new status is no change")

	put(g, v, policy, "b", 2)
	v.Flush()
	g.Expect(changed).To(Equal([]string{"service:b", "propagationpolicy:b"}))
}

func TestAForkAndItsOriginalDoNotSeeEachOther(t *testing.T) {
	g := NewWithT(t)
	v := views.New(&engine.Engine{Interpreter: interpret.Offline(nil)}, state.NewStore())
	put(g, v, service, "a", 1)
	fork := v.Fork(v.Engine())
	put(g, fork, policy, "a", 1)
	put(g, v, service, "b", 2)

	g.Expect(fork.Results()).To(ConsistOf(HaveField("View.Status.Policy.Name", "a")))
	g.Expect(v.Results()).To(And(HaveLen(2), HaveEach(HaveField("View.Status.Policy", BeNil()))))
}

func TestRunPublishesWithoutARead(t *testing.T) {
	g := NewWithT(t)
	v := views.New(&engine.Engine{Interpreter: interpret.Offline(nil)}, state.NewStore())
	matched := make(chan int32, 10)
	v.Subscribe(func(c views.Change) {
		if c.NewMatch != nil {
			matched <- c.NewMatch.Status.Matched
		}
	})
	go v.Run(t.Context())
	put(g, v, policy, "a", 1)
	g.Eventually(matched, "1m").Should(Receive(BeEquivalentTo(0)))
	put(g, v, service, "a", 1)
	g.Eventually(matched, "1m").Should(Receive(BeEquivalentTo(1)))
}
