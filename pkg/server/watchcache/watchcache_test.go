package watchcache

import (
	"cmp"
	"context"
	"flag"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var beExpired = MatchError(apierrors.IsResourceExpired, "IsResourceExpired")

// entry carries its key, as a real object does.
type entry struct {
	key Key
	n   int
}

func tiny[T any](T) int { return 1 }

func content(s Snapshot[entry], filter Filter[entry]) map[Key]int {
	found := map[Key]int{}
	for item := range s.Items(filter, Key{}) {
		found[item.Key] = item.Value.n
	}
	return found
}

// drain returns the events that are due now, of fewer than batchSize changes.
func drain(w *Watcher[entry]) (events []Event[entry], err error) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	err = w.Run(ctx, func(e Event[entry]) bool {
		events = append(events, e)
		return true
	})
	return events, err
}

func TestEveryRememberedVersionListsAndResumesLikeAMap(t *testing.T) {
	keys := rapid.SampledFrom([]Key{{"a", "x"}, {"a", "y"}, {"b", "x"}, {"b", "y"}, {"c", "x"}})
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		history := rapid.IntRange(1, 20).Draw(t, "history")
		filter := Filter[entry]{Namespace: rapid.SampledFrom([]string{"", "b"}).Draw(t, "namespace"), Match: func(i *Item[entry]) bool { return i.Value.n%2 == 0 }}
		store, model := New(history, tiny[entry]), map[Key]int{}
		versions, selected := []uint64{store.Version()}, []map[Key]int{{}}
		for range rapid.IntRange(0, 40).Draw(t, "changes") {
			key, n := keys.Draw(t, "key"), rapid.IntRange(-1, 3).Draw(t, "value")
			if _, present := model[key]; n >= 0 {
				store.Put(key, entry{key, n})
				model[key] = n
			} else if store.Delete(key); present {
				delete(model, key)
			} else {
				g.Expect(store.Version()).To(Equal(versions[len(versions)-1]))
				continue
			}
			g.Expect(store.Version() > versions[len(versions)-1]).To(BeTrue())
			want := maps.Clone(model)
			maps.DeleteFunc(want, func(k Key, n int) bool { return n%2 != 0 || filter.Namespace != "" && k.Namespace != filter.Namespace })
			versions, selected = append(versions, store.Version()), append(selected, want)
		}

		for i, version := range versions {
			snapshot, listErr := store.SnapshotAt(version)
			watcher, watchErr := store.Watch(WatchOptions[entry]{Filter: filter, From: version})
			if len(versions)-1-i > history {
				g.Expect([]error{listErr, watchErr}).To(HaveEach(beExpired))
				continue
			}
			g.Expect([]error{listErr, watchErr}).To(HaveEach(Succeed()))
			replica := content(snapshot, filter)
			g.Expect(replica).To(Equal(selected[i]))
			events, err := drain(watcher)
			g.Expect(err).NotTo(HaveOccurred())
			for _, e := range events {
				last, present := replica[e.Value.key]
				g.Expect(present).To(Equal(e.Type != watch.Added))
				if replica[e.Value.key] = e.Value.n; e.Type == watch.Deleted {
					g.Expect(e.Value.n).To(Equal(last))
					delete(replica, e.Value.key)
				}
				g.Expect(replica).To(Equal(selected[slices.Index(versions, e.Version)]))
			}
			g.Expect(replica).To(Equal(selected[len(selected)-1]))
		}
	})
}

func TestAnotherProcessesVersionIsExpired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		ours, theirs := New(10, tiny[entry]), New(10, tiny[entry])
		for range 2 { // One between two of ours, and one after them all.
			time.Sleep(time.Second)
			theirs.Put(Key{}, entry{})
			g.Expect(ours.Watch(WatchOptions[entry]{From: theirs.Version()})).Error().To(beExpired)
			time.Sleep(time.Second)
			ours.Put(Key{}, entry{})
			g.Expect(ours.SnapshotAt(theirs.Version())).Error().To(beExpired)
		}
		time.Sleep(time.Second)
		g.Expect(New(10, tiny[entry]).Version() > ours.Version()).To(BeTrue(), "versions rise across a restart")
	})
}

func TestInitialEventsEndWithABookmarkOnlyIfAsked(t *testing.T) {
	g := NewWithT(t)
	store := New(1, tiny[entry])
	events := func(bookmarks bool) ([]Event[entry], error) {
		watcher, err := store.Watch(WatchOptions[entry]{Initial: true, Bookmarks: bookmarks})
		g.Expect(err).NotTo(HaveOccurred())
		return drain(watcher)
	}
	g.Expect(events(true)).To(Equal([]Event[entry]{{Type: watch.Bookmark, Version: store.Version(), EndsInitial: true}}))
	for i := range 3 { // More than the history holds.
		store.Put(Key{Name: strconv.Itoa(i)}, entry{})
	}
	added := HaveField("Type", watch.Added)
	g.Expect(events(false)).To(HaveExactElements(added, added, added))
	g.Expect(events(true)).To(HaveExactElements(added, added, added, HaveField("EndsInitial", true)))
}

func TestBookmarksCarryAQuietWatchPastOthersChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		store := New(10, tiny[entry])
		watcher, err := store.Watch(WatchOptions[entry]{Filter: Filter[entry]{Namespace: "quiet"}, From: store.Version(), Bookmarks: true})
		g.Expect(err).NotTo(HaveOccurred())
		store.Put(Key{"busy", "x"}, entry{})
		start := time.Now()
		var sent []time.Duration
		g.Expect(watcher.Run(t.Context(), func(e Event[entry]) bool {
			g.Expect(e).To(Equal(Event[entry]{Type: watch.Bookmark, Version: store.Version()}))
			store.Put(Key{"busy", "y"}, entry{})
			sent = append(sent, time.Since(start))
			return len(sent) < 2
		})).To(Succeed())
		g.Expect(sent).To(Equal([]time.Duration{0, bookmarkInterval}), "once it has caught up, and then at intervals")
	})
}

func TestAStalledWatcherCostsTwoHundredOthersNothing(t *testing.T) {
	const history, changes, valueSize = 200, 4000, 32 << 10
	type payload struct {
		n       int
		ballast []byte
	}
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		before := heap()
		store := New(history, tiny[payload])
		ctx, stop := context.WithCancel(t.Context())
		resume := make(chan struct{})
		inOrder, errs := make([]int, 201), make([]error, 201)
		var running sync.WaitGroup
		for i := range inOrder {
			watcher, err := store.Watch(WatchOptions[payload]{})
			g.Expect(err).NotTo(HaveOccurred())
			running.Go(func() {
				errs[i] = watcher.Run(ctx, func(e Event[payload]) bool {
					if i == 0 {
						<-resume
					}
					if e.Value.n != inOrder[i] {
						return false
					}
					inOrder[i]++
					return true
				})
			})
		}
		for n := range changes {
			store.Put(Key{Name: strconv.Itoa(n % 10)}, payload{n, make([]byte, valueSize)})
			if n%100 == 0 {
				synctest.Wait()
			}
		}
		synctest.Wait()
		grown := heap() - before
		close(resume)
		synctest.Wait()
		stop()
		running.Wait()

		g.Expect(inOrder[1:]).To(HaveEach(changes))
		g.Expect(errs[1:]).To(HaveEach(Succeed()))
		g.Expect(errs[0]).To(beExpired)
		g.Expect(grown).To(BeNumerically("<", 2*(history+batchSize)*valueSize))
	})
}

func TestMalformedTokensAreBadRequests(t *testing.T) {
	g := NewWithT(t)
	beBad := MatchError(apierrors.IsBadRequest, "IsBadRequest")
	for _, text := range []string{"!", "e30", "bnVsbA", "-1", "99999999999999999999"} {
		g.Expect(ParseCursor(text)).Error().To(beBad, text)
		g.Expect(ParseVersion(text)).Error().To(beBad, text)
	}
	cursor := Cursor{1<<63 + 1, Key{"a", "configmap:b"}}
	g.Expect(ParseCursor(cursor.String())).To(Equal(cursor))
}

func TestALongHistoryIsKeptOnlyForClientsAndNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := NewWithT(t), New(10*shortHistory, tiny[entry])
		change := func(times int) (first uint64) {
			for i := range times {
				s.Put(Key{Name: "a"}, entry{n: i})
				first = cmp.Or(first, s.Version())
			}
			return first
		}
		remembers := func(version uint64) bool {
			_, err := s.positionOf(version)
			return err == nil
		}
		g.Expect(remembers(change(shortHistory))).To(BeTrue(), "a short history")
		g.Expect(remembers(change(2*shortHistory))).To(BeFalse(), "with no client")

		listed := s.Snapshot().Version
		change(2 * shortHistory)
		g.Expect(remembers(listed)).To(BeTrue(), "after a list")

		watcher, err := s.Watch(WatchOptions[entry]{})
		g.Expect(err).NotTo(HaveOccurred())
		go func() { _ = watcher.Run(t.Context(), func(Event[entry]) bool { return true }) }()
		time.Sleep(2 * longHistory)
		g.Expect(remembers(change(2*shortHistory))).To(BeTrue(), "during a quiet watch")
		g.Expect(remembers(listed)).To(BeFalse(), "long after")
	})
}

func TestOldVersionsAreBoundedInBytes(t *testing.T) {
	const objects, size = 40, spareBytes / 10
	g, s := NewWithT(t), New(shortHistory, func(entry) int { return size })
	changeAll := func() (before uint64) {
		before = s.Version()
		for i := range objects {
			s.Put(Key{Name: strconv.Itoa(i)}, entry{})
		}
		return before
	}
	changeAll()
	first := changeAll()
	g.Expect(s.SnapshotAt(first)).Error().NotTo(HaveOccurred(), "one change of every object")
	changeAll()
	g.Expect(s.SnapshotAt(first)).Error().To(beExpired)
	g.Expect(s.log).To(HaveLen(objects + 10))

	whole := s.Version()
	for i := range objects {
		s.Delete(Key{Name: strconv.Itoa(i)})
	}
	g.Expect(s.SnapshotAt(whole)).Error().NotTo(HaveOccurred(), "the deletion of every object")
}
