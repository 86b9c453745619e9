package rest

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

var (
	watchers = metrics.NewGaugeVec(&metrics.GaugeOpts{
		Name: "karmada_prism_watchers", Help: "Open watches.",
	}, []string{"resource"})
	watchersCutOff = metrics.NewCounterVec(&metrics.CounterOpts{
		Name: "karmada_prism_watchers_cut_off_total", Help: "Watches ended for falling too far behind.",
	}, []string{"resource"})
)

func init() { legacyregistry.MustRegister(watchers, watchersCutOff) }

func (r *resource[T]) Watch(ctx context.Context, options *internalversion.ListOptions) (watch.Interface, error) {
	scope := engine.Scope{Namespace: request.NamespaceValue(ctx)}
	if _, _, err := r.extent(ctx, scope); err != nil {
		return nil, err
	}
	from, err := watchcache.ParseVersion(options.ResourceVersion)
	if err != nil {
		return nil, err
	}
	filter := r.filter(ctx, options)
	initial := from == 0
	if options.SendInitialEvents != nil {
		initial = *options.SendInitialEvents
	}
	if initial || from == 0 {
		r.refresh(filter.Namespace, selectedName(options))
		if err := r.notOlderThan(options.ResourceVersion); err != nil {
			return nil, err
		}
	}
	watcher, err := r.store.Watch(watchcache.WatchOptions[T]{Filter: filter, From: from, Initial: initial, Bookmarks: options.AllowWatchBookmarks})

	// The server flushes whenever the channel is empty, so a buffer saves writes.
	ctx, stop := context.WithCancel(ctx)
	s := &stream{make(chan watch.Event, 32), stop}
	go func() {
		defer close(s.events)
		if err == nil {
			err = r.pump(ctx, watcher, s)
		}
		// As for built-in resources, an expired version is an event, not a status.
		if status := apierrors.APIStatus(nil); errors.As(err, &status) {
			s.send(ctx, watch.Event{Type: watch.Error, Object: new(status.Status())})
		}
	}()
	return s, nil
}

func (r *resource[T]) pump(ctx context.Context, watcher *watchcache.Watcher[T], s *stream) error {
	open := watchers.WithLabelValues(r.plural)
	open.Inc()
	defer open.Dec()
	err := watcher.Run(ctx, func(event watchcache.Event[T]) bool {
		if event.Type == watch.Bookmark {
			event.Value = r.empty
		}
		object := r.versioned(event.Value, event.Version)
		if event.EndsInitial {
			object.(metav1.Object).SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		}
		return s.send(ctx, watch.Event{Type: event.Type, Object: object})
	})
	if err != nil {
		watchersCutOff.WithLabelValues(r.plural).Inc()
	}
	return err
}

// stream is the consumer's end of a watch.
type stream struct {
	events chan watch.Event
	stop   context.CancelFunc
}

func (s *stream) ResultChan() <-chan watch.Event { return s.events }
func (s *stream) Stop()                          { s.stop() }

func (s *stream) send(ctx context.Context, event watch.Event) bool {
	select {
	case s.events <- event:
		return true
	case <-ctx.Done():
		return false
	}
}
