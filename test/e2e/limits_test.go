package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/test/controlplane"
)

// shortLease lets a standby take over soon, and leaves a leader on a busy machine time to renew.
var shortLease = []string{
	"--leader-elect=true", "--leader-elect-lease-duration=6s", "--leader-elect-renew-deadline=5s",
	"--leader-elect-retry-period=500ms",
}

func (s scene) configMaps(count int) (all []thing) {
	for i := range count {
		all = append(all, s.configMap(fmt.Sprint("c", i)))
	}
	return all
}

// These are Serial, because a starved leader would lose so short a Lease before the spec takes it away.
var _ = Describe("The API server's limits", Label("limits"), Serial, func() {
	DescribeTable("a leader that was frozen in mid-rollout brings nothing back", func(createdAgain bool) {
		var holding, resumed atomic.Bool
		held, release, delivered := make(chan struct{}), make(chan struct{}), make(chan int, 1)
		deliver := sync.OnceFunc(func() { close(release) })
		late := &requestLog{}
		link := interceptedLink(func(w http.ResponseWriter, r *http.Request, karmada http.Handler) {
			if resumed.Load() && isReconcileWrite(r) {
				late.add(r)
			}
			if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/works") || !holding.CompareAndSwap(true, false) {
				karmada.ServeHTTP(w, r)
				return
			}
			// This write has passed the check of the Lease, and is delayed on its way.
			body, _ := io.ReadAll(r.Body)
			close(held)
			<-release
			r = r.WithContext(context.WithoutCancel(r.Context()))
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			answer := httptest.NewRecorder()
			karmada.ServeHTTP(answer, r)
			delivered <- answer.Code
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w)
		})
		DeferCleanup(deliver)
		// At this rate, the other workers are frozen with writes in hand.
		usePrism(full, briskFlags(append(shortLease, link, "--reconcile-qps=10", "--reconcile-burst=1")...)...)
		leader := prism
		DeferCleanup(leader.Kill)
		s := newScene()
		things := s.configMaps(12)
		holding.Store(true)
		s.policy(placing{name: "all", selects: s.byLabel("v1", "ConfigMap")})
		Eventually(held).WithPolling(5 * time.Millisecond).Should(BeClosed())
		leader.Signal(syscall.SIGSTOP)

		By("letting the standby finish, and deleting the templates")
		standby, err := plane.StartPrism(ctx, controlplane.PrismOptions{Mode: full, Flags: briskFlags(shortLease...)})
		DeferCleanup(standby.Stop, ctx)
		Expect(err).NotTo(HaveOccurred())
		expectIn(member1, things...)
		for _, t := range things {
			t.remove()
		}
		expectUnbound(things...)
		if createdAgain {
			s.policy(placing{name: "all", selects: s.byLabel("v1", "ConfigMap"), to: on(member2)})
			expectIn(member2, s.configMaps(len(things))...)
			expectNoWork(things...)
		}

		By("delivering the delayed write, and resuming the old leader")
		deliver()
		Eventually(delivered).Should(Receive(Equal(http.StatusCreated)))
		resumed.Store(true)
		leader.Signal(syscall.SIGCONT)
		Eventually(leader.Log).Should(ContainSubstring("Stopped leading"))
		Expect(late.all()).To(And(Not(BeEmpty()), HaveEach(HaveField("Method", http.MethodDelete))))
		expectNoWork(things...)
		expectGone(member1, things...)
		if !createdAgain {
			expectUnbound(things...)
		}
		Expect(apiMetric(standby, "karmada_prism_leader")()).To(BeEquivalentTo(1))
	},
		Entry("of objects that were deleted", false),
		Entry("of objects that were created again for another member", Label("soak"), true),
	)

	It("writes stop before the Lease ends when its calls hang", Label("soak"), func() {
		var hanging atomic.Bool
		renewals, writes := &requestLog{}, &requestLog{}
		link := interceptedLink(func(w http.ResponseWriter, r *http.Request, karmada http.Handler) {
			onLease := strings.Contains(r.URL.Path, "/leases")
			switch {
			case onLease && hanging.Load():
				_, _ = io.Copy(io.Discard, r.Body)
				<-r.Context().Done()
				return
			case onLease && r.Method != http.MethodGet:
				renewals.add(r)
			case isReconcileWrite(r):
				writes.add(r)
			}
			karmada.ServeHTTP(w, r)
		})
		usePrism(assist, briskFlags(append(shortLease, link, "--reconcile-qps=4", "--reconcile-burst=1")...)...)
		DeferCleanup(prism.Stop, ctx)
		s := newScene()
		things := s.configMaps(50)
		s.policy(placing{name: "all", selects: s.everything()})
		Eventually(writes.all).ShouldNot(BeEmpty())
		hanging.Store(true)
		Eventually(prism.Log).Should(ContainSubstring("Stopped leading"))
		Expect(len(writes.all())).To(BeNumerically("<", len(things)), "writes were still due")
		lastWrite := writes.last().Sub(renewals.last())
		AddReportEntry("the last write, after the last renewal", lastWrite.String())
		Expect(lastWrite).To(BeNumerically("<", 6*time.Second))

		hanging.Store(false)
		expectIn(member1, things...)
	})

	It("a throttled list is asked for again in time, and reads keep to --kube-api-qps", Label("soak"), func() {
		const qps, burst = 20, 5
		s := newScene()
		var documents []string
		for i := range 510 { // More than the usual page.
			documents = append(documents, thing{"v1", "ConfigMap", s.ns, fmt.Sprint("c", i)}.manifest(tree{}, nil))
		}
		Expect(plane.Karmada.Apply(ctx, s.ns, strings.Join(documents, "\n---\n"))).To(Succeed())
		reads, answered, tries := &requestLog{}, &requestLog{}, &requestLog{}
		link := interceptedLink(func(w http.ResponseWriter, r *http.Request, karmada http.Handler) {
			query := r.URL.Query()
			if query.Has("limit") || query.Has("watch") || r.URL.Path == "/api/v1/configmaps" {
				reads.add(r)
			}
			switch {
			case r.URL.Path != "/api/v1/configmaps" || query.Has("watch"):
			case tries.add(r) > 2:
				answered.add(r)
			default:
				w.Header().Set("Retry-After", "3")
				http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
				return
			}
			karmada.ServeHTTP(w, r)
		})
		usePrism(observe, link, fmt.Sprint("--kube-api-qps=", qps), fmt.Sprint("--kube-api-burst=", burst))
		DeferCleanup(prism.Stop, ctx)
		Eventually(bindingStatus(s.ns, "configmap:c99")).Should(HaveField("State", BeEquivalentTo("Unmatched")))

		all, retries := reads.all(), tries.all()
		busiest := 0
		for _, first := range all {
			busiest = max(busiest, reads.countWithin(first.At, 2*time.Second))
		}
		AddReportEntry("requests", fmt.Sprintf("%d lists answered, %s between tries, %d reads in the busiest 2 s",
			len(answered.all()), retries[1].At.Sub(retries[0].At), busiest))
		Expect(answered.all()).To(HaveLen(1))
		Expect(retries[1].At.Sub(retries[0].At)).To(BeNumerically(">=", 3*time.Second))
		// One second more allows for requests that a busy machine delays and then delivers together.
		Expect(busiest).To(BeNumerically("<=", 3*qps+burst))
	})
})
