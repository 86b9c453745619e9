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
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

// On an Event, these hold the reason and the ID of the finding that it is about.
const (
	findingLabel      = "karmada-prism.io/finding"
	findingAnnotation = "karmada-prism.io/finding-id"
)

// One bad policy can give thousands of objects a warning. Their Events trickle
// out at this rate, and those that are moot by their turn are never sent.
const findingsPerSecond, findingsBurst = 2, 25

// announcer emits an Event on a template when a warning appears or clears.
type announcer struct {
	views   planner
	events  corev1client.EventsGetter
	settle  time.Duration
	queue   workqueue.TypedRateLimitingInterface[model.Key]
	limiter flowcontrol.RateLimiter
	// announced holds the findings whose last Event says that they apply.
	announced map[model.Key]announcement

	mu sync.Mutex
	// changed says when a finding last appeared or cleared, until it is dealt with.
	changed map[model.Key]map[string]time.Time
}

type announcement struct {
	uid types.UID
	ids sets.Set[string]
}

func newAnnouncer(v planner, events corev1client.EventsGetter, settle time.Duration) *announcer {
	return &announcer{
		views: v, events: events, settle: settle,
		queue:     workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[model.Key](time.Second, 10*time.Minute)),
		limiter:   flowcontrol.NewTokenBucketRateLimiter(findingsPerSecond, findingsBurst),
		announced: map[model.Key]announcement{},
		changed:   map[model.Key]map[string]time.Time{},
	}
}

// warnings returns a template's warnings and errors: the first of each ID.
func warnings(result *engine.Result) map[string]prism.Finding {
	if result == nil || result.View == nil || result.Template == nil {
		return nil
	}
	found := map[string]prism.Finding{}
	for _, f := range slices.Backward(result.View.Status.Findings) {
		// One outage would give every object of the cluster an Event.
		if f.Severity.Rank() >= prism.SeverityWarning.Rank() && !f.Ignored && f.Reason != finding.ClusterNotReady.Code {
			found[finding.ID(f)] = f
		}
	}
	return found
}

func (a *announcer) observe(key model.Key, before, after *engine.Result) {
	if before == nil || after == nil || before.View != after.View {
		a.touch(key, sets.KeySet(warnings(before)).SymmetricDifference(sets.KeySet(warnings(after))))
	}
}

// touch restarts the settle time of the findings.
func (a *announcer) touch(key model.Key, ids sets.Set[string]) {
	if len(ids) == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.changed[key] == nil {
		a.changed[key] = map[string]time.Time{}
	}
	for id := range ids {
		a.changed[key][id] = time.Now()
	}
	a.queue.AddAfter(key, a.settle)
}

func (a *announcer) run(ctx context.Context) {
	context.AfterFunc(ctx, a.queue.ShutDown)
	if wait.PollUntilContextCancel(ctx, 10*time.Second, true, a.recall) != nil {
		return
	}
	for key, told := range a.announced {
		a.touch(key, told.ids)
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
	key := model.KeyOf(on.APIVersion, on.Kind, on.Namespace, on.Name)
	told := a.announced[key]
	if told.ids == nil || told.uid != on.UID {
		told = announcement{on.UID, sets.New[string]()}
	}
	if id := event.Annotations[findingAnnotation]; event.Reason == reasonFindingCleared {
		told.ids.Delete(id)
	} else if id != "" {
		told.ids.Insert(id)
	}
	a.announced[key] = told
	if len(told.ids) == 0 {
		delete(a.announced, key)
	}
}

func (a *announcer) announce(ctx context.Context, key model.Key) error {
	result := a.views.Result(key)
	unsettled := a.unsettled(key)
	if result == nil || result.Template == nil {
		delete(a.announced, key)
		return nil
	}
	current, told := warnings(result), sets.New[string]()
	if a.announced[key].uid == result.Template.UID {
		told = a.announced[key].ids
	}
	for _, id := range sets.List(told.SymmetricDifference(sets.KeySet(current)).Difference(unsettled)) {
		if err := a.limiter.Wait(ctx); err != nil {
			return err
		}
		event := findingEvent(result.Template, id, current)
		_, err := a.events.Events(event.Namespace).Create(ctx, event, metav1.CreateOptions{})
		if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return err
		}
		a.remember(event)
	}
	return nil
}

// unsettled returns the findings that changed too recently, and comes back for them.
func (a *announcer) unsettled(key model.Key) sets.Set[string] {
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

func findingEvent(template *model.Template, id string, current map[string]prism.Finding) *corev1.Event {
	reason := finding.ReasonOf(id)
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: component + "-",
			Namespace:    cmp.Or(template.Namespace, metav1.NamespaceDefault),
			Labels:       map[string]string{findingLabel: reason},
			Annotations:  map[string]string{findingAnnotation: id},
		},
		InvolvedObject: plan.EventTarget(template.Metadata()),
		Source:         corev1.EventSource{Component: component},
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
		Type: corev1.EventTypeNormal, Reason: reasonFindingCleared, Message: reason + " no longer applies.",
	}
	if f, applies := current[id]; applies {
		event.Type, event.Reason, event.Message = corev1.EventTypeWarning, reason, f.Message
	}
	return event
}
