package election

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/karmada-prism/prism/pkg/reconcile/writer"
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

func defaultElection() (*Election, *pflag.FlagSet) {
	e, flags := &Election{}, pflag.NewFlagSet("", pflag.ContinueOnError)
	e.AddFlags(flags)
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
		g.Expect(e.term(t.Context(), lock, func(ctx context.Context, check writer.Lease) {
			led = true
			time.Sleep(time.Minute + time.Second/2) // Calls begin and end on whole seconds.
			g.Expect(ctx.Err()).To(Succeed(), "slow renewals keep the Lease")
			lock.edit(func() { lock.hangs = true })
			time.Sleep(lock.delay)
			var stored time.Time
			lock.edit(func() { stored = lock.stored })
			g.Expect(check()).To(BeTemporally("==", stored.Add(15*time.Second)))

			<-ctx.Done()
			g.Expect(time.Since(stored)).To(Equal(10 * time.Second))
			g.Expect(check()).Error().To(MatchError(errLeaseEnded))
		})).To(Succeed())
		g.Expect(led).To(BeTrue())
	})
}

func TestALateRenewalDoesNotReviveATerm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, mine := NewWithT(t), resourcelock.LeaderElectionRecord{HolderIdentity: "me"}
		own := newLease(&memoryLock{}, 15*time.Second, 10*time.Second, func() {})
		g.Expect(own.check()).Error().To(MatchError(errLeaseEnded))
		g.Expect(own.Update(t.Context(), mine)).To(Succeed())
		g.Expect(own.check()).Error().To(Succeed())
		// After a freeze, a write can come before any timer has fired.
		own.timer.Stop()
		time.Sleep(10 * time.Second)
		g.Expect(own.check()).Error().To(MatchError(errLeaseEnded))
		g.Expect(own.Update(t.Context(), mine)).To(Succeed())
		g.Expect(own.check()).Error().To(MatchError(errLeaseEnded))
	})
}

func TestAFormerLeaderDoesNotReleaseItsSuccessorsLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, lock := NewWithT(t), &memoryLock{}
		e, _ := defaultElection()
		g.Expect(e.term(t.Context(), lock, func(context.Context, writer.Lease) {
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
		g.Expect(e.term(t.Context(), lock, func(context.Context, writer.Lease) {
			lock.edit(func() { g.Expect(lock.record.HolderIdentity).To(Equal("me")) })
		})).To(Succeed())
		g.Expect(lock.record.HolderIdentity).To(BeEmpty())
	})
}
