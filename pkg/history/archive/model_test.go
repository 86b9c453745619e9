package archive

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// plainly merges parts that were made in order of time, and keeps everything.
func plainly(parts []Part) prism.PropagationChangeStatus {
	status := parts[0].PropagationChangeStatus
	effects := map[string]prism.Effect{}
	for _, p := range parts {
		for _, e := range p.Effects {
			if first, ok := effects[e.Object.Name]; ok {
				e.Time, e.Before, e.Count = first.Time, first.Before, max(first.Count, e.Count)
				e.Rewritten = slices.Compact(slices.Sorted(slices.Values(slices.Concat(first.Rewritten, e.Rewritten))))
			}
			effects[e.Object.Name] = e
		}
	}
	status.Effects = nil
	for _, name := range slices.Sorted(maps.Keys(effects)) {
		status.Effects = append(status.Effects, effects[name])
	}
	return status
}

func TestEveryReaderAgreesWithAPlainModel(t *testing.T) {
	skipIfShort(t)
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { playAgainstModel(t, rand.New(rand.NewPCG(seed, 1))) })
		})
	}
}

func playAgainstModel(t *testing.T, random *rand.Rand) {
	limits := Limits{Bytes: 1 << 20}
	s := newServer()
	s.fault = func() (bool, bool) { return random.IntN(20) == 0, random.IntN(20) == 0 }
	writers := []*replica{s.open(t, limits), s.open(t, limits)}
	follower := s.open(t, limits)
	go follower.Follow(t.Context())
	synctest.Wait()

	parts, standings := map[entryKey][]Part{}, map[model.Key]*Baseline{}
	var keys []entryKey
	started := time.Now()
	clusters := []string{"east", "west", "north"}
	for step := range 500 {
		time.Sleep(time.Second)
		key := entryKey{[]string{"busy", "busy", "busy", "loud", ""}[random.IntN(5)], fmt.Sprintf("entry-%04d", step)}
		effects := 1 + random.IntN(100)
		switch {
		case step%25 == 0:
			key.namespace, effects = "quiet", 3
		case random.IntN(4) == 0:
			key, effects = keys[len(keys)-1-random.IntN(min(len(keys), 5))], 1+random.IntN(5)
		}
		p := newPart(key.namespace, key.name, time.Now(), effects)
		for i := range p.Effects {
			e := &p.Effects[i]
			e.Count, e.After = random.Int32N(4), standingIn(clusters[:random.IntN(4)]...)
			if random.IntN(3) == 0 {
				e.Rewritten = []string{clusters[random.IntN(3)]}
			}
		}
		keys, parts[key] = append(keys, key), append(parts[key], p)
		b := newBaseline(fmt.Sprint("app-", random.IntN(200)), time.Now(), standingIn(clusters[random.IntN(3)]))
		if standings[b.Key] = b; random.IntN(3) == 0 {
			b.Standing = nil
			delete(standings, b.Key)
		}

		for again := true; again; {
			err := writers[random.IntN(10)/9].Append(t.Context(), Batch{Parts: []Part{p}, Baselines: []*Baseline{b}})
			if err != nil && !errors.Is(err, errFault) {
				t.Fatal(err)
			}
			again = err != nil || random.IntN(10) == 0
			synctest.Wait()
		}
		if random.IntN(150) == 0 {
			writers[random.IntN(2)] = s.open(t, limits)
		}
		size := 0
		for _, segment := range follower.segments() {
			size += segment.size()
		}
		if size > limits.Bytes {
			t.Fatalf("step %d: the history takes %d bytes", step, size)
		}
		if step%100 != 99 {
			continue
		}

		writers[0].reload()
		writers[1].reload()
		readers := map[string]*replica{"follower": follower, "new reader": s.open(t, Limits{}), "first writer": writers[0], "second writer": writers[1]}
		for name, r := range readers {
			wanted := 0
			for key, all := range parts {
				since, gaps := r.Coverage(Scope{Namespace: key.namespace})
				if len(gaps) > 0 || key.namespace == "quiet" && since.After(started.Add(time.Second)) {
					t.Fatalf("step %d: the %s covers %q since %v, with the gaps %v", step, name, key.namespace, since, gaps)
				}
				horizon := time.UnixMicro(r.horizons[key.namespace])
				kept := slices.DeleteFunc(slices.Clone(all), func(p Part) bool { return !p.Effects[0].LastTime.After(horizon) })
				if len(kept) == 0 {
					continue
				}
				// What lay between the first part and the last may be gone, so only a whole entry is known exactly.
				got := r.told[key]
				if got == nil && len(kept) < len(all) {
					continue
				}
				wanted++
				if got == nil || len(kept) == len(all) && !reflect.DeepEqual(got.Status, plainly(kept)) {
					t.Fatalf("step %d: the %s has for %v\n%s\nwant\n%s", step, name, key, marshal(got), marshal(plainly(kept)))
				}
			}
			if len(r.told) != wanted || !reflect.DeepEqual(r.told, follower.told) {
				t.Fatalf("step %d: the %s has %d entries, want %d that are the follower's", step, name, len(r.told), wanted)
			}
			if !reflect.DeepEqual(r.standings, standings) {
				t.Fatalf("step %d: the %s has %d baselines, which are not the %d that stand", step, name, len(r.standings), len(standings))
			}
		}
	}
	if follower.highest < 2*slotCount || follower.horizons["busy"] == 0 {
		t.Errorf("only %d segments were written, with the horizons %v", follower.highest, follower.horizons)
	}
}
