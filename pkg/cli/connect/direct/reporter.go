package direct

import (
	"fmt"
	"sync"
	"time"
)

// An answer shows progress once it has taken progressDelay.
const (
	progressDelay    = 300 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

// reporter is the one voice of all requests under way.
type reporter struct {
	show     func(string)
	progress func() (lists int, objects int64)

	mu       sync.Mutex
	requests int
	timer    *time.Timer
	showing  bool
}

// working shows progress until the function that it returns is called.
func (r *reporter) working() (done func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests++
	if r.requests == 1 {
		r.timer = time.AfterFunc(progressDelay, r.tick)
	}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.requests--
		if r.requests == 0 {
			r.timer.Stop()
			r.erase()
		}
	}
}

func (r *reporter) tick() {
	lists, objects := r.progress()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.requests == 0 {
		return
	}
	status := fmt.Sprintf("Evaluating: %d objects read", objects)
	if lists > 0 {
		status = fmt.Sprintf("Reading the control plane: %d objects so far, lists to go: %d", objects, lists)
	}
	r.show(status)
	r.showing = true
	r.timer.Reset(progressInterval)
}

func (r *reporter) erase() {
	if r.showing {
		r.show("")
		r.showing = false
	}
}
