package interpreter

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
)

// maxLostTime is how long calls may go on hitting a limit, one after another,
// before the kind's other objects get the same error without a call.
const maxLostTime = 3 * time.Second

var errKindTooSlow = errors.New("the script or webhook for this kind has used half of the time that a preview has")

// Offline returns an interpreter that waits for every answer, with these
// customizations and no webhooks.
func Offline(customizations []*customization) engine.Interpreter {
	nothingKnown := func(callID) (answer, bool) { return answer{}, false }
	return newBlocking(context.Background(), rules{}.withScripts(customizations), nothingKnown)
}

// ForPreview returns an interpreter with the present rules that waits for every
// answer, until ctx ends. It uses what l remembers, and adds nothing to it.
func (l *Async) ForPreview(ctx context.Context) engine.Interpreter {
	return newBlocking(ctx, l.current.Load(), l.peek)
}

// blocking makes one call at a time, while its caller waits.
type blocking struct {
	known func(callID) (answer, bool)

	mu      sync.Mutex
	answers map[callID]answer
	costs   map[schema.GroupVersionKind]*cost
	// timePerKind is 0 if there is no deadline.
	timePerKind time.Duration
}

// cost is the time that one kind's calls have taken.
type cost struct {
	total time.Duration
	// lost counts, for each operation, the calls that hit a limit since the last that did not.
	lost map[operation]time.Duration
	// lastErr is the error of the last such call.
	lastErr error
}

func newBlocking(ctx context.Context, fixed *rules, known func(callID) (answer, bool)) interpreter {
	b := &blocking{known: known, answers: map[callID]answer{}, costs: map[schema.GroupVersionKind]*cost{}}
	if deadline, ok := ctx.Deadline(); ok {
		b.timePerKind = time.Until(deadline) / 2
	}
	return interpreter{
		rules:  func() *rules { return fixed },
		custom: func(r *rules, t *model.Template, q question) answer { return b.answer(ctx, r, t, q) },
	}
}

func (b *blocking) answer(ctx context.Context, r *rules, t *model.Template, q question) answer {
	b.mu.Lock()
	defer b.mu.Unlock()
	id := r.identify(t, q)
	a, ok := b.answers[id]
	if !ok {
		a, ok = b.known(id)
	}
	if !ok {
		a = b.ask(ctx, r, t, q)
	}
	b.answers[id] = a
	return a
}

// ask keeps one kind's bad script from using up the time of the other kinds.
func (b *blocking) ask(ctx context.Context, r *rules, t *model.Template, q question) answer {
	c := b.costs[kindOf(t)]
	if c == nil {
		c = &cost{lost: map[operation]time.Duration{}}
		b.costs[kindOf(t)] = c
	}
	started := time.Now()
	switch {
	case ctx.Err() != nil:
		return answer{err: ctx.Err()}
	case c.lost[q.op] > maxLostTime:
		return answer{err: fmt.Errorf("it was not asked, since for other objects of this kind %w", c.lastErr)}
	case b.timePerKind > 0 && c.total >= b.timePerKind:
		return answer{err: errKindTooSlow}
	case b.timePerKind > 0:
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, b.timePerKind-c.total)
		defer cancel()
	}
	a := r.ask(ctx, t, q)
	took := time.Since(started)
	c.total += took
	if a.limit == nil {
		c.lost[q.op] = 0
		return a
	}
	c.lost[q.op] += took
	// The call's own error may quote its object, which is not for another's view.
	c.lastErr = fmt.Errorf("%s failed: %w", q.op, a.limit)
	return a
}
