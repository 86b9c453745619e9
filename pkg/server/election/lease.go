package election

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

var errLeaseEnded = errors.New("this replica no longer holds the Lease")

// lease is the lock of one term, and knows how long that term lasts. The elector
// cannot say: it reports a loss only after its own calls have returned.
type lease struct {
	resourcelock.Interface
	duration, renewDeadline time.Duration
	// onEnd is called when the term ends.
	onEnd func()

	mu sync.Mutex
	// renewed is when the last successful renewal was sent. No other replica saw it earlier.
	renewed time.Time
	timer   *time.Timer
	// ended stays true, even if a late renewal succeeds. taken says that another replica was seen to hold the Lease.
	ended, taken bool
}

func newLease(lock resourcelock.Interface, duration, renewDeadline time.Duration, onEnd func()) *lease {
	duration = duration.Truncate(time.Second) // A Lease holds whole seconds.
	return &lease{Interface: lock, duration: duration, renewDeadline: min(renewDeadline, duration), onEnd: onEnd}
}

// check returns an error unless a write may be sent now. Otherwise it returns
// the earliest time at which another replica could take over.
func (l *lease) check() (time.Time, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended || l.overdue() {
		return time.Time{}, errLeaseEnded
	}
	return l.renewed.Add(l.duration), nil
}

// overdue also reads the wall clock, because the monotonic one stops while the machine is suspended.
func (l *lease) overdue() bool {
	return max(time.Since(l.renewed), time.Since(l.renewed.Round(0))) >= l.renewDeadline
}

// end ends the term. The caller holds l.mu.
func (l *lease) end() {
	l.ended = true
	l.onEnd()
}

// Get implements resourcelock.Interface.
func (l *lease) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil && !l.renewed.IsZero() && record.HolderIdentity != l.Identity() {
		l.taken = true
		l.end()
	}
	return record, raw, err
}

// Create implements resourcelock.Interface.
func (l *lease) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.write(ctx, record, l.Interface.Create)
}

// Update implements resourcelock.Interface.
func (l *lease) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.write(ctx, record, l.Interface.Update)
}

type leaseWriter func(context.Context, resourcelock.LeaderElectionRecord) error

func (l *lease) write(ctx context.Context, record resourcelock.LeaderElectionRecord, send leaseWriter) error {
	l.mu.Lock()
	taken := l.taken
	l.mu.Unlock()
	if taken {
		// An elector that was frozen would otherwise release its successor's Lease.
		return errLeaseEnded
	}
	sent := time.Now()
	err := send(ctx, record)
	if err == nil && record.HolderIdentity == l.Identity() {
		l.extend(sent)
	}
	return err
}

func (l *lease) extend(sent time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
		if l.overdue() {
			l.end()
			return
		}
	}
	l.renewed = sent
	l.timer = time.AfterFunc(time.Until(sent.Add(l.renewDeadline)), func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.overdue() {
			l.end()
		}
	})
}
