package history

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

var oneWorkload = []string{policy("all", on("m1")), web, tag}

const scaledUp = "Updated web /spec/replicas => web: m1=4+tag > m1=5+tag"

func TestARestartWritesNothingUnlessSomethingChanged(t *testing.T) {
	scenario(t, oneWorkload, func(p *plane) {
		stored, transitions := len(p.batches), p.leader.Transitions(webKey)
		p.kill(p.leader)
		p.lead(p.start())
		p.Expect(p.news()).To(BeEmpty())
		p.Expect(p.batches).To(HaveLen(stored))
		p.Expect(p.leader.Transitions(webKey)).To(And(Not(BeEmpty()), Equal(transitions)))
	})
}

func TestWhatChangedWithNoPrismIsUnwatched(t *testing.T) {
	scenario(t, oneWorkload, func(p *plane) {
		away := func(change func()) []string {
			p.kill(p.leader)
			change()
			p.lead(p.start())
			return p.news()
		}
		p.Expect(away(func() { p.delete(tagKey); p.apply(tag) })).To(HaveExactElements(MatchRegexp(`^unwatched.* m1=4\+tag > m1=4\+tag$`)))
		p.Expect(away(func() { p.delete(tagKey) })).To(HaveExactElements("unwatched, Deleted tag => web: m1=4+tag > m1=4"))
		p.Expect(away(func() { p.delete(webKey) })).To(HaveExactElements("unwatched, Deleted web => web: m1=4 > none"))
		p.Expect(away(func() {})).To(BeEmpty())
	})
}

func TestANewLeaderAddsOnceWhatTheLastOneMissed(t *testing.T) {
	scenario(t, oneWorkload, func(p *plane) {
		standby := p.start()
		p.apply(deployment("web", 5, ""), deployment("brief", 1, ""))
		p.Expect(p.news()).To(ConsistOf(scaledUp, "Created brief => brief: none > m1=1+tag"))
		brief := webKey
		brief.Name = "brief"
		p.delete(brief)
		p.Expect(p.news()).To(HaveLen(1))
		p.kill(p.leader)
		p.delete(tagKey)
		time.Sleep(15 * time.Second)
		p.lead(standby)
		p.Expect(p.news()).To(HaveExactElements("Deleted tag => web: m1=5+tag > m1=5"))
	})
}

func TestALeaderThatIsStoppedStoresWhatItHas(t *testing.T) {
	scenario(t, oneWorkload, func(p *plane) {
		p.apply(deployment("web", 5, ""))
		p.Expect(p.leader.Unstored()).To(Equal(1))
		p.leader.stop()
		p.Expect(p.news()).To(HaveExactElements(scaledUp))
	})
}

func TestWhatCannotBeStoredIsNotForgotten(t *testing.T) {
	for wait, entry := range map[time.Duration]string{time.Minute: scaledUp, time.Hour: "unwatched => web: m1=4+tag > m1=5+tag"} {
		scenario(t, oneWorkload, func(p *plane) {
			p.change(func() { p.refusal = errors.New("forbidden") })
			p.apply(deployment("web", 5, ""))
			time.Sleep(wait)
			p.Expect(p.leader.Failure()).To(MatchError("forbidden"))
			p.change(func() { p.refusal = nil })
			p.Expect(p.news()).To(HaveExactElements(entry))
			p.Expect(p.leader.Failure()).To(Succeed())
			p.Expect(p.leader.Unstored()).To(BeZero())
		})
	}
}

func TestWhatArrivesAfterAnOutageIsUnwatched(t *testing.T) {
	scenario(t, oneWorkload, func(p *plane) {
		p.change(func() { p.leader.cutOff = true })
		time.Sleep(time.Minute)
		p.change(func() { p.leader.cutOff = false })
		p.apply(deployment("web", 5, ""))
		p.Expect(p.news()).To(HaveExactElements("unwatched, " + scaledUp))
		p.delete(tagKey)
		p.Expect(p.news()).To(HaveExactElements(HavePrefix("Deleted tag")))
	})
}

func TestTheUserIsNamedWhicheverReplicaSawTheRequest(t *testing.T) {
	scenario(t, oneWorkload, func(p *plane) {
		standby := p.start()
		won, lost := p.admit(policy("all", on("m2"))), p.admit(policy("all", on("m3")))
		standby.Admitted(won, false, "winner")
		p.leader.Admitted(lost, false, "loser")
		p.make(controllers.Change{Apply: []model.Object{won}})
		p.Expect(p.news()).To(HaveExactElements(HavePrefix("Updated all " + namesPath + "/0 winner =>")))
	})
}

func TestANewLeaderDoesNotRepeatADeletionThatItHasYetToSeeOut(t *testing.T) {
	scenario(t, []string{policy("all", on("m1"))}, func(p *plane) {
		standby := p.start()
		p.apply(web)
		p.Expect(p.news()).To(HaveLen(1))
		p.delete(webKey)
		p.leader.stop()
		time.Sleep(quiet / 10)
		p.lead(standby)
		p.Expect(p.news()).To(HaveExactElements("Deleted web => web: m1=4 > none"))
	})
}

func TestANewLeaderGoesOnFromTheMiddleOfAChange(t *testing.T) {
	scenario(t, []string{policy("all", on("m1")), web}, func(p *plane) {
		standby := p.start()
		p.simulation.Apply(controllers.Change{Apply: []model.Object{p.admit(deployment("web", 5, ""))}})
		p.show()
		p.leader.stop()
		time.Sleep(quiet)
		p.make(controllers.Change{})
		time.Sleep(15 * time.Second)
		p.lead(standby)
		p.Expect(p.news()).To(HaveExactElements(
			"Updated web /spec/replicas => web: m1=4 > Pending m1=4", "Updated web /spec/replicas => web: Pending m1=4 > m1=5"))
	})
}

func TestARequestThatChangesNothingDoesNotReplaceTheUser(t *testing.T) {
	scenario(t, oneWorkload, func(p *plane) {
		edited := p.admit(policy("all", on("m2")))
		p.leader.Admitted(edited, false, "editor")
		p.make(controllers.Change{Apply: []model.Object{edited}})
		p.leader.Admitted(edited, false, "bystander")
		p.Expect(p.news()).To(HaveExactElements(HavePrefix("Updated all " + namesPath + "/0 editor =>")))
	})
}

func TestAKindThatIsListedLateWasNotCreatedThen(t *testing.T) {
	scenario(t, oneWorkload, func(p *plane) {
		p.kill(p.leader)
		p.apply(deployment("web", 5, ""))
		template, kind := p.shown[webKey], model.Kind{GroupKind: webKey.GroupKind(), Version: "v1", Namespaced: true}
		r := p.start(func(s *store.Store) { s.Delete(webKey); s.SetKind(kind) })
		p.lead(r)
		p.Expect(p.news()).To(BeEmpty())
		kind.Synced = true
		r.views.Update(func(s *store.Store) { s.Put(template); s.SetKind(kind) })
		r.views.Evaluate()
		p.Expect(p.news()).To(HaveExactElements("unwatched => web: m1=4+tag > m1=5+tag"))
	})
}

func TestWhatCameAndWentBetweenTwoLeadersIsAdded(t *testing.T) {
	scenario(t, []string{policy("all", on("m1"))}, func(p *plane) {
		standby := p.start()
		p.apply(deployment("api", 1, ""))
		time.Sleep(3 * quiet)
		p.kill(p.leader)
		p.apply(web)
		time.Sleep(2 * quiet)
		p.delete(webKey)
		time.Sleep(2 * quiet)
		p.lead(standby)
		p.Expect(p.news()).To(HaveExactElements(HavePrefix("Created api"), HavePrefix("Created web"), HavePrefix("Deleted web")))
	})
}
