package live

import (
	"context"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/state"
)

// A reflector's own backoff reaches a minute, too long to serve old answers
// after an API server restart.
const (
	firstRetry = 200 * time.Millisecond
	lastRetry  = 2 * time.Second
)

// routineFailures go unlogged: a server that starts, or a CRD that goes, causes a few.
const routineFailures = 3

// change is what one list or watch event did to a kind.
type change struct {
	put  []state.Object
	gone []state.Key
	// final is the last state of the one object in gone, if a watch gave it.
	final state.Object
	// listed is true when the change completes the kind.
	listed bool
}

// feed follows one kind. It is the store of its reflector, and keeps only the
// resource version of each object, to tell what a later list has changed.
type feed struct {
	collection
	deliver func(change)
	// onFailure, if set, is told for how long the kind has been unreadable.
	onFailure func(err error, lasting time.Duration)
	known     map[state.Key]string
	failures  int

	listed atomic.Bool
	// failingSince is nil unless the last request failed.
	failingSince atomic.Pointer[time.Time]
}

var _ cache.ReflectorStore = (*feed)(nil)

func (f *feed) run(ctx context.Context) {
	reflector := cache.NewReflectorWithOptions(listWatch{&cache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}},
		&item{}, f, cache.ReflectorOptions{Name: f.kind.String(), TypeDescription: f.kind.String()})
	delay := firstRetry
	for {
		started := time.Now()
		if err := reflector.ListAndWatchWithContext(ctx); err != nil && ctx.Err() == nil {
			lasting := f.fail(err)
			if f.onFailure != nil {
				f.onFailure(err, lasting)
			}
		}
		if time.Since(started) > lastRetry {
			delay = firstRetry
		}
		if !sleep(ctx, wait.Jitter(delay, 0.5)) {
			return
		}
		delay = min(2*delay, lastRetry)
	}
}

// listWatch opts out of streaming lists, for which a reflector keeps its own
// backoff and a copy of every object.
type listWatch struct{ *cache.ListWatch }

func (listWatch) IsWatchListSemanticsUnSupported() bool { return true }

// watch itself retries the errors on which the reflector would back off.
func (f *feed) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	for {
		w, err := f.collection.watch(ctx, options)
		if err == nil {
			if f.failures > routineFailures {
				klog.InfoS("Watching a kind again", "kind", f.kind.String())
			}
			f.failures = 0
			f.failingSince.Store(nil)
			return w, nil
		}
		if !utilnet.IsConnectionRefused(err) && !apierrors.IsTooManyRequests(err) {
			return nil, err
		}
		f.fail(err)
		if !sleep(ctx, wait.Jitter(time.Second/2, 1)) {
			return nil, ctx.Err()
		}
	}
}

// fail returns how long the kind has been unreadable.
func (f *feed) fail(err error) time.Duration {
	now := time.Now()
	f.failingSince.CompareAndSwap(nil, &now)
	// The probe reports a server that is down.
	if !utilnet.IsConnectionRefused(err) {
		if f.failures++; f.failures == routineFailures+1 {
			klog.ErrorS(err, "Cannot list and watch a kind; retrying", "kind", f.kind.String(), "version", f.kind.Version)
		}
	}
	return now.Sub(*f.failingSince.Load())
}

func (f *feed) failing() bool { return f.failingSince.Load() != nil }

// take adds an item to c if it is news. An object that does not decode keeps its
// last good state, because dropping it would read as a deletion.
func (f *feed) take(c *change, i *item) {
	if version, ok := f.known[i.key]; ok && version != "" && version == i.ResourceVersion {
		return
	}
	f.known[i.key] = i.ResourceVersion
	if i.err != nil {
		klog.ErrorS(i.err, "Ignoring a version of an object that does not decode", "object", i.key.String())
		return
	}
	c.put = append(c.put, i.object)
}

func (f *feed) Add(object any) error {
	var c change
	if f.take(&c, object.(*item)); len(c.put) > 0 {
		f.deliver(c)
	}
	return nil
}

func (f *feed) Update(object any) error { return f.Add(object) }

func (f *feed) Delete(object any) error {
	i := object.(*item)
	delete(f.known, i.key)
	f.deliver(change{gone: []state.Key{i.key}, final: i.object})
	return nil
}

func (f *feed) Replace(objects []any, _ string) error {
	c := change{listed: true}
	present := make(map[state.Key]bool, len(objects))
	for _, object := range objects {
		present[object.(*item).key] = true
		f.take(&c, object.(*item))
	}
	for key := range f.known {
		if !present[key] {
			delete(f.known, key)
			c.gone = append(c.gone, key)
		}
	}
	f.deliver(c)
	f.listed.Store(true)
	return nil
}

func (*feed) Resync() error { return nil }

// sleep returns false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
