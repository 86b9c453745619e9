package interpreter

import (
	"errors"
	"slices"
	"time"

	"github.com/karmada-prism/prism/pkg/model"
)

// ErrPending is the answer while a script or webhook is still being asked.
var ErrPending = errors.New("waiting for an interpreter script or webhook to answer")

const (
	// answerWait is how long a caller waits for an answer. It does not wait at all
	// after a call that took longer than slowCall: many short waits add up.
	answerWait = 50 * time.Millisecond
	slowCall   = 20 * time.Millisecond

	// maxVersions is above one because an evaluation may ask about a template both
	// as it is and as it will be once claimed.
	maxVersions = 3
	// maxQuestions bounds the answers remembered for one template, of which a replica count takes two.
	maxQuestions = 512
)

// version is all that a template's answers depend on.
type version struct {
	content  [16]byte
	revision uint64
}

// callID is one question about one version of a template.
type callID struct {
	key model.Key
	version
	question
}

func (r *rules) identify(t *model.Template, q question) callID {
	return callID{t.Key, version{t.Content, r.revision(kindOf(t))}, q}
}

// record holds the calls about one version of a template.
type record struct {
	version
	calls map[question]*call
}

// recall returns the remembered answer, starting a call if one is due. During a
// retry that is the last error.
func (l *Async) recall(r *rules, t *model.Template, q question) answer {
	l.mu.Lock()
	defer l.mu.Unlock()
	id := r.identify(t, q)
	if id.revision != l.Revision(kindOf(t)) {
		// The rules have changed since the caller read them, so it will ask again.
		return answer{err: ErrPending}
	}
	c := l.find(id)
	if c == nil {
		c = l.add(id)
	}
	if c.due {
		queue := l.queueOf(r, t, q)
		l.start(r, t, c, queue)
		if done := c.done; !queue.slow && c.backoff == 0 {
			l.mu.Unlock()
			select {
			case <-done:
			case <-time.After(answerWait):
			}
			l.mu.Lock()
			queue.slow = queue.slow || c.answer.pending()
		}
	}
	c.awaited = true
	return c.answer
}

// peek returns an answer only if it is remembered.
func (l *Async) peek(id callID) (answer, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c := l.find(id); c != nil && !c.answer.pending() {
		return c.answer, true
	}
	return answer{}, false
}

func (l *Async) recordsOf(key model.Key) []record {
	found, _ := l.records.Get(key)
	records, _ := found.([]record)
	return records
}

func (l *Async) find(id callID) *call {
	for _, r := range l.recordsOf(id.key) {
		if r.version == id.version {
			return r.calls[id.question]
		}
	}
	return nil
}

func (l *Async) add(id callID) *call {
	records := l.recordsOf(id.key)
	i := slices.IndexFunc(records, func(r record) bool { return r.version == id.version })
	if i < 0 {
		newest := record{id.version, map[question]*call{}}
		i, records = 0, append([]record{newest}, records[:min(len(records), maxVersions-1)]...)
		l.records.Add(id.key, records)
	}
	calls := records[i].calls
	if len(calls) >= maxQuestions {
		clear(calls)
	}
	calls[id.question] = &call{callID: id, answer: answer{err: ErrPending}, due: true}
	return calls[id.question]
}
