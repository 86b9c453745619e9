package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/state"
)

// findingLabel, on an Event, holds the reason of the finding that it is about.
const findingLabel = "karmada-prism.io/finding"

// One bad policy can give thousands of objects a warning. Their Events trickle
// out at this rate, and those that are moot by their turn are never sent.
const findingsPerSecond, findingsBurst = 2, 25

// announcer emits an Event on a template when a warning appears or clears.
type announcer struct {
	views   planner
	events  corev1client.EventsGetter
	settle  time.Duration
	queue   workqueue.TypedRateLimitingInterface[state.Key]
	limiter flowcontrol.RateLimiter
	// announced holds the reasons whose last Event says that they apply.
	announced map[state.Key]announcement

	mu sync.Mutex
	// changed says when a reason last appeared or cleared, until it is dealt with.
	changed map[state.Key]map[string]time.Time
}

type announcement struct {
	uid     types.UID
	reasons sets.Set[string]
}

func newAnnouncer(v planner, events corev1client.EventsGetter, settle time.Duration) *announcer {
	return &announcer{
		views: v, events: events, settle: settle,
		queue:     workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[state.Key](time.Second, 10*time.Minute)),
		limiter:   flowcontrol.NewTokenBucketRateLimiter(findingsPerSecond, findingsBurst),
		announced: map[state.Key]announcement{},
		changed:   map[state.Key]map[string]time.Time{},
	}
}

// warnings returns a template's warnings and errors: the first message of each reason.
func warnings(result *engine.Result) map[string]string {
	if result == nil || result.View == nil || result.Template == nil {
		return nil
	}
	found := map[string]string{}
	for _, finding := range result.View.Status.Findings {
		if _, seen := found[finding.Reason]; !seen && finding.Severity.Rank() >= prism.SeverityWarning.Rank() {
			found[finding.Reason] = finding.Message
		}
	}
	return found
}

func (a *announcer) observe(key state.Key, before, after *engine.Result) {
	if before == nil || after == nil || before.View != after.View {
		a.touch(key, sets.KeySet(warnings(before)).SymmetricDifference(sets.KeySet(warnings(after))))
	}
}

// touch restarts the settle time of the reasons.
func (a *announcer) touch(key state.Key, reasons sets.Set[string]) {
	if len(reasons) == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.changed[key] == nil {
		a.changed[key] = map[string]time.Time{}
	}
	for reason := range reasons {
		a.changed[key][reason] = time.Now()
	}
	a.queue.AddAfter(key, a.settle)
}

func (a *announcer) run(ctx context.Context) {
	context.AfterFunc(ctx, a.queue.ShutDown)
	if wait.PollUntilContextCancel(ctx, 10*time.Second, true, a.recall) != nil {
		return
	}
	for key, told := range a.announced {
		a.touch(key, told.reasons)
	}
	for _, result := range a.views.Results() {
		a.observe(result.Key, nil, result)
	}
	for ctx.Err() == nil {
		key, shutdown := a.queue.Get()
		if shutdown {
			return
		}
		if err := a.announce(ctx, key); err != nil && ctx.Err() == nil {
			klog.ErrorS(err, "Cannot emit a finding's Event", "object", key)
			a.queue.AddRateLimited(key)
		} else {
			a.queue.Forget(key)
		}
		a.queue.Done(key)
	}
}

// recall reads what earlier leaders announced, so that a restart repeats nothing.
func (a *announcer) recall(ctx context.Context) (bool, error) {
	list, err := a.events.Events("").List(ctx, metav1.ListOptions{LabelSelector: findingLabel})
	if err != nil {
		klog.ErrorS(err, "Cannot list earlier Events, so findings are not announced yet")
		return false, nil
	}
	slices.SortStableFunc(list.Items, func(x, y corev1.Event) int {
		order, _ := resourceversion.CompareResourceVersion(x.ResourceVersion, y.ResourceVersion)
		return cmp.Or(x.LastTimestamp.Compare(y.LastTimestamp.Time), order)
	})
	for i := range list.Items {
		a.remember(&list.Items[i])
	}
	return true, nil
}

func (a *announcer) remember(event *corev1.Event) {
	on := event.InvolvedObject
	key := state.KeyOf(on.APIVersion, on.Kind, on.Namespace, on.Name)
	told := a.announced[key]
	if told.reasons == nil || told.uid != on.UID {
		told = announcement{on.UID, sets.New[string]()}
	}
	if reason := event.Labels[findingLabel]; event.Reason == reasonFindingCleared {
		told.reasons.Delete(reason)
	} else {
		told.reasons.Insert(reason)
	}
	if a.announced[key] = told; len(told.reasons) == 0 {
		delete(a.announced, key)
	}
}

func (a *announcer) announce(ctx context.Context, key state.Key) error {
	result := a.views.Result(key)
	unsettled := a.unsettled(key)
	if result == nil || result.Template == nil {
		delete(a.announced, key)
		return nil
	}
	current, told := warnings(result), sets.New[string]()
	if a.announced[key].uid == result.Template.UID {
		told = a.announced[key].reasons
	}
	for _, reason := range sets.List(told.SymmetricDifference(sets.KeySet(current)).Difference(unsettled)) {
		if err := a.limiter.Wait(ctx); err != nil {
			return err
		}
		event := findingEvent(result.Template, reason, current)
		_, err := a.events.Events(event.Namespace).Create(ctx, event, metav1.CreateOptions{})
		if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return err
		}
		a.remember(event)
	}
	return nil
}

// unsettled returns the reasons that changed too recently, and comes back for them.
func (a *announcer) unsettled(key state.Key) sets.Set[string] {
	a.mu.Lock()
	defer a.mu.Unlock()
	changed := a.changed[key]
	maps.DeleteFunc(changed, func(_ string, at time.Time) bool { return time.Since(at) >= a.settle })
	for _, at := range changed {
		a.queue.AddAfter(key, a.settle-time.Since(at))
	}
	if len(changed) == 0 {
		delete(a.changed, key)
	}
	return sets.KeySet(changed)
}

func findingEvent(template *state.Template, reason string, current map[string]string) *corev1.Event {
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: component + "-",
			Namespace:    cmp.Or(template.Namespace, metav1.NamespaceDefault),
			Labels:       map[string]string{findingLabel: reason},
		},
		InvolvedObject: *reference(template.Metadata()),
		Source:         corev1.EventSource{Component: component},
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
		Type: corev1.EventTypeNormal, Reason: reasonFindingCleared, Message: reason + " no longer applies.",
	}
	if message, applies := current[reason]; applies {
		event.Type, event.Reason, event.Message = corev1.EventTypeWarning, reason, message
	}
	return event
}
