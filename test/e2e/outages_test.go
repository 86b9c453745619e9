package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/test/controlplane"
)

// These are Serial, because Karmada loses more races on a busy machine, and only a few are allowed.
var _ = Describe("Full against stock", Label("outages"), Serial, func() {
	It("leaves the members the same through short outages", Label("soak"), func() {
		expectFullNoWorse(0, 10, []outage{
			{controlplane.Scheduler, killed}, {prismProgram, killed}, {controlplane.Webhook, killed},
			{controlplane.KarmadaAPIServer, frozen}, {prismProgram, frozen},
		})
	})

	for seed := range 4 {
		It(fmt.Sprint("leaves the members the same through every outage, in order ", seed), Label("soak"), func() {
			var outages []outage
			for _, program := range []string{prismProgram, controlplane.Scheduler, controlplane.Webhook, controlplane.KarmadaAPIServer} {
				outages = append(outages, outage{program, killed}, outage{program, frozen})
			}
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			random.Shuffle(len(outages), func(i, j int) { outages[i], outages[j] = outages[j], outages[i] })
			expectFullNoWorse(100*(seed+1), 24, outages)
		})
	}
})

// outage is what happens to one program during one round.
type outage struct{ program, fate string }

const (
	prismProgram = "Prism"
	killed       = "killed"
	frozen       = "frozen"
	// outageLength is how long an outage lasts at least.
	outageLength = 1500 * time.Millisecond
)

// begin returns the function that ends the outage. It also runs after the spec.
func (o outage) begin() (end func()) {
	process, start := prism.Process, prism.Start
	if o.program != prismProgram {
		process = plane.Component(o.program)
		start = process.Start
	}
	if o.fate == frozen {
		process.Signal(syscall.SIGSTOP)
	} else {
		process.Kill()
	}
	end = sync.OnceFunc(func() {
		if o.fate == frozen {
			process.Signal(syscall.SIGCONT)
			return
		}
		Expect(start(ctx)).To(Succeed())
		if o.program == controlplane.KarmadaAPIServer {
			// The garbage collector's cache can stay behind for minutes, and until then it orphans nothing.
			Expect(plane.Component(controlplane.KubeControllerManager).Restart(ctx)).To(Succeed())
		}
	})
	DeferCleanup(end)
	return end
}

// deviation is the first round after which the members did not hold what the user asked for.
type deviation struct {
	Round      int
	During     outage
	After      string
	Held, Want holdings
	// Lost are the copies that should have stayed, and were deleted or made again.
	Lost []string
}

// expectFullNoWorse plays the same histories through the same outages on stock and on full. After each round, full's
// members must hold what stock's did, or what the user asked for where stock lost a race.
func expectFullNoWorse(firstSeed, count int, outages []outage) {
	histories := map[int][]userRound{}
	for seed := firstSeed; seed < firstSeed+count; seed++ {
		histories[seed] = drawHistory(seed, len(outages))
	}
	onStock := playThrough(observe, histories, outages)
	for seed, d := range onStock {
		AddReportEntry(fmt.Sprint("Stock deviates in history ", seed), fmt.Sprintf("%+v", d))
	}
	Expect(len(onStock)).To(BeNumerically("<=", count/3), "the histories expect what stock does not do: %+v", onStock)

	again := map[int][]userRound{}
	for seed, d := range playThrough(full, histories, outages) {
		AddReportEntry(fmt.Sprint("Full deviates in history ", seed), fmt.Sprintf("%+v", d))
		if stock, deviates := onStock[seed]; deviates && stock.Round == d.Round && maps.Equal(stock.Held, d.Held) {
			continue
		}
		Expect(d.Lost).To(BeEmpty(), "full lost a copy in history %d: %+v", seed, d)
		again[seed] = histories[seed]
	}
	// Karmada's detector, scheduler and execution controller run beside full too, and bring their races along.
	Expect(len(again)).To(BeNumerically("<=", 2), "too many differences to blame on races")
	if len(again) > 0 {
		Expect(playThrough(full, again, outages)).To(BeEmpty(), "full differs from stock twice")
	}
}

// outageRun plays histories side by side, each in its own namespace.
type outageRun struct {
	// playing holds the histories that have not deviated, and users and uids are filed under their seeds as well.
	playing    map[int][]userRound
	users      map[int]patientUser
	uids       map[int]map[string]types.UID
	namespaces map[string]bool
	deviations map[int]deviation
}

// playThrough plays a round of every history during each outage. A history ends at its first deviation.
func playThrough(mode string, histories map[int][]userRound, outages []outage) map[int]deviation {
	usePrism(mode, briskFlags()...)
	expectGarbageCollector()
	r := outageRun{
		playing: maps.Clone(histories), users: map[int]patientUser{}, uids: map[int]map[string]types.UID{},
		namespaces: map[string]bool{}, deviations: map[int]deviation{},
	}
	for seed, history := range histories {
		user := patientUser{namespace: newNamespace(), waitsForWorks: mode != full}
		r.users[seed], r.namespaces[user.namespace] = user, true
		GinkgoWriter.Printf("%s has history %d: %q\n", user.namespace, seed, history)
		user.putPolicy(history[0].actions[0].intent)
	}
	<-r.act(0, slices.Collect(maps.Keys(histories)))
	r.settle(0, outage{})

	for i, o := range outages {
		round := i + 1
		By(fmt.Sprintf("%s, round %d: %s is %s", mode, round, o.program, o.fate))
		// Some users act just before the outage, so that it strikes in mid-change.
		var early, late []int
		for seed := range r.playing {
			if (seed+round)%3 == 0 {
				early = append(early, seed)
			} else {
				late = append(late, seed)
			}
		}
		earlyDone := r.act(round, early)
		waitAtMost(earlyDone, outageLength/5)
		end := o.begin()
		lateDone := r.act(round, late)
		time.Sleep(outageLength)
		// No action needs the scheduler, so it stays away until all are done. Some do need the others.
		if o.program == controlplane.Scheduler {
			<-lateDone
		}
		end()
		<-earlyDone
		<-lateDone
		r.settle(round, o)
	}

	for _, user := range r.users {
		user.leave()
	}
	Eventually(func(g Gomega) {
		s := surveyAndUnstick(g, r.namespaces)
		for namespace := range r.namespaces {
			g.Expect(s.of(namespace).works).To(BeZero(), "Works of %s in %s", namespace, mode)
		}
	}).Should(Succeed())
	return r.deviations
}

func waitAtMost(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}

// act has the users of some histories play a round at once. The channel closes when all have.
func (r outageRun) act(round int, seeds []int) <-chan struct{} {
	var users sync.WaitGroup
	for _, seed := range seeds {
		user, actions := r.users[seed], r.playing[seed][round].actions
		users.Go(func() {
			defer GinkgoRecover()
			for _, action := range actions {
				user.perform(action)
			}
		})
	}
	done := make(chan struct{})
	go func() {
		users.Wait()
		close(done)
	}()
	return done
}

// settle waits until the members hold what every history wants, and ends the histories for which they never do.
func (r outageRun) settle(round int, during outage) {
	// After an outage of the API server, a watch can back off for 30 s and more.
	const patience = 75 * time.Second
	var last survey
	started := time.Now()
	Eventually(func(g Gomega) {
		last = surveyAndUnstick(g, r.namespaces)
		for seed, history := range r.playing {
			settled := history[round].reached(last.of(r.users[seed].namespace))
			g.Expect(settled || time.Since(started) > patience).To(BeTrue())
		}
	}).WithPolling(400 * time.Millisecond).Should(Succeed())

	for seed, history := range r.playing {
		in, want := last.of(r.users[seed].namespace), history[round].want
		var lost []string
		for key := range want {
			if uid := r.uids[seed][key]; uid != "" && in.uids[key] != uid && !history[round].mayRecreate() {
				lost = append(lost, key)
			}
		}
		r.uids[seed] = in.uids
		if len(lost) > 0 || !history[round].reached(in) {
			r.deviations[seed] = deviation{round, during, history[round].String(), in.held, want, lost}
			delete(r.playing, seed)
		}
	}
}
