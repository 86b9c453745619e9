package rest

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

// fakeBackend records what it is asked to sync.
type fakeBackend struct {
	Backend
	starting bool
	synced   []string
}

func (b *fakeBackend) Ready() bool                   { return !b.starting }
func (b *fakeBackend) Gaps(engine.Scope) []prism.Gap { return nil }
func (b *fakeBackend) Flush()                        { b.synced = append(b.synced, "all") }
func (b *fakeBackend) Sync(namespace string)         { b.SyncName(namespace, "*") }
func (b *fakeBackend) SyncName(namespace, name string) {
	b.synced = append(b.synced, namespace+"/"+name)
}

const history = 10

var (
	inShop = request.WithNamespace(context.Background(), "shop")
	inAll  = context.Background()
)

func put(r *Group, name string, status prism.EffectiveBindingStatus, matched ...model.Key) *engine.Result {
	key := model.Key{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: name}
	var relations show.Relations
	for _, policy := range matched {
		relations.Own = append(relations.Own, show.Relation{Policy: policy, Selected: true})
	}
	result := &engine.Result{Key: key, Relations: relations, View: &prism.EffectiveBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.ViewName()},
		Spec:       prism.EffectiveBindingSpec{Resource: prism.ObjectReference{Kind: key.Kind, Name: name}},
		Status:     status,
	}}
	r.SetResult(key, result)
	return result
}

func names(list runtime.Object, err error) (found []string, _ error) {
	if err == nil {
		for _, item := range list.(*prism.EffectiveBindingList).Items {
			found = append(found, item.Spec.Resource.Name)
		}
	}
	return found, err
}

func TestEveryRequestIsRefusedBeforeTheFirstSync(t *testing.T) {
	g := NewWithT(t)
	r := New(&fakeBackend{starting: true}, history)
	beUnavailable := MatchError(apierrors.IsServiceUnavailable, "IsServiceUnavailable")
	g.Expect(r.bindings.Get(inShop, "x", &metav1.GetOptions{})).Error().To(beUnavailable)
	g.Expect(r.bindings.List(inShop, &internalversion.ListOptions{})).Error().To(beUnavailable)
	g.Expect(r.bindings.Watch(inShop, &internalversion.ListOptions{})).Error().To(beUnavailable)
	g.Expect((&manifests{r.bindings}).Get(inShop, "x", &prism.ManifestsOptions{})).Error().To(beUnavailable)
	g.Expect(previewsOf(r).Create(inAll, &prism.PropagationPreview{}, nil, nil)).Error().To(beUnavailable)
}

func TestAReadSyncsJustWhatItCanSee(t *testing.T) {
	g := NewWithT(t)
	backend := &fakeBackend{}
	r := New(backend, history)
	all, one := &internalversion.ListOptions{}, &internalversion.ListOptions{FieldSelector: fields.OneTermEqualSelector(nameField, "x")}
	g.Expect(r.bindings.List(inShop, one)).NotTo(BeNil())
	g.Expect(r.bindings.List(inShop, all)).NotTo(BeNil())
	g.Expect(r.bindings.List(inAll, one)).NotTo(BeNil())
	g.Expect(r.clusterBindings.List(inAll, all)).NotTo(BeNil())
	g.Expect(r.matches.List(inShop, one)).NotTo(BeNil())
	g.Expect(r.clusterMatches.List(inAll, one)).NotTo(BeNil())
	g.Expect(backend.synced).To(Equal([]string{"shop/x", "shop/*", "all", "/*", "shop/*", "all"}))
}

func TestListVersions(t *testing.T) {
	g := NewWithT(t)
	r := New(&fakeBackend{}, history)
	first := put(r, "a", prism.EffectiveBindingStatus{})
	version := r.bindings.store.Version()
	r.SetResult(first.Key, first)
	g.Expect(r.bindings.store.Version()).To(Equal(version), "an unchanged view keeps its version")
	put(r, "b", prism.EffectiveBindingStatus{})

	list := func(version uint64, match metav1.ResourceVersionMatch) ([]string, error) {
		return names(r.bindings.List(inShop, &internalversion.ListOptions{ResourceVersion: watchcache.FormatVersion(version), ResourceVersionMatch: match}))
	}
	g.Expect(list(version, metav1.ResourceVersionMatchExact)).To(Equal([]string{"a"}))
	g.Expect(list(version, metav1.ResourceVersionMatchNotOlderThan)).To(Equal([]string{"a", "b"}))
	g.Expect(list(1, metav1.ResourceVersionMatchExact)).Error().To(MatchError(apierrors.IsResourceExpired, "IsResourceExpired"))
	g.Expect(list(2*version, "")).Error().To(MatchError(storage.IsTooLargeResourceVersion, "IsTooLargeResourceVersion"))
	g.Expect(first.View.ResourceVersion).To(BeEmpty(), "the shared view is never written to")
}

func TestFieldSelectors(t *testing.T) {
	r := New(&fakeBackend{}, history)
	put(r, "a", prism.EffectiveBindingStatus{State: prism.StatePropagated, Clusters: []prism.TargetCluster{{Name: "m1"}, {Name: "m2"}}},
		model.Key{Kind: karmada.KindPropagationPolicy, Name: "web"}, model.Key{Kind: karmada.KindOverridePolicy, Name: "images"})
	put(r, "b", prism.EffectiveBindingStatus{State: prism.StatePending, Clusters: []prism.TargetCluster{{Name: "m2"}}},
		model.Key{Kind: karmada.KindClusterPropagationPolicy, Name: "web"})
	for selector, want := range map[string][]string{
		"status.state=Pending":                       {"b"},
		"status.state!=Pending":                      {"a"},
		"cluster=m2":                                 {"a", "b"},
		"cluster=m1,cluster==m2":                     {"a"},
		"cluster=m2,cluster!=m1":                     {"b"},
		"matchedPolicy=propagationpolicy:web":        {"a"},
		"matchedPolicy=overridepolicy:images":        {"a"},
		"matchedPolicy=clusterpropagationpolicy:web": {"b"},
		"metadata.name=deployment.apps:b":            {"b"},
		"metadata.namespace!=shop":                   nil,
	} {
		options := &internalversion.ListOptions{FieldSelector: fields.ParseSelectorOrDie(selector)}
		NewWithT(t).Expect(names(r.bindings.List(inAll, options))).To(Equal(want), selector)
	}
}

func TestNotFoundNamesTheRightObject(t *testing.T) {
	g := NewWithT(t)
	r := New(&fakeBackend{}, history)
	put(r, "nginx", prism.EffectiveBindingStatus{})
	for _, name := range []string{"nginx", "nginx-deployment", "deployment:nginx", "Deployment.apps:nginx"} {
		g.Expect(r.bindings.Get(inShop, name, &metav1.GetOptions{})).Error().To(And(
			MatchError(apierrors.IsNotFound, "IsNotFound"), MatchError(HaveSuffix(`did you mean "deployment.apps:nginx"?`))))
	}
	g.Expect(r.bindings.Get(request.WithNamespace(inAll, "other"), "nginx", &metav1.GetOptions{})).Error().To(MatchError(ContainSubstring("names look like")))
}

func TestBindingRows(t *testing.T) {
	g := NewWithT(t)
	override := []prism.AppliedOverride{{Policy: prism.PolicyReference{Name: "images"}}}
	view := &prism.ClusterEffectiveBinding{ObjectMeta: metav1.ObjectMeta{Name: "x", ResourceVersion: "7"}, Status: prism.EffectiveBindingStatus{
		State: prism.StatePending, Policy: &prism.Holder{Name: "all", By: prism.HeldByWildcard}, Predicted: true,
		Clusters: []prism.TargetCluster{{Name: "a", Replicas: ptr.To[int32](2), Overrides: override}, {Name: "b", Overrides: override}, {Name: "c"}, {Name: "d"}},
		Findings: []prism.Finding{{Reason: "Worst", Message: "two\nlines\x1b[2J"}, {Reason: "Other"}},
		Actions:  []prism.Action{{Type: "CreateWork"}, {Type: "CreateWork"}},
	}}
	table, err := New(&fakeBackend{}, history).clusterBindings.ConvertToTable(inAll, view, &metav1.TableOptions{NoHeaders: true})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(table.ResourceVersion).To(Equal("7"))
	g.Expect(table.ColumnDefinitions).To(BeEmpty())
	g.Expect(table.Rows[0].Cells).To(HaveLen(len(bindingColumns)))
	g.Expect(table.Rows[0].Cells).To(Equal([]any{
		"x", "Pending", none, "cpp/all (wildcard)", "~a:2,b,c +1", "images", "Worst +1", "<unknown>",
		none, none, "CreateWork", "two lines [2J",
	}))
	g.Expect(policyCell(&prism.EffectiveBindingStatus{RequiredBy: []prism.ObjectReference{{Kind: "Deployment", Name: "web"}, {}}})).To(Equal("follows deployment/web +1"))
}

func BenchmarkListTenThousandAsATable(b *testing.B) {
	r := New(&fakeBackend{}, history)
	for i := range 10000 {
		put(r, fmt.Sprint("web-", i), prism.EffectiveBindingStatus{
			State: prism.StatePropagated, Policy: &prism.Holder{Name: "web"},
			Clusters: []prism.TargetCluster{{Name: "m1", Replicas: ptr.To[int32](2)}, {Name: "m2", Replicas: ptr.To[int32](2)}},
		})
	}
	b.ReportAllocs()
	for b.Loop() {
		list, err := r.bindings.List(inShop, &internalversion.ListOptions{})
		if err == nil {
			_, err = r.bindings.ConvertToTable(inShop, list, nil)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func TestASlowWatchEndsWithAnErrorAfterAnUnbrokenRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		r := New(&fakeBackend{}, history)
		watcher, err := r.bindings.Watch(inShop, &internalversion.ListOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		defer watcher.Stop()
		for i := range 100 {
			put(r, fmt.Sprint(i), prism.EffectiveBindingStatus{})
			synctest.Wait()
		}
		var received []runtime.Object
		for event := range watcher.ResultChan() {
			received = append(received, event.Object)
		}
		last := len(received) - 1
		g.Expect(received[last]).To(HaveField("Reason", metav1.StatusReasonExpired))
		for i, object := range received[:last] {
			g.Expect(object).To(HaveField("Spec.Resource.Name", fmt.Sprint(i)))
		}
	})
}

//nolint:misspell // The interface's name.
func previewsOf(r *Group) rest.Creater { return r.simulations["propagationpreviews"].(rest.Creater) }
