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
	reasonActionFailed = "ActionFailed"
	reasonWriteUndone  = "WriteUndone"
	reasonRepairsHeld  = "RepairsHeld"
)

// eventLimits limits an object's Events by reason. By default all its warnings share one limit, which a run of failed
// writes would use up before a fight or the brake is reported.
var eventLimits = record.CorrelatorOptions{SpamKeyFunc: func(event *corev1.Event) string {
	on := event.InvolvedObject
	return strings.Join([]string{on.APIVersion, on.Kind, on.Namespace, on.Name, string(on.UID), event.Reason}, " ")
}}

// notifier tells what became of a write, by log, metric and Event.
type notifier struct {
	options  *Options
	recorder record.EventRecorder
}

func (n notifier) done(result *engine.Result, w *plan.Write, answer *metav1.ObjectMeta) {
	countAction(w, "done")
	target := w.Target()
	if w.Stock() {
		klog.V(2).InfoS("Wrote", "action", w.Type, "object", result.Key, "target", target.Key)
	} else {
		klog.InfoS("Wrote", "action", w.Type, "object", result.Key, "target", target.Key, "why", w.Message)
		n.event(result, w, corev1.EventTypeNormal, w.Type, describe(result, w))
	}
	if !n.speaksForKarmada() {
		return
	}
	for _, event := range w.Events {
		on := plan.EventTarget(event.On)
		if on.UID == "" && event.On.Key == target.Key {
			on.UID = answer.UID
		}
		n.recorder.Event(&on, event.Type, event.Reason, event.Message)
	}
}

func (n notifier) speaksForKarmada() bool {
	return n.options.Mode.Full() && n.options.Emits(EventsKarmada)
}

// notices emits those that are new. The recorder never blocks.
func (n notifier) notices(before, after *engine.Result) {
	if after == nil || !n.speaksForKarmada() {
		return
	}
	for _, event := range after.Notices {
		same := func(old plan.Event) bool { return old.On.UID == event.On.UID && old.Message == event.Message }
		if before == nil || !slices.ContainsFunc(before.Notices, same) {
			n.recorder.Event(ptr.To(plan.EventTarget(event.On)), event.Type, event.Reason, event.Message)
		}
	}
}

func (n notifier) outdated(result *engine.Result, w *plan.Write, err error) {
	countAction(w, "outdated")
	klog.V(2).InfoS("Planning again", "action", w.Type, "object", result.Key, "cause", cause(result, w, err))
}

func (n notifier) failed(result *engine.Result, w *plan.Write, err error) {
	countAction(w, "failed")
	err = cause(result, w, err)
	klog.ErrorS(err, "Write failed", "action", w.Type, "object", result.Key, "target", w.Target().Key)
	n.event(result, w, corev1.EventTypeWarning, reasonActionFailed,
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

func (n notifier) undone(result *engine.Result, w *plan.Write, rival string, pause time.Duration) {
	countAction(w, "undone")
	message := fmt.Sprintf("%s Prism tries again in %s.", n.describeFight(w, rival), pause)
	klog.InfoS("Backing off", "object", result.Key, "why", message)
	n.event(result, w, corev1.EventTypeWarning, reasonWriteUndone, message)
}

// stopped returns what it said of the fight, for the finding.
func (n notifier) stopped(result *engine.Result, w *plan.Write, rival string) string {
	countAction(w, "undone")
	fight := n.describeFight(w, rival)
	klog.ErrorS(nil, "Stopped a write", "object", result.Key, "why", fight)
	n.event(result, w, corev1.EventTypeWarning, reasonWriteUndone, fight+" Prism has stopped making this write.")
	return fight
}

func (n notifier) describeFight(w *plan.Write, rival string) string {
	advice := "Check that Prism's --feature-gates and skip flags match those of Karmada's controller manager."
	if n.options.Mode.Full() {
		advice = "With --reconcile=full, Karmada's controller manager must run with " +
			"--controllers=*,-binding and --feature-gates=PropagateDeps=false."
	}
	return fmt.Sprintf("%s of %s keeps being undone, last by %s. %s", w.Type, w.Target().Key, rival, advice)
}

func (n notifier) held(result *engine.Result, w *plan.Write, waiting int) {
	message := fmt.Sprintf("The brake is on, as removals or repairs went past --max-pending-repairs=%d or --max-removal-percent=%d, "+
		"and %d wait. Undo the cause, or review them with `kubectl prism actions`, which says how to lift the brake.",
		n.options.MaxPendingRepairs, n.options.MaxRemovalPercent, waiting)
	klog.ErrorS(nil, "Repairs are held", "why", message)
	n.event(result, w, corev1.EventTypeWarning, reasonRepairsHeld, message)
}

// event goes on the template or, if that is gone, on what is written.
func (n notifier) event(result *engine.Result, w *plan.Write, eventType, reason, message string) {
	if !n.options.Emits(EventsActions) {
		return
	}
	on := w.Target()
	if result.Template != nil {
		on = result.Template.Metadata()
	}
	n.recorder.Event(ptr.To(plan.EventTarget(on)), eventType, reason, message)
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
