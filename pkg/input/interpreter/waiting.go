package interpreter

import (
	"time"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
)

// Waiting returns l as an interpreter that waits for each first answer. It is for a program with one user, who would
// rather wait than be told to ask again. Retries stay in the background, and so do the calls of a kind that is stuck.
func (l *Async) Waiting() engine.Interpreter {
	return interpreter{rules: l.current.Load, custom: l.await}
}

func (l *Async) await(r *rules, t *model.Template, q question) answer {
	for {
		a := l.recall(r, t, q)
		if !a.pending() {
			return a
		}
		done := l.worthWaitingFor(r, t, q)
		if done == nil {
			return l.recall(r, t, q) // It may have just ended.
		}
		select {
		case <-done:
		case <-time.After(answerWait): // The calls ahead of it may have got stuck since.
		}
	}
}

// worthWaitingFor returns what is closed when the call under way ends, or nil.
func (l *Async) worthWaitingFor(r *rules, t *model.Template, q question) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.find(r.identify(t, q))
	if c == nil || !c.answer.pending() || c.due || l.ctx.Err() != nil || l.queueOf(r, t, q).lost[q.op] > maxLostTime {
		return nil
	}
	return c.done
}
