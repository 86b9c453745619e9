package cluster

import (
	"context"
	"net/http"
	"path"
	"sync"
	"testing"
	"time"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const (
	configMaps     = "/api/v1/configmaps"
	widgets        = "/apis/example.io/v1beta1/widgets"
	newWidgets     = "/apis/example.io/v1/widgets"
	crds           = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	policies       = "/apis/policy.karmada.io/v1alpha1/clusterpropagationpolicies"
	customizations = "/apis/config.karmada.io/v1alpha1/resourceinterpretercustomizations"
)

var (
	settings = model.Key{Kind: "ConfigMap", Name: "settings"}
	gear     = model.Key{Group: "example.io", Kind: "Widget", Name: "gear"}
)

func policy(name string) model.Key {
	return model.Key{Group: "policy.karmada.io", Kind: karmada.KindClusterPropagationPolicy, Name: name}
}

type fixture struct {
	*WithT
	*server
	source  *Source
	storeMu sync.Mutex
	store   *store.Store
	// lost has every object that was ever seen to leave the store.
	lost, seen map[model.Key]bool
}

func start(t *testing.T, prepare func(*server)) *fixture {
	t.Parallel()
	f := &fixture{WithT: NewWithT(t), server: &server{resources: map[string]*resource{}}, store: store.New(), lost: map[model.Key]bool{}, seen: map[model.Key]bool{}}
	f.SetDefaultEventuallyTimeout(time.Minute)
	f.changed = sync.NewCond(&f.mu)
	f.Expect(f.listen("127.0.0.1:0")).To(Succeed())
	var err error
	f.source, err = New(&rest.Config{Host: f.http.URL}, f.update)
	f.Expect(err).NotTo(HaveOccurred())
	f.source.unknownAfter = 2 * time.Second
	f.edit(func() {
		for _, input := range f.source.inputs {
			f.serve(path.Join("/apis", input.kind.Group, input.kind.Version, input.kind.Resource), input.kind.Kind)
		}
		f.serve(configMaps, "ConfigMap")
		f.serve("/api/v1/events", "Event")
		f.serve("/apis/coordination.k8s.io/v1/leases", "Lease")
		f.put("/apis/coordination.k8s.io/v1/leases", "noise", "", "")
		f.serve(crds, "CustomResourceDefinition")
		f.serve(widgets, "Widget")
		f.put(configMaps, "settings", "", "")
		f.put("/api/v1/events", "noise", "", "")
		f.put(crds, "widgets.example.io", "", "")
		f.put(widgets, "gear", "", "")
		prepare(f.server)
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { f.source.Run(ctx) })
	t.Cleanup(func() {
		cancel()
		running.Wait()
		f.stop()
	})
	return f
}

func synced(t *testing.T) *fixture {
	f := start(t, func(*server) {})
	f.Eventually(f.source.Fresh).Should(BeTrue())
	f.Eventually(f.versionOf(gear)).ShouldNot(BeEmpty())
	f.Eventually(f.versionOf(settings)).ShouldNot(BeEmpty())
	return f
}

func (f *fixture) update(change func(*store.Store)) {
	f.storeMu.Lock()
	defer f.storeMu.Unlock()
	change(f.store)
	for key := range f.seen {
		f.lost[key] = f.lost[key] || f.store.Reader().Get(key) == nil
	}
	for object := range f.store.All() {
		f.seen[object.Metadata().Key] = true
	}
}

func read[T any](f *fixture, get func(*store.Reader) T) func() T {
	return func() T {
		f.storeMu.Lock()
		defer f.storeMu.Unlock()
		return get(f.store.Reader())
	}
}

// versionOf gives an object's apiVersion, empty if it is not in the store.
func (f *fixture) versionOf(key model.Key) func() string {
	return read(f, func(r *store.Reader) string {
		if object := r.Get(key); object != nil {
			return object.Metadata().APIVersion
		}
		return ""
	})
}

func (f *fixture) known(key model.Key) func() bool {
	return read(f, func(r *store.Reader) bool { return r.Known(key.GroupKind()) })
}

func (f *fixture) everLost(key model.Key) bool {
	return read(f, func(*store.Reader) bool { return f.lost[key] })()
}

// rediscover returns once a discovery that began after the call has finished.
func (f *fixture) rediscover() {
	count := func() (n int) {
		f.edit(func() { n = f.discoveries })
		f.source.nudge()
		return n
	}
	f.Eventually(count).Should(BeNumerically(">", count()+2))
}

func TestFirstSyncWaitsForTheInterpreterButNotForABrokenKind(t *testing.T) {
	f := start(t, func(s *server) {
		s.resources[widgets].status = http.StatusForbidden
		s.resources[customizations].status = http.StatusServiceUnavailable
		s.put(customizations, "a", "", `,"spec":{"target":{"apiVersion":"v1","kind":"ConfigMap"},"customizations":{"dependencyInterpretation":{"luaScript":"x"}}}`)
	})
	f.Eventually(f.versionOf(settings)).Should(Equal("v1"))
	f.Consistently(f.source.Synced).Should(BeFalse())
	f.edit(func() { f.resources[customizations].status = 0 })
	f.Eventually(f.source.Synced).Should(BeTrue())
	f.Expect(f.source.Interpreter().HookEnabled(schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}, configv1alpha1.InterpreterOperationInterpretDependency)).To(BeTrue())
	f.Expect(f.known(settings)()).To(BeTrue())
	f.Expect(f.known(gear)()).To(BeFalse())
	for _, noise := range []model.Key{{Kind: "Event", Name: "noise"}, {Group: "coordination.k8s.io", Kind: "Lease", Name: "noise"}} {
		f.Expect(f.known(noise)()).To(BeFalse())
		f.Expect(f.versionOf(noise)()).To(BeEmpty())
	}

	f.edit(func() { f.resources[widgets].status = 0 })
	f.Eventually(f.known(gear)).Should(BeTrue())
}

func TestOnlyAWatchedDeletionRetiresAPolicy(t *testing.T) {
	f := synced(t)
	f.edit(func() {
		for _, name := range []string{"watched", "missed"} {
			f.put(policies, name, `,"labels":{"clusterpropagationpolicy.karmada.io/permanent-id":"`+name+`"}`, "")
		}
	})
	f.Eventually(f.versionOf(policy("missed"))).ShouldNot(BeEmpty())
	f.edit(func() {
		f.remove(policies, "watched")
		delete(f.resources[policies].objects, "missed")
		f.expire(policies)
	})
	f.Eventually(f.versionOf(policy("missed"))).Should(BeEmpty())
	for id, want := range map[string]bool{"watched": true, "missed": false} {
		f.Expect(read(f, func(r *store.Reader) bool { _, ok := r.Retired(id); return ok })()).To(Equal(want), id)
	}
}

func TestAnObjectThatDoesNotDecodeSpoilsOnlyItself(t *testing.T) {
	f := synced(t)
	f.edit(func() {
		f.put(policies, "spoilt", "", "")
		f.put(policies, "spoilt", "", `,"spec":{"priority":"high"}`)
		f.put(policies, "by-watch", "", "")
	})
	f.Eventually(f.versionOf(policy("by-watch"))).ShouldNot(BeEmpty())
	f.edit(func() {
		f.expire(policies)
		f.put(policies, "by-list", "", "")
	})
	f.Eventually(f.versionOf(policy("by-list"))).ShouldNot(BeEmpty())
	f.Expect(f.everLost(policy("spoilt"))).To(BeFalse())
}

func TestAKindMovesToAnotherVersionAndThenGoes(t *testing.T) {
	f := synced(t)
	var objects map[string]string
	f.edit(func() {
		objects = f.resources[widgets].objects
		delete(f.resources, widgets)
	})
	f.rediscover()
	f.edit(func() {
		f.serve(newWidgets, "Widget")
		f.resources[newWidgets].objects = objects
		f.put(crds, "widgets.example.io", "", `,"spec":{}`)
	})
	f.Eventually(f.versionOf(gear)).Should(Equal("example.io/v1"))
	f.Expect(f.everLost(gear)).To(BeFalse())

	f.edit(func() {
		delete(f.resources, newWidgets)
		f.remove(crds, "widgets.example.io")
	})
	f.Eventually(f.versionOf(gear)).Should(BeEmpty())
	f.Expect(read(f, (*store.Reader).Kinds)()).NotTo(ContainElement(HaveField("Kind", "Widget")))
}

func TestIncompleteDiscoveryRemovesNothing(t *testing.T) {
	f := synced(t)
	gadget := model.Key{Group: "example.io", Kind: "Gadget"}
	f.edit(func() { f.brokenGroup, f.resources[configMaps].hidden = "example.io", true })
	f.rediscover()
	f.Expect(f.known(gadget)()).To(BeFalse())
	f.Expect(f.everLost(gear) || f.everLost(settings)).To(BeFalse())
	f.edit(func() { f.brokenGroup = "" })
	f.rediscover()
	f.Expect(f.known(gadget)()).To(BeTrue())
}

func TestAKindThatStaysUnreadableBecomesUnknown(t *testing.T) {
	f := synced(t)
	f.edit(func() {
		f.resources[widgets].status = http.StatusServiceUnavailable
		f.expire(widgets)
	})
	f.Eventually(f.known(gear)).Should(BeFalse())
	f.edit(func() { f.resources[widgets].status = 0 })
	f.Eventually(f.known(gear)).Should(BeTrue())
	f.Expect(f.everLost(gear)).To(BeFalse())
}

func TestARestartOfTheServer(t *testing.T) {
	f := synced(t)
	f.stop()
	f.Eventually(f.source.Fresh).Should(BeFalse())
	f.Expect(f.source.Synced()).To(BeTrue())
	f.edit(func() { f.remove(configMaps, "settings") })
	f.Eventually(f.listen).WithArguments(f.http.Listener.Addr().String()).Should(Succeed())
	f.Eventually(f.source.Fresh).Should(BeTrue())
	f.Eventually(f.versionOf(settings)).Should(BeEmpty())
	f.Expect(f.everLost(gear)).To(BeFalse())
}
