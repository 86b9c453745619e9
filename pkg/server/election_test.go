package server

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/karmada-prism/prism/pkg/reconcile"
)

// memoryLock is a Lease whose calls can be slow, or hang.
type memoryLock struct {
	mu     sync.Mutex
	record resourcelock.LeaderElectionRecord
	// stored is when the record last changed, and delay how much later the caller hears of it.
	stored time.Time
	delay  time.Duration
	hangs  bool
}

func (*memoryLock) Identity() string   { return "me" }
func (*memoryLock) Describe() string   { return "memory" }
func (*memoryLock) RecordEvent(string) {}

func (m *memoryLock) edit(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func (m *memoryLock) call(ctx context.Context, do func()) error {
	m.mu.Lock()
	hangs, delay := m.hangs, m.delay
	m.mu.Unlock()
	if hangs {
		<-ctx.Done()
		return ctx.Err()
	}
	m.edit(do)
	time.Sleep(delay)
	return nil
}

func (m *memoryLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	var record resourcelock.LeaderElectionRecord
	err := m.call(ctx, func() { record = m.record })
	return &record, []byte(record.RenewTime.String()), err
}

func (m *memoryLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return m.Update(ctx, record)
}

func (m *memoryLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return m.call(ctx, func() { m.record, m.stored = record, time.Now() })
}

func defaultElection() (*election, *pflag.FlagSet) {
	e, flags := &election{}, pflag.NewFlagSet("", pflag.ContinueOnError)
	e.addFlags(flags)
	return e, flags
}

func TestOnlyElectionFlagsThatWorkAreOffered(t *testing.T) {
	_, flags := defaultElection()
	defaults := map[string]string{}
	flags.VisitAll(func(flag *pflag.Flag) { defaults[flag.Name] = flag.DefValue })
	NewWithT(t).Expect(defaults).To(Equal(map[string]string{
		"leader-elect": "true", "leader-elect-lease-duration": "15s",
		"leader-elect-renew-deadline": "10s", "leader-elect-retry-period": "2s",
	}))
}

func TestATermEndsBeforeItsLeaseWhenCallsHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, lock := NewWithT(t), &memoryLock{delay: 3 * time.Second}
		e, _ := defaultElection()
		led := false
		g.Expect(e.term(t.Context(), lock, func(ctx context.Context, held reconcile.Lease) {
			led = true
			time.Sleep(time.Minute + time.Second/2) // Calls begin and end on whole seconds.
			g.Expect(ctx.Err()).To(Succeed(), "slow renewals keep the Lease")
			lock.edit(func() { lock.hangs = true })
			time.Sleep(lock.delay)
			var stored time.Time
			lock.edit(func() { stored = lock.stored })
			g.Expect(held()).To(BeTemporally("==", stored.Add(15*time.Second)))

			<-ctx.Done()
			g.Expect(time.Since(stored)).To(Equal(10 * time.Second))
			g.Expect(held()).Error().To(MatchError(errLeaseEnded))
		})).To(Succeed())
		g.Expect(led).To(BeTrue())
	})
}

func TestALateRenewalDoesNotReviveATerm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, mine := NewWithT(t), resourcelock.LeaderElectionRecord{HolderIdentity: "me"}
		held := newLease(&memoryLock{}, 15*time.Second, 10*time.Second, func() {})
		g.Expect(held.check()).Error().To(MatchError(errLeaseEnded))
		g.Expect(held.Update(t.Context(), mine)).To(Succeed())
		g.Expect(held.check()).Error().To(Succeed())
		// After a freeze, a write can come before any timer has fired.
		held.timer.Stop()
		time.Sleep(10 * time.Second)
		g.Expect(held.check()).Error().To(MatchError(errLeaseEnded))
		g.Expect(held.Update(t.Context(), mine)).To(Succeed())
		g.Expect(held.check()).Error().To(MatchError(errLeaseEnded))
	})
}

func TestAFormerLeaderDoesNotReleaseItsSuccessorsLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, lock := NewWithT(t), &memoryLock{}
		e, _ := defaultElection()
		g.Expect(e.term(t.Context(), lock, func(context.Context, reconcile.Lease) {
			synctest.Wait()
			lock.edit(func() { lock.record.HolderIdentity = "successor" })
		})).To(Succeed())
		g.Expect(lock.record.HolderIdentity).To(Equal("successor"))
	})
}

func TestALeaderThatStopsHandsOverTheLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, lock := NewWithT(t), &memoryLock{}
		e, _ := defaultElection()
		g.Expect(e.term(t.Context(), lock, func(context.Context, reconcile.Lease) {
			lock.edit(func() { g.Expect(lock.record.HolderIdentity).To(Equal("me")) })
		})).To(Succeed())
		g.Expect(lock.record.HolderIdentity).To(BeEmpty())
	})
}
