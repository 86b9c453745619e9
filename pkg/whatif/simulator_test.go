package whatif

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestSimulationsAreLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := NewWithT(t), New(Source{}, Limits{Concurrent: 1, Timeout: 30 * time.Second})
		ask := func() error {
			return s.inSlot(t.Context(), s.asked, Caller{}, func(ctx context.Context) error {
				<-ctx.Done()
				return ctx.Err()
			})
		}
		first := make(chan error)
		go func() { first <- ask() }()
		synctest.Wait()
		g.Expect(s.inSlot(t.Context(), s.reviewed, Caller{}, func(context.Context) error { return nil })).To(Succeed(), "the webhook has its own slots")
		g.Expect(ask()).To(MatchError(apierrors.IsTooManyRequests, "IsTooManyRequests"))
		g.Expect(<-first).To(MatchError(apierrors.IsTimeout, "IsTimeout"))
		g.Expect(ask()).To(MatchError(apierrors.IsTimeout, "IsTimeout"), "the slot is free again")
	})
}
