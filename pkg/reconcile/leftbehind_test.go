package reconcile

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/reconcile/safety"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

func leftIn(name, cluster string) plan.LeftBehind {
	return plan.LeftBehind{Resource: template(name).Reference(), Clusters: []string{cluster}}
}

func (r *rig) dueToLeave(name string) {
	w := cleanup(name)
	w.Leaves = []plan.LeftBehind{leftIn(name, "m1")}
	r.due(name, w)
}

func failedFor(cause string) OmegaMatcher {
	return ContainElement(And(HaveField("Reason", reasonActionFailed), HaveField("Message", ContainSubstring(cause))))
}

func TestWhatIsLeftBehindIsRecordedBeforeTheDelete(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		var mayRecord atomic.Bool
		var atDelete map[string]plan.LeftBehind
		r.refuse = func(req *writer.Request) error {
			if req.Method == http.MethodDelete {
				atDelete = plan.AllLeftBehind(r.record(records.LeftBehindRecord()))
			} else if !mayRecord.Load() {
				return errors.New("no right to patch")
			}
			return nil
		}
		r.dueToLeave("a")
		r.pass(10 * time.Minute)
		r.Expect(r.written()).To(BeEmpty())
		r.Expect(r.events).To(failedFor("no right to patch"))

		mayRecord.Store(true)
		r.pass(2 * time.Minute)
		r.Expect(r.written()).To(ContainElement("ns/a-configmap"))
		r.Expect(atDelete).To(ConsistOf(leftIn("a", "m1")))
	})
}

func TestAFullRecordHoldsTheDeleteUntilItHasRoom(t *testing.T) {
	withRig(t, []string{"--cleanup-grace-period=0"}, func(r *rig) {
		key, data := records.LeftBehindRecord(), map[string]string{}
		for i := range safety.MaxLeftBehind {
			left := leftIn(strconv.Itoa(i), "m1")
			data[plan.Entry(left.Key())] = left.String()
		}
		body, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": key.Name}, "data": data})
		r.Expect(err).NotTo(HaveOccurred())
		r.Expect(r.writeRecord(&writer.Request{Location: writer.RecordAt(key), Body: body})).To(Succeed())
		r.dueToLeave("a")
		r.pass(5 * time.Second)
		r.Expect(r.written()).To(BeEmpty())
		r.Expect(r.events).To(failedFor("can take no more"))

		r.deleteRecord(key)
		r.pass(time.Minute)
		r.Expect(r.written()).To(ContainElement("ns/a-configmap"))
	})
}
