package interpreter

import (
	"context"
	"sync"
	"sync/atomic"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/utils/lru"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// maxTemplates bounds the templates whose answers are remembered.
const maxTemplates = 200_000

// Async is the interpreter of a running control plane. Users' scripts and
// webhooks run in the background, and their answers are remembered.
type Async struct {
	interpreter
	update   func(func(*store.Store))
	services ServiceGetter
	ctx      context.Context
	stop     context.CancelFunc

	configuring sync.Mutex
	current     atomic.Pointer[rules]

	mu       sync.Mutex
	records  *lru.Cache // model.Key to []record, newest first
	queues   map[queueID]*queue
	attempts map[model.Key][]*attempt
}

var _ engine.Interpreter = (*Async)(nil)

// NewAsync returns an interpreter with no customizations or webhooks yet. It
// reports late answers and changed rules through update, which must not block.
func NewAsync(update func(func(*store.Store)), services ServiceGetter) *Async {
	l := &Async{
		update: update, services: services, records: lru.New(maxTemplates),
		queues: map[queueID]*queue{}, attempts: map[model.Key][]*attempt{},
	}
	l.ctx, l.stop = context.WithCancel(context.Background())
	l.interpreter = interpreter{rules: l.current.Load, custom: l.recall}
	l.current.Store(rules{}.withScripts(nil))
	return l
}

// Stop ends the calls in flight, and all retries.
func (l *Async) Stop() { l.stop() }

// SetCustomizations replaces the Lua customizations.
func (l *Async) SetCustomizations(all []*customization) {
	l.configuring.Lock()
	defer l.configuring.Unlock()
	l.adopt(l.current.Load().withScripts(all))
}

// SetWebhooks replaces the webhook configurations.
func (l *Async) SetWebhooks(all []*configv1alpha1.ResourceInterpreterWebhookConfiguration) error {
	l.configuring.Lock()
	defer l.configuring.Unlock()
	next, err := l.current.Load().withHooks(all, l.services)
	if err == nil {
		l.adopt(next)
	}
	return err
}

func (l *Async) adopt(next *rules) {
	old := l.current.Swap(next)
	l.dropOutdatedCalls(next)
	l.update(func(s *store.Store) {
		for _, k := range s.Kinds() {
			if kind := k.WithVersion(k.Version); old.revision(kind) != next.revision(kind) {
				s.Invalidate(store.InterpreterTopic(k.GroupKind))
			}
		}
	})
}

func (l *Async) dropOutdatedCalls(current *rules) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, q := range l.queues {
		clear(q.lost) // The script that was stuck may be mended.
	}
	for _, attempts := range l.attempts {
		for _, a := range attempts {
			if a.revision != current.revision(a.kind) {
				a.cancel()
			}
		}
	}
}

// Changed ends the calls about any other content than the template now has.
func (l *Async) Changed(t *model.Template) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, a := range l.attempts[t.Key] {
		if a.content != t.Content {
			a.cancel()
		}
	}
}

// Forget drops the calls and answers about a template that is gone.
func (l *Async) Forget(key model.Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, a := range l.attempts[key] {
		a.cancel()
	}
	l.records.Remove(key)
}
