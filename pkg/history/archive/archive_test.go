package archive

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

var small = Limits{Bytes: 1 << 20}

// play runs a test on an empty server, with a clock that moves only when the test sleeps.
func play(t *testing.T, test func(*testing.T, Gomega, *server)) {
	synctest.Test(t, func(t *testing.T) { test(t, NewWithT(t), newServer()) })
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it is too slow under the race detector")
	}
}

// text is what `base64 -d | gunzip` makes of all the ConfigMaps.
func (s *server) text(g Gomega) string {
	var all strings.Builder
	for _, stored := range s.stored {
		r, err := gzip.NewReader(bytes.NewReader(stored.BinaryData[dataKey]))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(io.Copy(&all, r)).Error().NotTo(HaveOccurred())
	}
	return all.String()
}

func (r *replica) since(scope Scope) time.Time {
	since, _ := r.Coverage(scope)
	return since
}

func TestOnlyTheFirstEmptyBatchIsWritten(t *testing.T) {
	play(t, func(t *testing.T, g Gomega, s *server) {
		first, start := s.open(t, small), time.Now()
		g.Expect(first.since(Scope{})).To(BeZero())
		g.Expect(first.LastWrite()).To(BeZero())
		first.add(Batch{})

		time.Sleep(time.Hour)
		restarted := s.open(t, small)
		requests := s.requests
		restarted.add(Batch{Parts: []Part{{Namespace: "shop", Name: "no-effect"}}})
		g.Expect(s.requests).To(Equal(requests))
		g.Expect(restarted.since(Scope{})).To(BeTemporally("==", start))
		g.Expect(restarted.LastWrite()).To(BeTemporally("==", start))
		g.Expect(s.open(t, Limits{}).Append(t.Context(), Batch{})).To(MatchError(ContainSubstring("reading only")))
	})
}

func TestThousandsOfEffectsAreOneEntry(t *testing.T) {
	play(t, func(t *testing.T, g Gomega, s *server) {
		p := newPart("shop", "big", time.Now(), 5000)
		s.open(t, Limits{Bytes: 16 << 20}).add(Batch{Parts: []Part{p}})
		g.Expect(s.requests).To(BeNumerically("<=", 5))
		r := s.open(t, Limits{})
		g.Expect(r.told).To(HaveLen(1))
		effects := r.told[entryKey{"shop", "big"}].Status.Effects
		g.Expect(effects).To(Equal(p.Effects))
		g.Expect(effects[0].After).To(BeIdenticalTo(effects[1].After))
	})
}

func TestPartsMergeAlikeInAnyOrder(t *testing.T) {
	play(t, func(t *testing.T, g Gomega, s *server) {
		var parts []Part
		for i, cluster := range []string{"north", "south", "west"} {
			p := newPart("shop", "move", time.Now().Add(time.Duration(i)*time.Second), 3-i)
			p.Effects[0].After, p.Effects[0].Rewritten = standingIn(cluster), []string{cluster}
			parts = append(parts, p)
		}
		for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 2, 1, 0, 2}} {
			r := newServer().open(t, small)
			for _, i := range order {
				r.add(Batch{Parts: parts[i : i+1]})
			}
			entry := r.told[entryKey{"shop", "move"}]
			g.Expect(entry.Status).To(Equal(plainly(parts)), "%v", order)
			g.Expect(entry.CreationTimestamp.Time).To(BeTemporally("==", time.Now()))
			g.Expect(entry.UID).NotTo(BeEmpty())
		}
	})
}

func TestABusyNamespaceLosesOnlyItsOwnEntries(t *testing.T) {
	skipIfShort(t)
	play(t, func(t *testing.T, g Gomega, s *server) {
		r, start := s.open(t, small), time.Now()
		r.add(Batch{Parts: []Part{newPart("quiet", "old", start, 3), newPart("", "old", start, 1)}})
		old := r.told[entryKey{"quiet", "old"}]
		r.churn("busy", func() bool { return r.highest > 2*slotCount })

		g.Expect(r.told[entryKey{"quiet", "old"}]).To(BeIdenticalTo(old))
		reader := s.open(t, Limits{})
		g.Expect(reader.told).To(And(Equal(r.told), HaveKey(entryKey{"", "old"})))
		g.Expect(reader.since(Scope{Namespace: "quiet"})).To(BeTemporally("==", start))
		g.Expect(reader.since(Scope{})).To(BeTemporally("==", start))
		horizon := reader.since(Scope{Namespace: "busy"})
		g.Expect(horizon).To(BeTemporally(">", start))
		g.Expect(reader.since(Scope{AllNamespaces: true})).To(Equal(horizon))
		g.Expect(len(reader.told)-2).To(And(BeNumerically(">", 150), BeEquivalentTo(time.Since(horizon).Seconds())), "one a second")
	})
}

func TestAFlappingObjectPushesNothingOut(t *testing.T) {
	skipIfShort(t)
	play(t, func(t *testing.T, g Gomega, s *server) {
		r, start := s.open(t, small), time.Now()
		var count int32
		for r.highest < 2*slotCount {
			count++
			p := newPart("shop", "flap", time.Now(), 25)
			p.Effects[0].Count = count
			r.add(Batch{Parts: []Part{p}})
			time.Sleep(time.Second)
		}
		reader := s.open(t, Limits{})
		effect := reader.told[entryKey{"shop", "flap"}].Status.Effects[0]
		g.Expect(effect.Count).To(Equal(count))
		g.Expect(effect.Time.Time).To(BeTemporally("==", start))
		g.Expect(reader.since(Scope{Namespace: "shop"})).To(BeTemporally("==", start))
	})
}

func TestOldEntriesAreHiddenAtOnceAndErasedByALaterAppend(t *testing.T) {
	play(t, func(t *testing.T, g Gomega, s *server) {
		const day = 24 * time.Hour
		r := s.open(t, Limits{Age: 2 * day, Bytes: 1 << 20})
		go r.Follow(t.Context())
		synctest.Wait()
		b := newBaseline("web", time.Now(), standingIn("east"))
		r.add(Batch{
			Parts: []Part{newPart("shop", "ancient", time.Now(), 1)}, Baselines: []*Baseline{b},
			Authors: []Author{{Edit: "digest", User: "alice", At: time.Now()}},
		})
		g.Expect(s.open(t, Limits{}).Author("digest")).To(Equal("alice"))
		requests := s.requests
		time.Sleep(2*day - time.Minute)
		told := func() int {
			synctest.Wait()
			r.mu.Lock()
			defer r.mu.Unlock()
			return len(r.told)
		}
		g.Expect(told()).To(Equal(1))
		time.Sleep(2 * time.Minute)
		g.Expect(told()).To(BeZero())
		g.Expect(s.requests).To(Equal(requests))
		g.Expect(r.since(Scope{Namespace: "shop"})).To(BeTemporally("==", time.Now().Add(-2*day)))

		time.Sleep(day)
		r.add(Batch{Parts: []Part{newPart("shop", "recent", time.Now(), 1)}})
		g.Expect(s.text(g)).To(And(ContainSubstring("recent"), Not(ContainSubstring("ancient")), Not(ContainSubstring("alice"))))
		g.Expect(s.open(t, Limits{}).standings).To(HaveKeyWithValue(b.Key, b))
		g.Expect(r.Author("digest")).To(BeEmpty())
		g.Expect(r.gaps("shop")).To(BeEmpty())
	})
}

func TestALossIsAGapUntilTheRingHasPassedIt(t *testing.T) {
	skipIfShort(t)
	truncate := func(c *corev1.ConfigMap) {
		c.BinaryData[dataKey] = c.BinaryData[dataKey][:len(c.BinaryData[dataKey])-3]
	}
	for name, c := range map[string]struct {
		harm func(*server)
		says string
	}{
		"the oldest is deleted":   {func(s *server) { s.remove(0) }, "is missing"},
		"one between is deleted":  {func(s *server) { s.remove(1) }, "is missing"},
		"the head is deleted":     {func(s *server) { s.remove(2) }, "is missing"},
		"the head is cut short":   {func(s *server) { s.edit(2, truncate) }, "is damaged"},
		"the oldest has no data":  {func(s *server) { s.edit(0, func(c *corev1.ConfigMap) { c.BinaryData = nil }) }, "is damaged"},
		"one has lost its number": {func(s *server) { s.edit(1, func(c *corev1.ConfigMap) { c.Annotations = nil }) }, "is missing"},
		"one has lost its label":  {func(s *server) { s.edit(1, func(c *corev1.ConfigMap) { c.Labels = nil }) }, "is missing"},
		"one lacks a standing": {func(s *server) {
			s.edit(1, func(c *corev1.ConfigMap) {
				c.BinaryData[dataKey] = append(c.BinaryData[dataKey], (&line{Baselines: []storedBaseline{{Standing: 7}}}).pack()...)
			})
		}, "is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(t *testing.T, g Gomega, s *server) {
				r, start := s.open(t, small), time.Now()
				b := newBaseline("web", start, standingIn("east"))
				r.add(Batch{Baselines: []*Baseline{b}})
				r.churn("busy", func() bool { return r.highest == 3 })
				c.harm(s)
				r.reload()
				gap := ContainElement(And(HaveField("Reason", prism.GapNotRecorded), HaveField("Message", ContainSubstring(c.says))))
				g.Expect(r.gaps("shop")).To(gap)

				r.add(Batch{Parts: []Part{newPart("shop", "after", time.Now(), 1)}})
				reader := s.open(t, Limits{})
				g.Expect(reader.gaps("shop")).To(gap)
				g.Expect(reader.told).To(And(Equal(r.told), HaveKey(entryKey{"shop", "after"})))
				g.Expect(reader.standings).To(HaveKeyWithValue(b.Key, b))

				harmed := time.Now()
				r.churn("busy", func() bool { return r.mark.Oldest > 5 })
				reader.reload()
				g.Expect(reader.gaps("shop")).To(BeEmpty())
				g.Expect(reader.since(Scope{Namespace: "shop"})).To(And(BeTemporally(">", start), BeTemporally("<=", harmed)))
			})
		})
	}
}

func TestALaterFormatIsNeverTouched(t *testing.T) {
	play(t, func(t *testing.T, g Gomega, s *server) {
		s.edit(0, func(c *corev1.ConfigMap) {
			c.Labels, c.Annotations = map[string]string{prism.HistoryLabel: "2"}, map[string]string{sequenceAnnotation: "1"}
		})
		later := s.stored[slotName(0)]
		r := s.open(t, small)
		r.churn("shop", func() bool { return r.mark.Oldest > 5 })
		g.Expect(s.stored[slotName(0)]).To(BeIdenticalTo(later))
		g.Expect(r.gaps("shop")).To(ConsistOf(HaveField("Message", ContainSubstring("a later Prism"))))
	})
}

func TestDeletingEverythingStartsAfresh(t *testing.T) {
	play(t, func(t *testing.T, g Gomega, s *server) {
		r := s.open(t, small)
		b := newBaseline("web", time.Now(), standingIn("east"))
		r.add(Batch{Baselines: []*Baseline{b}})
		r.churn("shop", func() bool { return r.highest == 3 })
		for index := range 3 {
			s.remove(index)
		}
		time.Sleep(time.Minute)
		r.add(Batch{Parts: []Part{newPart("shop", "first", time.Now(), 1)}})
		for _, reader := range []*replica{r, s.open(t, Limits{})} {
			g.Expect(reader.told).To(HaveLen(1))
			g.Expect(reader.gaps("shop")).To(BeEmpty())
			g.Expect(reader.since(Scope{Namespace: "shop"})).To(BeTemporally("==", time.Now()))
			g.Expect(reader.standings).To(HaveKeyWithValue(b.Key, b))
		}
	})
}

func TestAnOvertakenVersionIsIgnoredButARestoredOneIsNot(t *testing.T) {
	play(t, func(t *testing.T, g Gomega, s *server) {
		r := s.open(t, small)
		r.add(Batch{Parts: []Part{newPart("shop", "first", time.Now(), 1)}})
		backup, version := s.stored[slotName(0)], s.version
		r.add(Batch{Parts: []Part{newPart("shop", "second", time.Now(), 1)}})
		r.observe(backup, false)
		g.Expect(r.told).To(HaveLen(2))

		s.stored[backup.Name], s.version = backup, version
		r.add(Batch{Parts: []Part{newPart("shop", "third", time.Now(), 1)}})
		g.Expect(r.told).To(And(HaveLen(2), HaveKey(entryKey{"shop", "third"})))
	})
}

func TestALoweredLimitIsMetByTheNextAppend(t *testing.T) {
	skipIfShort(t)
	play(t, func(t *testing.T, g Gomega, s *server) {
		r := s.open(t, Limits{Bytes: 4 << 20})
		r.churn("shop", func() bool { return r.highest == 40 })
		r = s.open(t, small)
		r.add(Batch{Parts: []Part{newPart("shop", "last", time.Now(), 1)}})
		size := 0
		for _, segment := range r.segments() {
			size += segment.size()
		}
		g.Expect(size).To(BeNumerically("<=", small.Bytes))
		g.Expect(r.told).To(HaveKey(entryKey{"shop", "last"}))
		g.Expect(r.gaps("shop")).To(BeEmpty())
	})
}

func TestARingFullOfBaselinesNamesItsFlagAndRests(t *testing.T) {
	skipIfShort(t)
	play(t, func(t *testing.T, g Gomega, s *server) {
		r := s.open(t, Limits{Bytes: 128 << 10})
		var batch Batch
		for i := range 15000 {
			batch.Baselines = append(batch.Baselines, newBaseline(fmt.Sprint("app-", i), time.Now().Add(time.Duration(i)*time.Millisecond), standingIn()))
		}
		g.Expect(r.Append(t.Context(), batch)).To(MatchError(ContainSubstring("--history-max-mib")))
		requests := s.requests
		batch.Baselines = slices.DeleteFunc(batch.Baselines, func(b *Baseline) bool { return r.standings[b.Key] != nil })
		g.Expect(r.Append(t.Context(), batch)).To(MatchError(ContainSubstring("--history-max-mib")))
		g.Expect(s.requests).To(Equal(requests))
	})
}

func TestAnEntryNamesEveryUserWhoseEditIsCountedInIt(t *testing.T) {
	play(t, func(t *testing.T, g Gomega, s *server) {
		r, start := s.open(t, small), time.Now()
		add := func(user string, edited time.Time) {
			time.Sleep(time.Second)
			p := newPart("shop", "flap", time.Now(), 1)
			p.Causes[0].User, p.Causes[0].Time = user, micro(edited)
			r.add(Batch{Parts: []Part{p}})
		}
		add("", start)
		add("alice", start)
		add("alice", time.Now())
		add("bob", time.Now())
		g.Expect(r.told[entryKey{"shop", "flap"}].Status.Causes).To(HaveExactElements(HaveField("User", "alice"), HaveField("User", "bob")))
	})
}
