package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// server keeps ConfigMaps with the preconditions of an apply, which client-go's fake ignores.
type server struct {
	corev1client.ConfigMapInterface

	mu       sync.Mutex
	version  int
	stored   map[string]*corev1.ConfigMap
	watchers []*watch.RaceFreeFakeWatcher
	requests int
	// fault may fail an apply, before or after it takes effect.
	fault func() (before, after bool)
}

var errFault = errors.New("the connection was lost")

func newServer() *server { return &server{version: 100, stored: map[string]*corev1.ConfigMap{}} }

func (s *server) ConfigMaps(string) corev1client.ConfigMapInterface { return s }

func (s *server) List(context.Context, metav1.ListOptions) (*corev1.ConfigMapList, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	list := &corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(s.version)}}
	for _, name := range slices.Sorted(maps.Keys(s.stored)) {
		if s.stored[name].Labels[prism.HistoryLabel] != "" {
			list.Items = append(list.Items, *s.stored[name])
		}
	}
	return list, nil
}

func (s *server) Watch(context.Context, metav1.ListOptions) (watch.Interface, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers = append(s.watchers, watch.NewRaceFreeFake())
	return s.watchers[len(s.watchers)-1], nil
}

func (s *server) Apply(_ context.Context, wanted *corev1apply.ConfigMapApplyConfiguration, _ metav1.ApplyOptions) (*corev1.ConfigMap, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	var before, after bool
	if s.fault != nil {
		before, after = s.fault()
	}
	if before {
		return nil, errFault
	}
	next := &corev1.ConfigMap{}
	if err := json.Unmarshal(marshal(wanted), next); err != nil {
		return nil, err
	}
	old := s.stored[next.Name]
	if old == nil && next.UID != "" || old != nil && next.ResourceVersion != "" && next.ResourceVersion != old.ResourceVersion {
		return nil, apierrors.NewConflict(corev1.Resource("configmaps"), next.Name, errors.New("it has changed"))
	}
	if old == nil {
		next.UID = types.UID(fmt.Sprint("uid-", s.version))
	}
	s.store(next)
	if after {
		return nil, errFault
	}
	return next, nil
}

func (s *server) store(next *corev1.ConfigMap) {
	s.version++
	next.ResourceVersion = strconv.Itoa(s.version)
	s.stored[next.Name] = next
	for _, w := range s.watchers {
		w.Modify(next)
	}
}

func (s *server) edit(index int, change func(*corev1.ConfigMap)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: slotName(index)}}
	if old := s.stored[next.Name]; old != nil {
		next = old.DeepCopy()
	}
	change(next)
	s.store(next)
}

func (s *server) remove(index int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.stored[slotName(index)].DeepCopy()
	s.version++
	last.ResourceVersion = strconv.Itoa(s.version)
	delete(s.stored, last.Name)
	for _, w := range s.watchers {
		w.Delete(last)
	}
}

// replica is an archive, and what its receiver has been told.
type replica struct {
	*Archive
	t         *testing.T
	told      map[entryKey]*prism.PropagationChange
	standings map[model.Key]*Baseline
}

func (s *server) open(t *testing.T, limits Limits) *replica {
	t.Helper()
	r := &replica{t: t, told: map[entryKey]*prism.PropagationChange{}, standings: map[model.Key]*Baseline{}}
	r.Archive = New(s, "karmada-system", limits, Receiver{
		Entry: func(namespace, name string, entry *prism.PropagationChange) {
			key := entryKey{namespace, name}
			if reflect.DeepEqual(r.told[key], entry) {
				t.Errorf("told of %v, which has not changed", key)
			}
			if r.told[key] = entry; entry == nil {
				delete(r.told, key)
			}
		},
		Baseline: func(b *Baseline) {
			if r.standings[b.Key] = b; b.Standing == nil {
				delete(r.standings, b.Key)
			}
		},
	})
	r.reload()
	return r
}

func (r *replica) reload() {
	r.t.Helper()
	if err := r.Load(r.t.Context()); err != nil {
		r.t.Fatal(err)
	}
}

func (r *replica) add(batch Batch) {
	r.t.Helper()
	if err := r.Append(r.t.Context(), batch); err != nil {
		r.t.Fatal(err)
	}
}

// churn adds entries a second apart, each a fifth of a segment, until a condition holds.
func (r *replica) churn(namespace string, until func() bool) {
	r.t.Helper()
	for range 2000 {
		if until() {
			return
		}
		time.Sleep(time.Second)
		r.add(Batch{Parts: []Part{newPart(namespace, time.Now().Format("060102-150405"), time.Now(), 25)}})
	}
	r.t.Fatal("the condition never held")
}

func (r *replica) gaps(namespace string) []prism.Gap {
	_, gaps := r.Coverage(Scope{Namespace: namespace})
	return gaps
}

func standingIn(clusters ...string) *prism.Standing {
	standing := &prism.Standing{State: "Propagated", Policy: &prism.PolicyReference{Kind: "ClusterPropagationPolicy", Name: "all"}}
	for _, name := range clusters {
		standing.Clusters = append(standing.Clusters, prism.ClusterStanding{Name: name, Replicas: new(int32(2))})
	}
	return standing
}

func micro(at time.Time) metav1.MicroTime {
	return metav1.NewMicroTime(time.UnixMicro(at.UnixMicro()))
}

func newPart(namespace, name string, at time.Time, effects int) Part {
	p := Part{Namespace: namespace, Name: name}
	p.Causes = []prism.Cause{{
		Object:    prism.ObjectReference{APIVersion: "policy.karmada.io/v1alpha1", Kind: "ClusterPropagationPolicy", Name: "all"},
		Operation: prism.OperationUpdated, Time: micro(at), Paths: []string{"/spec/placement"}, Manager: "kubectl-edit",
	}}
	for i := range effects {
		p.Effects = append(p.Effects, prism.Effect{
			Object: prism.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: namespace, Name: fmt.Sprintf("app-%04d", i)},
			Time:   micro(at), LastTime: micro(at), Before: standingIn("east"), After: standingIn("west"),
		})
	}
	return p
}

func newBaseline(name string, at time.Time, standing *prism.Standing) *Baseline {
	return &Baseline{
		Key:        model.Key{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: name},
		APIVersion: "apps/v1", At: time.UnixMicro(at.UnixMicro()), Standing: standing, Revision: uint64(at.UnixNano()) * 0x9e3779b97f4a7c15,
	}
}
