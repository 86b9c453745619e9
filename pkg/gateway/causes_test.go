package gateway

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func TestMembersAreAskedOnceAtATimeAndThenLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, c := NewWithT(t), &causes{rounds: map[asker]*round{}}
		var asked atomic.Int32
		slow := func() (prism.Diagnosis, error) {
			n := asked.Add(1)
			time.Sleep(2 * askEvery)
			return prism.Diagnosis{FurtherCauses: n}, nil
		}
		alice, bob := asker{name: "web"}, asker{name: "web"}
		bob.token[0] = 1

		first := c.join(alice, slow)
		time.Sleep(askEvery + time.Second)
		g.Expect(c.join(alice, slow)).To(BeIdenticalTo(first), "it is under way")
		<-first.done
		time.Sleep(askEvery - time.Second)
		g.Expect(c.join(alice, slow)).To(BeIdenticalTo(first), "it has just ended")
		g.Expect(asked.Load()).To(BeEquivalentTo(1))

		time.Sleep(time.Second)
		g.Expect(c.join(alice, slow).last).To(BeIdenticalTo(first.outcome), "it stands in during the next")
		g.Expect(c.join(bob, slow).last).To(BeNil(), "but for nobody else")
		time.Sleep(time.Minute)
		g.Expect(asked.Load()).To(BeEquivalentTo(3))
		c.mu.Lock()
		defer c.mu.Unlock()
		g.Expect(c.rounds).To(BeEmpty())
	})
}
