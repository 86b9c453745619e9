package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// A reflector's own backoff reaches a minute, too long to serve old answers
// after an API server restart.
const (
	firstRetry = 200 * time.Millisecond
	lastRetry  = 2 * time.Second
)

// change is what one list or watch event did to a kind.
type change struct {
	put  []model.Object
	gone []model.Key
	// undecoded are the objects whose new version does not decode.
	undecoded []model.Key
	// final is the last state of the one object in gone, if a watch gave it.
	final model.Object
	// text is the one object in put as a watch sent it, if one did.
	text string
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
	// known is nil in a feed that delivers every list whole, and does not tell what a list has lost.
	known    map[model.Key]string
	failures int

	// listing is held during a list, which a reflector runs on another goroutine and may abandon.
	listing sync.Mutex

	listed atomic.Bool
	// listFailed is set by the first error that is more than a request to wait.
	listFailed atomic.Bool
	// failingSince is nil unless the last request failed.
	failingSince atomic.Pointer[time.Time]
	// reread has the next list deliver every object, whatever its version.
	reread atomic.Bool
	// interrupt ends the present list and watch.
	interrupt atomic.Pointer[context.CancelFunc]
}

var _ cache.ReflectorStore = (*feed)(nil)

func (f *feed) run(ctx context.Context) {
	source := listWatch{&cache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}}
	options := cache.ReflectorOptions{Name: f.kind.String(), TypeDescription: f.kind.String()}
	reflector := cache.NewReflectorWithOptions(source, &item{}, f, options)
	delay := firstRetry
	for {
		started := time.Now()
		attempt, interrupt := context.WithCancel(ctx)
		f.interrupt.Store(&interrupt)
		err := reflector.ListAndWatchWithContext(attempt)
		f.listing.Lock()
		if err != nil && attempt.Err() == nil {
			f.fail(err)
			f.listFailed.Store(true)
		}
		f.listing.Unlock()
		interrupt()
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

// take adds an item to c if it is news. An object that does not decode keeps its
// last good state, because dropping it would read as a deletion.
func (f *feed) take(c *change, i *item) {
	if version, ok := f.known[i.key]; ok && version != "" && version == i.ResourceVersion {
		return
	}
	if f.known != nil {
		f.known[i.key] = i.ResourceVersion
	}
	if i.err != nil {
		klog.ErrorS(nil, "Ignoring a version of an object that does not decode",
			"object", i.key.String(), "cause", redact.Error(i.key, i.err.Error()))
		c.undecoded = append(c.undecoded, i.key)
		return
	}
	c.put = append(c.put, i.object)
}

func (f *feed) Add(object any) error {
	c := change{text: object.(*item).text}
	if f.take(&c, object.(*item)); len(c.put)+len(c.undecoded) > 0 {
		f.deliver(c)
	}
	return nil
}

func (f *feed) Update(object any) error { return f.Add(object) }

func (f *feed) Delete(object any) error {
	i := object.(*item)
	delete(f.known, i.key)
	f.deliver(change{gone: []model.Key{i.key}, final: i.object})
	return nil
}

func (f *feed) Replace(objects []any, _ string) error {
	if f.reread.Swap(false) {
		for key := range f.known {
			f.known[key] = ""
		}
	}
	c := change{listed: true}
	present := make(map[model.Key]bool, len(objects))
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
