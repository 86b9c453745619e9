package worker

import (
	"context"
	"os"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

var (
	job  = Job{Name: "test", Time: 2 * time.Second, Memory: 256 << 20}
	kept []byte
)

func init() {
	job.ServeIfWorker(func(request []byte) []byte {
		switch string(request) {
		case "allocate":
			kept = make([]byte, 2*job.Memory)
			time.Sleep(time.Hour)
		case "keep":
			kept = make([]byte, job.Memory/2)
		case "hang":
			time.Sleep(time.Hour)
		case "panic":
			panic("as asked")
		}
		return strconv.AppendInt(nil, int64(os.Getpid()), 10)
	})
}

func TestAFailedCallCostsOnlyItsWorker(t *testing.T) {
	g, pool := NewWithT(t), job.NewPool(1)
	for request, want := range map[string]error{"allocate": ErrMemory, "hang": ErrTime, "panic": ErrCrashed} {
		g.Expect(pool.Call(t.Context(), []byte(request))).Error().To(MatchError(want))
		g.Expect(pool.Call(t.Context(), nil)).NotTo(BeEmpty())
	}
}

func TestACancelledCallEndsBeforeItsLimit(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	NewWithT(t).Expect(job.NewPool(1).Call(ctx, []byte("hang"))).Error().To(MatchError(context.Canceled))
}

func TestAWorkerIsUsedAgainAndReplacedIfItDies(t *testing.T) {
	g, pool := NewWithT(t), job.NewPool(2)
	first, err := pool.Call(t.Context(), nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(pool.Call(t.Context(), nil)).To(Equal(first))
	g.Expect(pool.idle[0].command.Process.Kill()).To(Succeed())
	g.Expect(pool.Call(t.Context(), nil)).NotTo(Equal(first))
}

func TestAWorkerThatKeepsMemoryIsReplaced(t *testing.T) {
	g, pool := NewWithT(t), job.NewPool(1)
	first, err := pool.Call(t.Context(), []byte("keep"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(pool.Call(t.Context(), nil)).NotTo(Equal(first))
}
