package whatif

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func TestOneUserCannotTakeEverySlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := NewWithT(t), newSlots(2)
		take := func(user string) (func(), error) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return s.take(ctx, user)
		}
		first, err := take("busy")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(take("busy")).Error().To(MatchError(context.DeadlineExceeded))
		second, err := take("other")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(take("third")).Error().To(MatchError(context.DeadlineExceeded))
		first()
		second()
		g.Expect(s.users).To(BeEmpty())
		g.Expect(s.all.TryAcquire(2)).To(BeTrue())
	})
}
