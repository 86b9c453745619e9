package engine_test

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	apiruntime "k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// BenchmarkViews measures a restart on a converged control plane, then single events.
func BenchmarkViews(b *testing.B) {
	for _, l := range loads {
		b.Run(l.String(), func(b *testing.B) {
			empty := heapSize()
			objects := l.converged(b)
			var v *memo.Views
			b.Run("restart", func(b *testing.B) {
				for b.Loop() {
					v = restart(b, objects)
				}
				b.ReportMetric(float64(heapSize()-empty)/(1<<20), "heap-MiB")
			})
			for _, e := range events {
				b.Run(e.name, func(b *testing.B) {
					if v == nil {
						v = restart(b, objects)
					}
					play := e.player(b, v)
					evaluations := 0
					for b.Loop() {
						evaluations += play()
					}
					b.ReportMetric(float64(evaluations)/float64(b.N), "evaluations/op")
				})
			}
		})
	}
}

// BenchmarkPreview previews an edit of one workload.
func BenchmarkPreview(b *testing.B) {
	for _, l := range []load{{"v1.17", 300, 2, 0}, {"v1.17", 30_000, 2, 0}} {
		b.Run(l.String(), func(b *testing.B) {
			v := restart(b, l.converged(b))
			key := workloadKey(7)
			edited := fmt.Sprintf(`{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"namespace":%q,"name":%q},"spec":{"replicas":3}}`,
				key.Namespace, key.Name)
			spec := prism.PropagationPreviewSpec{Apply: []apiruntime.RawExtension{{Raw: []byte(edited)}}}
			for b.Loop() {
				status, err := preview.Run(b.Context(), v, spec, preview.Options{})
				if err != nil || status.Summary.Affected != 1 {
					b.Fatal(status.Summary, err)
				}
			}
		})
	}
}

func TestAnEventEvaluatesOnlyWhatItAffects(t *testing.T) {
	for _, l := range []load{{"v1.17", 200, 2, 0}, {"wide", 20, 20, 10}} {
		v := restart(t, l.converged(t))
		for _, e := range events {
			play := e.player(t, v)
			for range 2 {
				if got := play(); got < e.least || got > e.most {
					t.Errorf("%s: %s caused %d evaluations, want %d to %d", l, e.name, got, e.least, e.most)
				}
			}
		}
	}
}

func restart(tb testing.TB, objects []model.Object) *memo.Views {
	s := newStore()
	for _, object := range objects {
		s.Put(object)
	}
	v := newViews(s)
	for _, result := range v.Results() {
		if len(result.Writes) > 0 {
			tb.Fatalf("%s is not converged: %s", result.Key, result.Writes[0].Message)
		}
	}
	return v
}

func heapSize() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// event replaces some text in one object. It may evaluate the workload and its ConfigMap.
type event struct {
	name        string
	target      func(r *store.Reader, workload model.Key) model.Object
	from, to    string
	least, most int
}

var events = []event{
	{"template-edit", template, `web:1`, `web:2`, 1, 2},
	{"policy-edit", policy, `"Abort"`, `"Overwrite"`, 1, 2},
	{"template-status", template, `"readyReplicas":0`, `"readyReplicas":2`, 0, 0},
	{"work-status", work, `"spec":`, `"status":{"manifestStatuses":[{"health":"Healthy","status":{"readyReplicas":2}}]},"spec":`, 0, 0},
}

func template(r *store.Reader, workload model.Key) model.Object { return r.Template(workload) }
func work(r *store.Reader, workload model.Key) model.Object     { return r.WorksOf(workload)[0] }

func policy(r *store.Reader, workload model.Key) model.Object {
	return r.Policy(model.KeyOf("policy.karmada.io/v1alpha1", karmada.KindPropagationPolicy, workload.Namespace, workload.Name))
}

// player returns a function that decodes and delivers the event, or in turn its
// reverse, and counts the evaluations that follow.
func (e event) player(tb testing.TB, v *memo.Views) func() int {
	var object model.Object
	v.Read(func(r *store.Reader) { object = e.target(r, workloadKey(7)) })
	original, err := model.Encode(object)
	if err != nil || !bytes.Contains(original, []byte(e.from)) {
		tb.Fatalf("no %s in %s: %v", e.from, original, err)
	}
	versions := [2][]byte{original, bytes.Replace(original, []byte(e.from), []byte(e.to), 1)}
	tb.Cleanup(func() {
		v.Update(func(s *store.Store) { s.Put(object) })
		v.Flush()
	})
	turn, evaluations := 0, 0
	v.OnEvaluate = func(time.Duration) { evaluations++ }
	return func() int {
		turn, evaluations = turn+1, 0
		next := decode(tb, versions[turn%2])
		next.Metadata().ResourceVersion = fmt.Sprint(model.Version(object.Metadata().ResourceVersion) + uint64(turn))
		v.Update(func(s *store.Store) { s.Put(next) })
		v.Flush()
		return evaluations
	}
}

func TestAClusterReportEvaluatesNothingThatIsPlaced(t *testing.T) {
	const report = `"managedFields":[{"manager":"karmada-agent","subresource":"status","time":"2026-01-01T00:00:%02dZ"}]},
		"status":{"resourceSummary":{"allocatable":{"cpu":"64","pods":"500"},"allocated":{"cpu":"%[1]d"}},`
	v := restart(t, load{"v1.17", 20, 2, 0}.converged(t))
	var evaluations []int
	v.OnEvaluate = func(time.Duration) { evaluations[len(evaluations)-1]++ }
	for turn := range 3 {
		evaluations = append(evaluations, 0)
		cluster := bytes.Replace(fmt.Appendf(nil, clusterJSON, 0, 0), []byte("},\n\t\t\"status\":{"), fmt.Appendf(nil, ","+report, turn), 1)
		v.Update(func(s *store.Store) { s.Put(decode(t, cluster)) })
		v.Flush()
	}
	// The first says how large the cluster is, which decides whether a workload fits.
	if want := []int{20, 0, 0}; !slices.Equal(evaluations, want) {
		t.Errorf("the reports caused %v evaluations, want %v", evaluations, want)
	}
}
