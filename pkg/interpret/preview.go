package interpret

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/state"
)

// hopeless is how long a failing call must take for a preview to give up on its
// kind, rather than sit out the same timeout for every object.
const hopeless = 500 * time.Millisecond

// ForPreview returns an interpreter with the present rules that waits for every
// answer, until ctx ends. It uses what l remembers, and adds nothing to it.
func (l *Live) ForPreview(ctx context.Context) engine.Interpreter {
	fixed := l.current.Load()
	p := &preview{live: l, answers: map[previewQuestion]answer{}, givenUp: map[hook]answer{}}
	return interpreter{
		rules:  func() *rules { return fixed },
		custom: func(r *rules, t *state.Template, q question) answer { return p.ask(ctx, r, t, q) },
	}
}

type previewQuestion struct {
	question
	subject
	key state.Key
}

type hook struct {
	kind schema.GroupVersionKind
	op   operation
}

type preview struct {
	live    *Live
	mu      sync.Mutex
	answers map[previewQuestion]answer
	givenUp map[hook]answer
}

func (p *preview) ask(ctx context.Context, r *rules, t *state.Template, q question) answer {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := previewQuestion{q, subject{t.Content, r.revision(kindOf(t))}, t.Key}
	a, ok := p.answers[id]
	if !ok {
		a, ok = p.live.peek(id)
	}
	if !ok {
		a, ok = p.givenUp[hook{kindOf(t), q.op}]
	}
	if !ok {
		if err := ctx.Err(); err != nil {
			return answer{err: err}
		}
		started := time.Now()
		if a = r.ask(ctx, t, q); a.timedOut && time.Since(started) > hopeless {
			p.givenUp[hook{kindOf(t), q.op}] = a
		}
	}
	p.answers[id] = a
	return a
}

func (l *Live) peek(id previewQuestion) (answer, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c := l.find(id.key, id.subject, id.question); c != nil && !errors.Is(c.answer.err, ErrPending) {
		return c.answer, true
	}
	return answer{}, false
}
