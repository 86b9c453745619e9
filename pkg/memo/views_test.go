package memo_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func put(g Gomega, v *memo.Views, format string, args ...any) {
	object, err := model.Decode(fmt.Appendf(nil, format, args...))
	g.Expect(err).NotTo(HaveOccurred())
	v.Update(func(s *store.Store) { s.Put(object) })
}

const (
	service = `{"apiVersion":"v1","kind":"Service","metadata":{"namespace":"ns","name":%q,"resourceVersion":"%d","labels":{"app":%[1]q,"env":"prod"}},"status":{"n":%[2]d}}`
	policy  = `{"apiVersion":"policy.karmada.io/v1alpha1","kind":"PropagationPolicy","metadata":{"namespace":"ns","name":%q,"generation":%d},
		"spec":{"priority":%[2]d,"resourceSelectors":[{"apiVersion":"v1","kind":"Service","labelSelector":{"matchLabels":{"app":%[1]q,"env":"prod"}}}]}}`
)

func TestAChangeEvaluatesOnlyWhatItAffects(t *testing.T) {
	g := NewWithT(t)
	v := memo.New(&engine.Engine{Interpreter: interpreter.Offline(nil)}, store.New())
	for _, name := range []string{"a", "b", "c"} {
		put(g, v, service, name, 1)
		put(g, v, policy, name, 1)
	}
	v.Flush()
	var changed []string
	v.Subscribe(func(c memo.Change) { changed = append(changed, c.Key.ViewName()) })

	put(g, v, service, "a", 2)
	v.Flush()
	g.Expect(changed).To(BeEmpty(), "a new status is no change")

	put(g, v, policy, "b", 2)
	v.Flush()
	g.Expect(changed).To(Equal([]string{"service:b", "propagationpolicy:b"}))
}

func TestAForkAndItsOriginalDoNotSeeEachOther(t *testing.T) {
	g := NewWithT(t)
	v := memo.New(&engine.Engine{Interpreter: interpreter.Offline(nil)}, store.New())
	put(g, v, service, "a", 1)
	fork := v.Fork(v.Engine())
	put(g, fork, policy, "a", 1)
	put(g, v, service, "b", 2)

	g.Expect(fork.Results()).To(ConsistOf(HaveField("View.Status.Policy.Name", "a")))
	g.Expect(v.Results()).To(And(HaveLen(2), HaveEach(HaveField("View.Status.Policy", BeNil()))))
}

func TestRunPublishesWithoutARead(t *testing.T) {
	g := NewWithT(t)
	v := memo.New(&engine.Engine{Interpreter: interpreter.Offline(nil)}, store.New())
	matched := make(chan int32, 10)
	v.Subscribe(func(c memo.Change) {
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

func TestABacklogEvaluatesEachObjectOnceAndNewestFirst(t *testing.T) {
	g := NewWithT(t)
	v := memo.New(&engine.Engine{Interpreter: interpreter.Offline(nil)}, store.New())
	var evaluated, want []string
	v.Subscribe(func(c memo.Change) {
		if c.New != nil {
			evaluated = append(evaluated, c.Key.Name)
		}
	})
	for i := range 200 {
		name := fmt.Sprint("s", i)
		put(g, v, service, name, 1)
		put(g, v, policy, name, 1)
		want = append(want, name)
	}
	put(g, v, strings.ReplaceAll(service, "prod", "test"), "s199", 3) // It is now in the queue twice.
	slices.Reverse(want)

	g.Expect(v.Matches()).To(HaveLen(200))
	g.Expect(evaluated).To(Equal(want))
	g.Expect(v.Stale()).To(BeZero())
	for _, name := range want[1:] {
		g.Expect(v.Lookup("ns", "service:"+name).View.Status.Policy).To(HaveField("Name", name))
	}
}

type slowInterpreter struct {
	engine.Interpreter
	calls atomic.Int32
}

func (i *slowInterpreter) Revision(schema.GroupVersionKind) uint64 {
	i.calls.Add(1)
	time.Sleep(10 * time.Millisecond)
	return 0
}

func TestASlowInterpreterCutsABatchShort(t *testing.T) {
	g := NewWithT(t)
	slow, cores := &slowInterpreter{Interpreter: interpreter.Offline(nil)}, runtime.GOMAXPROCS(0)
	v := memo.New(&engine.Engine{Interpreter: slow}, store.New())
	var begun []int32
	v.Subscribe(func(memo.Change) { begun = append(begun, slow.calls.Load()) })
	for i := range 3 * cores {
		put(g, v, service, fmt.Sprint("s", i), 1)
	}

	g.Expect(v.Results()).To(HaveLen(3 * cores))
	g.Expect(begun[0]).To(BeNumerically("<=", cores), "evaluations before the first was published")
}

func TestACrowdOfNeighboursIsNotToldOfEachOthersEdits(t *testing.T) {
	const released = `{"apiVersion":"v1","kind":"Service","metadata":{"namespace":"ns","name":"s%d","annotations":{"meta.helm.sh/release-name":"r"},
		"labels":{"app":"a","env":"prod","app.kubernetes.io/managed-by":"Helm","version":"%d"}}}`
	g := NewWithT(t)
	v := memo.New(&engine.Engine{Interpreter: interpreter.Offline(nil)}, store.New())
	upgrade := func(version int) {
		for i := range 150 {
			put(g, v, released, i, version)
		}
		v.Flush()
	}
	upgrade(1)
	v.KeepEdits()
	var edits int
	v.Subscribe(func(c memo.Change) { edits += len(c.Edits) })
	upgrade(2)
	g.Expect(edits).To(Equal(150))
	put(g, v, policy, "a", 1)
	v.Flush()
	g.Expect(edits).To(Equal(300))
}
