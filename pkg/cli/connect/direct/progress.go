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

// progressLine tells the user of all requests under way.
type progressLine struct {
	show     func(string)
	progress func() (lists int, objects int64)

	mu       sync.Mutex
	requests int
	timer    *time.Timer
	showing  bool
}

// working shows progress until the function that it returns is called.
func (p *progressLine) working() (done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests++
	if p.requests == 1 {
		p.timer = time.AfterFunc(progressDelay, p.tick)
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.requests--
		if p.requests == 0 {
			p.timer.Stop()
			p.erase()
		}
	}
}

func (p *progressLine) tick() {
	lists, objects := p.progress()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.requests == 0 {
		return
	}
	status := fmt.Sprintf("Evaluating: %d objects read", objects)
	if lists > 0 {
		status = fmt.Sprintf("Reading the control plane: %d objects so far, lists to go: %d", objects, lists)
	}
	p.show(status)
	p.showing = true
	p.timer.Reset(progressInterval)
}

func (p *progressLine) erase() {
	if p.showing {
		p.show("")
		p.showing = false
	}
}
