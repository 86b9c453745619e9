package reconcile

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/safety"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

var records = plan.Records{Namespace: "prism"}

// writeRecord plays the API server for the loop's ConfigMaps, and shows the outcome in the store.
func (r *rig) writeRecord(req *writer.Request) error {
	key := model.Key{Kind: "ConfigMap", Namespace: req.Namespace, Name: req.Name}
	switch {
	case req.Method == http.MethodDelete:
		r.deleteRecord(key)
	case req.PatchType == types.MergePatchType:
		r.annotateRecord(key, nil)
	default:
		record, err := model.Decode(req.Body)
		if err != nil {
			return err
		}
		record.Metadata().Key = key
		r.mu.Lock()
		defer r.mu.Unlock()
		r.store.Put(record)
	}
	return nil
}

func (r *rig) deleteRecord(key model.Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.store.Delete(key)
}

func (r *rig) annotateRecord(key model.Key, annotations map[string]string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	record := r.store.Reader().Template(key)
	annotated := record.Meta
	annotated.Annotations = entries.Of(annotations)
	record = record.WithMetadata(annotated)
	record.ResourceVersion = strconv.FormatInt(time.Now().UnixNano(), 10)
	r.store.Put(record)
}

func (r *rig) record(key model.Key) (record *model.Template) {
	r.Read(func(reader *store.Reader) { record = reader.Template(key) })
	return record
}

func (r *rig) request(lift string) {
	r.annotateRecord(records.Brake(), map[string]string{prism.LiftAnnotation: lift})
	r.pass(2 * time.Second)
}

func (r *rig) lift(names ...string) {
	for i, name := range names {
		names[i] = strconv.Quote("ns/configmap:" + name)
	}
	r.request("[" + strings.Join(names, ",") + "]")
}

// restart puts a new process in the place of the loop. It has only what the control plane has.
func (r *rig) restart() {
	r.stop()
	r.reconciler = newReconciler(r.reconciler.options, r, records, r, r)
	for key, result := range r.results {
		r.reconciler.observe(key, nil, result)
	}
	r.start()
}

func (r *rig) dueForCleanup(names ...string) {
	for _, name := range names {
		r.due(name, cleanup(name))
	}
}

var limitOfTwo = []string{"--max-pending-repairs=2"}

func TestTheBrakeHoldsOnlyRemovalsAndRepairs(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		r.dueForCleanup("a", "b", "c")
		r.pass(time.Hour)
		r.due("d", rewrite("d", "m1", 1, `{"a":1}`))
		r.Expect(r.written()).To(Equal([]string{"m1/d"}))
		r.Expect(r.events).To(ConsistOf(HaveField("Reason", reasonRepairsHeld), HaveField("Reason", plan.UpdateWork)))
	})
}

func TestTheBrakeStaysOnWhileAMistakeIsUndone(t *testing.T) {
	for name, undoneAfter := range map[string]time.Duration{"within the grace period": time.Second, "after it": time.Hour} {
		t.Run(name, func(t *testing.T) {
			withRig(t, limitOfTwo, func(r *rig) {
				r.dueForCleanup("a", "b", "c")
				r.pass(undoneAfter)
				for _, name := range []string{"a", "b", "c"} {
					r.Expect(r.record(records.Brake())).NotTo(BeNil())
					r.due(name)
					r.stop()
					r.start()
					r.pass(time.Hour)
				}
				r.Expect(r.written()).To(BeEmpty())
				r.Expect(r.record(records.Brake())).To(BeNil())

				r.dueForCleanup("d")
				r.pass(31 * time.Second)
				r.Expect(r.written()).To(ContainElement("ns/d-configmap"))
			})
		})
	}
}

func TestDeletingItsRecordDoesNotLiftTheBrake(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		r.dueForCleanup("a", "b", "c")
		r.due("c")
		r.deleteRecord(records.Brake())
		r.pass(time.Hour)
		r.Expect(r.written()).To(BeEmpty())
		r.Expect(r.record(records.Brake())).NotTo(BeNil())
	})
}

func TestAKindThatIsNotListedKeepsTheBrakeOn(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		r.dueForCleanup("a", "b", "c")
		for _, name := range []string{"a", "b", "c"} {
			r.show(&engine.Result{Key: template(name).Key, Unlisted: name == "a"})
		}
		r.pass(time.Hour)
		r.dueForCleanup("a")
		r.pass(time.Hour)
		r.Expect(r.written()).To(BeEmpty())
	})
}

func TestABrakeWithNothingWaitingCanBeLiftedWhileAKindIsNotListed(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		r.dueForCleanup("a", "b", "c")
		for _, name := range []string{"a", "b", "c"} {
			r.show(&engine.Result{Key: template(name).Key, Unlisted: name == "a"})
		}
		r.pass(time.Hour)
		r.lift("b")
		r.Expect(r.record(records.Brake())).NotTo(BeNil(), "that request is about another list")
		r.lift()
		r.Expect(r.record(records.Brake())).To(BeNil())
	})
}

func TestALiftLetsThroughTheNamedObjectsAndNoOthers(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		r.dueForCleanup("a", "b", "c", "d")
		r.pass(time.Minute)
		for _, refused := range []string{"4", "all", "[]", `["ns/configmap:a",4]`, `["other/configmap:a","ns/secret:a"]`} {
			r.request(refused)
			r.Expect(r.record(records.Brake()).Annotations.Map()).To(BeEmpty(), refused)
		}
		r.Expect(r.written()).To(BeEmpty())

		r.due("d")
		r.dueForCleanup("e")
		r.lift("a", "b", "c", "d")
		r.Expect(r.written()).To(ConsistOf("ns/a-configmap", "ns/b-configmap", "ns/c-configmap"))
		for _, name := range []string{"a", "b", "c"} {
			r.due(name)
		}
		r.dueForCleanup("d")
		r.pass(time.Hour)
		r.Expect(r.written()).To(HaveLen(3), "one was not named, and the other did not wait when it was")

		r.lift("d", "e")
		r.Expect(r.written()).To(HaveLen(5))
		r.Expect(r.record(records.Brake())).To(BeNil())
	})
}

func TestALiftForARewriteIsNoneForARemoval(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		for _, name := range []string{"a", "b", "c"} {
			w := rewrite(name, "m1", 1, `{"a":1}`)
			w.Wait, w.Brake = plan.Settle, plan.Rewrite
			r.due(name, w)
		}
		r.pass(time.Minute)
		r.lift("a", "b", "c")
		r.dueForCleanup("a", "b", "c")
		r.pass(time.Hour)
		r.Expect(r.written()).To(ConsistOf("m1/a", "m1/b", "m1/c"))
	})
}

func TestALiftMakesNoRoomForLaterRemovals(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		r.unselect(31*time.Second, "a", "b")
		r.unselect(31*time.Second, "c")
		r.lift("c")
		r.due("c")
		r.unselect(time.Minute, "d")
		r.Expect(sets.New(r.written()...)).To(Equal(sets.New("ns/a-configmap", "ns/b-configmap", "ns/c-configmap")))
	})
}

func TestARolloutThatKarmadaFinishesLeavesNoBrakeOn(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		r.dueForCleanup("gone")
		for _, name := range []string{"a", "b", "c"} {
			w := rewrite(name, "m1", 1, `{"a":1}`)
			w.Wait, w.Brake = plan.Settle, plan.Rewrite
			r.due(name, w)
		}
		for _, name := range []string{"a", "b", "c"} {
			r.pass(time.Minute)
			r.Expect(r.written()).To(BeEmpty())
			r.due(name)
		}
		r.pass(10 * time.Second)
		r.Expect(r.written()).To(ConsistOf("ns/gone-configmap"))
	})
}

// fight makes the same write due again and again, as a controller that undoes it would.
func (r *rig) fight(rounds int, w func(version int) plan.Write) {
	for range rounds {
		r.due("a", w(1000+len(r.written())))
		r.pass(time.Minute)
	}
}

func TestAFightEndsAndIsRecorded(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		undone := func(version int) plan.Write { return rewrite("a", "m1", version, `{"a":1}`) }
		r.fight(60, undone)
		r.Expect(r.written()).To(HaveLen(1 + safety.MaxRepeats))
		r.Expect(plan.Entries(r.record(records.Fights()))).To(
			HaveKeyWithValue(plan.Entry(template("a").Key), ContainSubstring("UpdateWork of Work m1/a keeps being undone")))

		r.deleteRecord(records.Fights())
		r.fight(60, undone)
		r.Expect(r.written()).To(HaveLen(2 * (1 + safety.MaxRepeats)))

		r.due("a", rewrite("a", "m1", 1, `{"a":2}`))
		r.pass(2 * time.Second)
		r.Expect(r.written()).To(HaveLen(2*(1+safety.MaxRepeats)+1), "another change is made at once")
		r.Expect(r.record(records.Fights())).To(BeNil())
	})
}

func TestClaimingAReplacedTemplateAgainIsNoFight(t *testing.T) {
	withRig(t, []string{"--reconcile=full"}, func(r *rig) {
		for i := range 8 {
			replaced := template("a")
			replaced.ResourceVersion = strconv.Itoa(1000 + i)
			claimed := *replaced
			claimed.Labels = entries.Of(map[string]string{"claim": "id"})
			r.due("a", plan.ByKarmada(plan.Claim, "because").Changing(replaced, &claimed))
		}
		r.Expect(r.written()).To(HaveLen(8))
		r.Expect(r.events).To(BeEmpty())
	})
}

func placed(name string, writes ...plan.Write) *engine.Result {
	b := binding(name)
	b.Spec.Placement = &policyv1alpha1.Placement{}
	return &engine.Result{Key: template(name).Key, Template: template(name), Binding: b, Writes: writes}
}

// fleet places that many objects, each with a dependency, and returns their names.
func (r *rig) fleet(size int) (names []string) {
	for i := range size {
		name := strconv.Itoa(i)
		r.show(placed(name))
		r.show(&engine.Result{Key: template("of-" + name).Key, Binding: binding("of-" + name)})
		names = append(names, name)
	}
	return names
}

// unselect has bound objects be due for a cleanup, waits, and then shows those that were cleaned up as gone.
func (r *rig) unselect(wait time.Duration, names ...string) {
	for _, name := range names {
		r.show(placed(name, cleanup(name)))
	}
	r.pass(wait)
	for _, name := range names {
		if slices.ContainsFunc(r.sent, func(req *writer.Request) bool { return req.Name == binding(name).Name }) {
			r.due(name)
		}
	}
}

func TestTheBrakeGoesByTheShareOfTheFleet(t *testing.T) {
	for _, c := range []struct{ fleet, unselected, removed int }{
		{200, 200, 0}, {200, 51, 0}, {200, 50, 50}, {40, 40, 0}, {25, 25, 25}, {2000, 201, 0},
	} {
		withRig(t, nil, func(r *rig) {
			r.unselect(31*time.Second, r.fleet(c.fleet)[:c.unselected]...)
			r.Expect(sets.New(r.written()...)).To(HaveLen(c.removed), "%+v", c)
		})
	}
}

func TestRemovalsAddUpWithinTheWindowWhoeverLeads(t *testing.T) {
	for pause, removed := range map[time.Duration]int{0: 50, 20 * time.Minute: 80} {
		for _, restarts := range []bool{false, true} {
			withRig(t, nil, func(r *rig) {
				for names := range slices.Chunk(r.fleet(200)[:80], 10) {
					r.unselect(31*time.Second, names...)
					r.pass(pause)
					if restarts {
						r.restart()
					}
				}
				r.Expect(sets.New(r.written()...)).To(HaveLen(removed), "restarts: %t", restarts)
			})
		}
	}
}

func TestARestartInMidCleanupCountsNoObjectTwice(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		r.dueForCleanup("a", "b")
		r.pass(31 * time.Second)
		r.restart()
		r.pass(31 * time.Second)
		r.Expect(r.written()).To(HaveLen(4))
	})
}

func TestTheWindowEndsWithoutAWrite(t *testing.T) {
	withRig(t, limitOfTwo, func(r *rig) {
		r.unselect(31*time.Second, "a", "b")
		r.stop()
		r.refuse = func(req *writer.Request) error {
			t.Errorf("%s was written", req.Name)
			return nil
		}
		r.restart()
		r.Expect(r.reconciler.BrakeRoom()).To(BeZero())
		r.pass(2 * time.Hour)
		r.restart()
		r.Expect(r.reconciler.BrakeRoom()).To(Equal(2))
	})
}

func TestARemovalThatCannotBeCountedWaits(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		var allowed atomic.Bool
		r.refuse = func(req *writer.Request) error {
			if req.Name == prism.RemovalsConfigMap && !allowed.Load() {
				return errors.New("forbidden")
			}
			return nil
		}
		r.unselect(time.Hour, "a")
		r.Expect(r.written()).To(BeEmpty())
		r.Expect(r.events).To(ContainElement(HaveField("Message", ContainSubstring(prism.RemovalsConfigMap))))
		allowed.Store(true)
		r.pass(time.Minute)
		r.Expect(r.written()).To(ContainElement("ns/a-configmap"))
	})
}
