// Package events tells of findings in Events on their templates. It runs on the leader, in every mode.
package events

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

// On an Event, these hold the reason and the ID of the finding that it is about.
const (
	findingLabel      = "karmada-prism.io/finding"
	findingAnnotation = "karmada-prism.io/finding-id"
)

// One bad policy can give thousands of objects a warning. Their Events trickle
// out at this rate, and those that are moot by their turn are never sent.
const findingsPerSecond, findingsBurst = 2, 25

const reasonFindingCleared = "FindingCleared"

// results is the part of the views that is announced.
type results interface {
	Result(key model.Key) *engine.Result
	Results() []*engine.Result
}

// Announcer emits an Event on a template when a warning appears or clears.
type Announcer struct {
	views  results
	events corev1client.EventsGetter
	settle time.Duration
	fence  writer.Fence
	// current is nil unless Run is running, so a standby keeps no queue.
	current atomic.Pointer[term]
}

// New returns an Announcer that is subscribed to v, for the findings that last for settle. Call it before v runs.
func New(config *rest.Config, v *memo.Views, settle time.Duration) (*Announcer, error) {
	a := &Announcer{views: v, settle: settle}
	config = a.fence.Config(config)
	config.QPS = -1 // A term has its own limiter.
	var err error
	if a.events, err = corev1client.NewForConfig(config); err != nil {
		return nil, fmt.Errorf("creating the Event client: %w", err)
	}
	v.Subscribe(a.onChange)
	return a, nil
}

func (a *Announcer) onChange(c memo.Change) {
	if t := a.current.Load(); t != nil {
		t.observe(c.Key, c.Old, c.New)
	}
}

// Run works for one term as leader, until ctx ends.
func (a *Announcer) Run(ctx context.Context, lease writer.Lease) {
	a.fence.Begin(lease)
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[model.Key](time.Second, 10*time.Minute)
	t := &term{
		Announcer: a, queue: workqueue.NewTypedRateLimitingQueue(backoff),
		limiter:   flowcontrol.NewTokenBucketRateLimiter(findingsPerSecond, findingsBurst),
		announced: map[model.Key]announcement{}, changed: map[model.Key]map[string]time.Time{},
	}
	a.current.Store(t)
	defer a.current.Store(nil)
	t.run(ctx)
}

// term is what is remembered while this replica leads.
type term struct {
	*Announcer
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

func (t *term) observe(key model.Key, before, after *engine.Result) {
	if before == nil || after == nil || before.View != after.View {
		t.touch(key, sets.KeySet(warnings(before)).SymmetricDifference(sets.KeySet(warnings(after))))
	}
}

// touch restarts the settle time of the findings.
func (t *term) touch(key model.Key, ids sets.Set[string]) {
	if len(ids) == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed[key] == nil {
		t.changed[key] = map[string]time.Time{}
	}
	for id := range ids {
		t.changed[key][id] = time.Now()
	}
	t.queue.AddAfter(key, t.settle)
}

func (t *term) run(ctx context.Context) {
	context.AfterFunc(ctx, t.queue.ShutDown)
	if wait.PollUntilContextCancel(ctx, 10*time.Second, true, t.recall) != nil {
		return
	}
	for key, told := range t.announced {
		t.touch(key, told.ids)
	}
	for _, result := range t.views.Results() {
		t.observe(result.Key, nil, result)
	}
	for ctx.Err() == nil {
		key, shutdown := t.queue.Get()
		if shutdown {
			return
		}
		if err := t.announce(ctx, key); err != nil && ctx.Err() == nil {
			klog.ErrorS(err, "Cannot emit a finding's Event", "object", key)
			t.queue.AddRateLimited(key)
		} else {
			t.queue.Forget(key)
		}
		t.queue.Done(key)
	}
}

// recall reads what earlier leaders announced, so that a restart repeats nothing.
func (t *term) recall(ctx context.Context) (bool, error) {
	list, err := t.events.Events("").List(ctx, metav1.ListOptions{LabelSelector: findingLabel})
	if err != nil {
		klog.ErrorS(err, "Cannot list earlier Events, so findings are not announced yet")
		return false, nil
	}
	slices.SortStableFunc(list.Items, func(x, y corev1.Event) int {
		order, _ := resourceversion.CompareResourceVersion(x.ResourceVersion, y.ResourceVersion)
		return cmp.Or(x.LastTimestamp.Compare(y.LastTimestamp.Time), order)
	})
	for i := range list.Items {
		t.remember(&list.Items[i])
	}
	return true, nil
}

func (t *term) remember(event *corev1.Event) {
	on := event.InvolvedObject
	key := model.KeyOf(on.APIVersion, on.Kind, on.Namespace, on.Name)
	told := t.announced[key]
	if told.ids == nil || told.uid != on.UID {
		told = announcement{on.UID, sets.New[string]()}
	}
	if id := event.Annotations[findingAnnotation]; event.Reason == reasonFindingCleared {
		told.ids.Delete(id)
	} else if id != "" {
		told.ids.Insert(id)
	}
	t.announced[key] = told
	if len(told.ids) == 0 {
		delete(t.announced, key)
	}
}

func (t *term) announce(ctx context.Context, key model.Key) error {
	result := t.views.Result(key)
	unsettled := t.unsettled(key)
	if result == nil || result.Template == nil {
		delete(t.announced, key)
		return nil
	}
	current, told := warnings(result), sets.New[string]()
	if t.announced[key].uid == result.Template.UID {
		told = t.announced[key].ids
	}
	for _, id := range sets.List(told.SymmetricDifference(sets.KeySet(current)).Difference(unsettled)) {
		if err := t.limiter.Wait(ctx); err != nil {
			return err
		}
		event := findingEvent(result.Template, id, current)
		_, err := t.events.Events(event.Namespace).Create(ctx, event, metav1.CreateOptions{})
		if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return err
		}
		t.remember(event)
	}
	return nil
}

// unsettled returns the findings that changed too recently, and comes back for them.
func (t *term) unsettled(key model.Key) sets.Set[string] {
	t.mu.Lock()
	defer t.mu.Unlock()
	changed := t.changed[key]
	maps.DeleteFunc(changed, func(_ string, at time.Time) bool { return time.Since(at) >= t.settle })
	for _, at := range changed {
		t.queue.AddAfter(key, t.settle-time.Since(at))
	}
	if len(changed) == 0 {
		delete(t.changed, key)
	}
	return sets.KeySet(changed)
}

func findingEvent(template *model.Template, id string, current map[string]prism.Finding) *corev1.Event {
	reason := finding.ReasonOf(id)
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: writer.Component + "-",
			Namespace:    cmp.Or(template.Namespace, metav1.NamespaceDefault),
			Labels:       map[string]string{findingLabel: reason},
			Annotations:  map[string]string{findingAnnotation: id},
		},
		InvolvedObject: plan.EventTarget(template.Metadata()),
		Source:         corev1.EventSource{Component: writer.Component},
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
		Type: corev1.EventTypeNormal, Reason: reasonFindingCleared, Message: reason + " no longer applies.",
	}
	if f, applies := current[id]; applies {
		event.Type, event.Reason, event.Message = corev1.EventTypeWarning, reason, f.Message
	}
	return event
}
