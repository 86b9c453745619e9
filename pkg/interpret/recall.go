package interpret

import (
	"errors"
	"slices"
	"time"

	"github.com/karmada-prism/prism/pkg/state"
)

// ErrPending is the answer while a script or webhook is still being asked.
var ErrPending = errors.New("waiting for an interpreter script or webhook to answer")

const (
	// patience is how long a caller waits for an answer. It does not wait at all
	// after a call that took longer than slowCall: many short waits add up.
	patience = 50 * time.Millisecond
	slowCall = 20 * time.Millisecond

	callsPerKind = 8
	// maxVersions is above one because an evaluation may ask about a template both
	// as it is and as it will be once claimed.
	maxVersions = 3
	// maxQuestions bounds the replica counts remembered for one template.
	maxQuestions = 256
	firstRetry   = time.Second
	lastRetry    = 30 * time.Second
)

// subject is all that a template's answers depend on.
type subject struct {
	content  [16]byte
	revision uint64
}

type record struct {
	subject
	calls map[question]*call
}

// call is the state of one question about one template, guarded by Live.mu.
type call struct {
	answer answer
	// due is true when the next caller should ask (again).
	due bool
	// owed is true when a caller left without the answer of the call in flight.
	owed    bool
	backoff time.Duration
}

// lane keeps one kind's slow webhook from holding up the other kinds.
type lane struct {
	slots chan struct{}
	slow  bool
}

// recall returns the remembered answer, starting a call if one is due. During a
// retry that is the last error.
func (l *Live) recall(r *rules, t *state.Template, q question) answer {
	l.mu.Lock()
	defer l.mu.Unlock()
	about := subject{t.Content, r.revision(kindOf(t))}
	c := l.find(t.Key, about, q)
	if c == nil {
		c = l.begin(t.Key, about, q)
	}
	if !c.due {
		c.owed = true
		return c.answer
	}
	lane := l.laneOf(t)
	done := make(chan struct{})
	c.due, c.owed = false, false
	go func() {
		defer close(done)
		l.call(r, t, q, c, lane)
	}()
	if !lane.slow && c.backoff == 0 {
		l.mu.Unlock()
		select {
		case <-done:
		case <-time.After(patience):
		}
		l.mu.Lock()
		lane.slow = lane.slow || errors.Is(c.answer.err, ErrPending)
	}
	c.owed = true
	return c.answer
}

func (l *Live) recordsOf(key state.Key) []record {
	found, _ := l.records.Get(key)
	records, _ := found.([]record)
	return records
}

func (l *Live) find(key state.Key, about subject, q question) *call {
	for _, r := range l.recordsOf(key) {
		if r.subject == about {
			return r.calls[q]
		}
	}
	return nil
}

func (l *Live) begin(key state.Key, about subject, q question) *call {
	records := l.recordsOf(key)
	i := slices.IndexFunc(records, func(r record) bool { return r.subject == about })
	if i < 0 {
		i, records = 0, append([]record{{about, map[question]*call{}}}, records[:min(len(records), maxVersions-1)]...)
		l.records.Add(key, records)
	}
	calls := records[i].calls
	if len(calls) >= maxQuestions {
		clear(calls)
	}
	calls[q] = &call{answer: answer{err: ErrPending}, due: true}
	return calls[q]
}

func (l *Live) laneOf(t *state.Template) *lane {
	kind := t.GroupKind()
	if l.lanes[kind] == nil {
		l.lanes[kind] = &lane{slots: make(chan struct{}, callsPerKind)}
	}
	return l.lanes[kind]
}

func (l *Live) call(r *rules, t *state.Template, q question, c *call, lane *lane) {
	select {
	case lane.slots <- struct{}{}:
		defer func() { <-lane.slots }()
	case <-l.ctx.Done():
		return
	}
	l.mu.Lock()
	wanted := l.find(t.Key, subject{t.Content, r.revision(kindOf(t))}, q) == c
	l.mu.Unlock()
	if !wanted {
		// Should it have been evicted rather than outdated, it must be asked anew.
		l.invalidate(t.Key)
		return
	}

	started := time.Now()
	a := r.ask(l.ctx, t, q)
	l.mu.Lock()
	lane.slow = time.Since(started) > slowCall
	c.answer = a
	owed := c.owed
	if a.err != nil {
		c.backoff = min(max(firstRetry, 2*c.backoff), lastRetry)
		l.retry(t.Key, c)
	}
	l.mu.Unlock()
	if owed {
		l.invalidate(t.Key)
	}
}

// retry has the template evaluated again after the backoff. The call is only
// repeated if that evaluation still needs it.
func (l *Live) retry(key state.Key, c *call) {
	time.AfterFunc(c.backoff, func() {
		l.mu.Lock()
		c.due = true
		l.mu.Unlock()
		l.invalidate(key)
	})
}

func (l *Live) invalidate(key state.Key) {
	if l.ctx.Err() == nil {
		l.update(func(s *state.Store) { s.Invalidate(state.InterpretationTopic(key)) })
	}
}
