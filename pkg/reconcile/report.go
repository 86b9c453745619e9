package reconcile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// Reasons of Prism's own Events. A write that is made has its action's type.
const (
	reasonActionFailed   = "ActionFailed"
	reasonWriteUndone    = "WriteUndone"
	reasonRepairsHeld    = "RepairsHeld"
	reasonFindingCleared = "FindingCleared"
)

// reporter tells what became of a write, by log, metric and Event.
type reporter struct {
	options  *Options
	recorder record.EventRecorder
}

func (r reporter) done(result *engine.Result, w *plan.Write, answer *metav1.ObjectMeta) {
	countAction(w, "done")
	target := w.Target()
	if w.Stock() {
		klog.V(2).InfoS("Wrote", "action", w.Type, "object", result.Key, "target", target.Key)
	} else {
		klog.InfoS("Wrote", "action", w.Type, "object", result.Key, "target", target.Key, "why", w.Message)
		r.event(result, w, corev1.EventTypeNormal, w.Type, describe(result, w))
	}
	if !r.speaksForKarmada() {
		return
	}
	for _, event := range w.Events {
		on := plan.EventTarget(event.On)
		if on.UID == "" && event.On.Key == target.Key {
			on.UID = answer.UID
		}
		r.recorder.Event(&on, event.Type, event.Reason, event.Message)
	}
}

func (r reporter) speaksForKarmada() bool {
	return r.options.Mode.Full() && r.options.emits(EventsKarmada)
}

// notices emits those that are new. The recorder never blocks.
func (r reporter) notices(before, after *engine.Result) {
	if after == nil || !r.speaksForKarmada() {
		return
	}
	for _, event := range after.Notices {
		same := func(old plan.Event) bool { return old.On.UID == event.On.UID && old.Message == event.Message }
		if before == nil || !slices.ContainsFunc(before.Notices, same) {
			r.recorder.Event(ptr.To(plan.EventTarget(event.On)), event.Type, event.Reason, event.Message)
		}
	}
}

func (r reporter) outdated(result *engine.Result, w *plan.Write, err error) {
	countAction(w, "outdated")
	klog.V(2).InfoS("Planning again", "action", w.Type, "object", result.Key, "cause", cause(result, w, err))
}

func (r reporter) failed(result *engine.Result, w *plan.Write, err error) {
	countAction(w, "failed")
	err = cause(result, w, err)
	klog.ErrorS(err, "Write failed", "action", w.Type, "object", result.Key, "target", w.Target().Key)
	r.event(result, w, corev1.EventTypeWarning, reasonActionFailed,
		fmt.Sprintf("%s failed and will be retried: %v. %s", w.Type, err, describe(result, w)))
}

// cause returns a write's error as an Event or the log may hold it. The API server
// and its webhooks can quote the object as it was, and as it was to be.
func cause(result *engine.Result, w *plan.Write, err error) error {
	about := result.Key
	for _, object := range []model.Object{w.Old, w.New} {
		if work, ok := object.(*model.Work); ok && !redact.IsSecret(about) {
			about = redact.Source(result.Key, result.Binding, work)
		}
	}
	return errors.New(redact.Error(about, err.Error()))
}

func (r reporter) undone(result *engine.Result, w *plan.Write, writer string, pause time.Duration) {
	countAction(w, "undone")
	message := fmt.Sprintf("%s Prism tries again in %s.", r.describeFight(w, writer), pause)
	klog.InfoS("Backing off", "object", result.Key, "why", message)
	r.event(result, w, corev1.EventTypeWarning, reasonWriteUndone, message)
}

// stopped returns what it said of the fight, for the finding.
func (r reporter) stopped(result *engine.Result, w *plan.Write, writer string) string {
	countAction(w, "undone")
	fight := r.describeFight(w, writer)
	klog.ErrorS(nil, "Stopped a write", "object", result.Key, "why", fight)
	r.event(result, w, corev1.EventTypeWarning, reasonWriteUndone, fight+" Prism has stopped making this write.")
	return fight
}

func (r reporter) describeFight(w *plan.Write, writer string) string {
	advice := "Check that Prism's --feature-gates and skip flags match those of Karmada's controller manager."
	if r.options.Mode.Full() {
		advice = "With --reconcile=full, Karmada's controller manager must run with " +
			"--controllers=*,-binding and --feature-gates=PropagateDeps=false."
	}
	return fmt.Sprintf("%s of %s keeps being undone, last by %s. %s", w.Type, w.Target().Key, writer, advice)
}

func (r reporter) held(result *engine.Result, w *plan.Write, waiting int) {
	message := fmt.Sprintf("The brake is on, as removals or repairs went past --max-pending-repairs=%d or --max-removal-percent=%d, "+
		"and %d wait. Undo the cause, or review them with `kubectl prism actions`, which says how to lift the brake.",
		r.options.MaxPendingRepairs, r.options.MaxRemovalPercent, waiting)
	klog.ErrorS(nil, "Repairs are held", "why", message)
	r.event(result, w, corev1.EventTypeWarning, reasonRepairsHeld, message)
}

// event goes on the template or, if that is gone, on what is written.
func (r reporter) event(result *engine.Result, w *plan.Write, eventType, reason, message string) {
	if !r.options.emits(EventsActions) {
		return
	}
	on := w.Target()
	if result.Template != nil {
		on = result.Template.Metadata()
	}
	r.recorder.Event(ptr.To(plan.EventTarget(on)), eventType, reason, message)
}

// describe says what is written, why, and by which policy.
func describe(result *engine.Result, w *plan.Write) string {
	text := fmt.Sprintf("%s: %s", w.Target().Key, w.Message)
	if result.View == nil {
		return text
	}
	policy := result.View.Status.LastPolicy
	if holder := result.View.Status.Policy; holder != nil {
		policy = &prism.PolicyReference{Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name}
	}
	if policy == nil || strings.Contains(w.Message, policy.String()) {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, policy)
}
