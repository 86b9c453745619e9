package interpreter

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const (
	// A script keeps a core busy, and a webhook only waits.
	scriptCallsPerKind  = 1
	webhookCallsPerKind = 8

	firstRetry = time.Second
	lastRetry  = 30 * time.Second
)

// call is the state of one question about one template, guarded by Async.mu.
type call struct {
	callID
	answer answer
	// due is true when the next caller should ask (again).
	due bool
	// awaited is true when a caller left without the answer of the attempt under way.
	awaited bool
	backoff time.Duration
	// done is closed when the last attempt has ended.
	done chan struct{}
}

// attempt is a call that is queued or running.
type attempt struct {
	version
	kind   schema.GroupVersionKind
	cancel context.CancelFunc
}

// queue keeps one kind's slow script or webhook from holding up the other kinds.
type queue struct {
	slots chan struct{}
	// retries lets only a few failed calls wait for a slot, so that they never crowd out new ones.
	retries chan struct{}
	slow    bool
	// lost is, for each operation, the time of the calls that hit a limit since the last that did not.
	lost map[operation]time.Duration
}

type queueID struct {
	kind    schema.GroupKind
	webhook bool
}

func (l *Async) queueOf(r *rules, t *model.Template, q question) *queue {
	id := queueID{t.GroupKind(), r.hooked(kindOf(t), q.first()) && !r.scripts.HookEnabled(kindOf(t), q.first())}
	if l.queues[id] == nil {
		size := scriptCallsPerKind
		if id.webhook {
			size = webhookCallsPerKind
		}
		l.queues[id] = &queue{slots: make(chan struct{}, size), retries: make(chan struct{}, size), lost: map[operation]time.Duration{}}
	}
	return l.queues[id]
}

// run waits for a slot and calls ask, unless ctx ends first.
func (q *queue) run(ctx context.Context, retry bool, ask func()) {
	gates := []chan struct{}{q.slots}
	if retry {
		gates = []chan struct{}{q.retries, q.slots}
	}
	for _, gate := range gates {
		select {
		case gate <- struct{}{}:
			defer func() { <-gate }()
		case <-ctx.Done():
			return
		}
	}
	ask()
}

// start makes an attempt in the background. The caller holds l.mu.
func (l *Async) start(r *rules, t *model.Template, c *call, q *queue) {
	ctx, cancel := context.WithCancel(l.ctx)
	current := &attempt{c.version, kindOf(t), cancel}
	l.attempts[c.key] = append(l.attempts[c.key], current)
	c.due, c.awaited = false, false
	done, retry := make(chan struct{}), c.backoff > 0
	c.done = done
	go func() {
		defer close(done)
		defer cancel()
		var a answer
		var took time.Duration
		q.run(ctx, retry, func() {
			started := time.Now()
			a = r.ask(ctx, t, c.question)
			took = time.Since(started)
		})

		l.mu.Lock()
		l.removeAttempt(c.key, current)
		dropped := ctx.Err() != nil
		if dropped {
			c.due = true // The change that outdated it may have been undone since.
		} else {
			q.slow = took > slowCall
			q.lost[c.op] += took
			if a.limit == nil {
				q.lost[c.op] = 0
			}
			l.finish(c, a)
		}
		notify := c.awaited || dropped
		l.mu.Unlock()
		if notify {
			l.invalidate(c.key)
		}
	}()
}

func (l *Async) removeAttempt(key model.Key, ended *attempt) {
	l.attempts[key] = slices.DeleteFunc(l.attempts[key], func(a *attempt) bool { return a == ended })
	if len(l.attempts[key]) == 0 {
		delete(l.attempts, key)
	}
}

// finish stores an answer. After an error, it has the template evaluated again
// later, and the call is repeated only if that evaluation still needs it.
func (l *Async) finish(c *call, a answer) {
	c.answer = a
	if a.err == nil {
		return
	}
	c.backoff = min(max(firstRetry, 2*c.backoff), lastRetry)
	time.AfterFunc(c.backoff, func() {
		l.mu.Lock()
		c.due = true
		l.mu.Unlock()
		l.invalidate(c.key)
	})
}

func (l *Async) invalidate(key model.Key) {
	if l.ctx.Err() == nil {
		l.update(func(s *store.Store) { s.Invalidate(store.InterpretationTopic(key)) })
	}
}
