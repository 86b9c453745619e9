package interpreter

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

var deployments = schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}

func template(apiVersion, kind, name, body string) *model.Template {
	object, err := model.Decode(fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"namespace":"shop","name":%q},%s}`, apiVersion, kind, name, body))
	if err != nil {
		panic(err)
	}
	return object.(*model.Template)
}

func deployment(name string, replicas int) *model.Template {
	return template("apps/v1", "Deployment", name, fmt.Sprintf(`"spec":{"replicas":%d,"template":{"spec":{"serviceAccountName":"robot"}}}`, replicas))
}

func scripted(apiVersion, kind, replicas string) []*configv1alpha1.ResourceInterpreterCustomization {
	c := &configv1alpha1.ResourceInterpreterCustomization{}
	c.Spec.Target = configv1alpha1.CustomizationTarget{APIVersion: apiVersion, Kind: kind}
	c.Spec.Customizations.ReplicaResource = &configv1alpha1.ReplicaResourceRequirement{LuaScript: "function GetReplicas(o) " + replicas + " end"}
	c.Spec.Customizations.ReplicaRevision = &configv1alpha1.ReplicaRevision{LuaScript: "function ReviseReplica(o, n) o.spec.size = n return o end"}
	return []*configv1alpha1.ResourceInterpreterCustomization{c}
}

// fixture is a Async with a webhook that says every Deployment has 42 replicas.
type fixture struct {
	*WithT
	*Async
	calls  atomic.Int32
	broken atomic.Bool
	// hold stalls the webhook while it is locked.
	hold    sync.RWMutex
	storeMu sync.Mutex
	store   *store.Store
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{WithT: NewWithT(t), store: store.New()}
	f.SetDefaultEventuallyTimeout(time.Minute)
	server := httptest.NewTLSServer(http.HandlerFunc(f.serve))
	t.Cleanup(server.Close)
	f.Async = NewAsync(func(change func(*store.Store)) {
		f.storeMu.Lock()
		defer f.storeMu.Unlock()
		change(f.store)
	}, func(string, string) (*corev1.Service, error) { panic("the webhook has a URL") })
	t.Cleanup(f.Stop)
	f.store.SetKind(model.Kind{GroupKind: deployments.GroupKind(), Version: "v1"})
	f.Expect(f.SetWebhooks([]*configv1alpha1.ResourceInterpreterWebhookConfiguration{{Webhooks: []configv1alpha1.ResourceInterpreterWebhook{{
		Name: "test", InterpreterContextVersions: []string{"v1alpha1"},
		ClientConfig: admissionv1.WebhookClientConfig{URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
		Rules: []configv1alpha1.RuleWithOperations{{
			Operations: []operation{opReplicas},
			Rule:       configv1alpha1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Kinds: []string{"Deployment"}},
		}},
	}}}})).To(Succeed())
	return f
}

func (f *fixture) serve(w http.ResponseWriter, r *http.Request) {
	f.calls.Add(1)
	f.hold.RLock()
	defer f.hold.RUnlock()
	var review configv1alpha1.ResourceInterpreterContext
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || f.broken.Load() {
		http.Error(w, "broken", http.StatusInternalServerError)
		return
	}
	review.Response = &configv1alpha1.ResourceInterpreterResponse{UID: review.Request.UID, Successful: true, Replicas: ptr.To[int32](42)}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}

func (f *fixture) topics() []store.Topic {
	f.storeMu.Lock()
	defer f.storeMu.Unlock()
	return f.store.TakeChanges().Topics
}

func (f *fixture) replicas(t *model.Template) func() (int32, error) {
	return func() (int32, error) {
		n, _, err := f.Replicas(t)
		return n, err
	}
}

func TestBuiltInAnswers(t *testing.T) {
	g, i := NewWithT(t), Offline(nil)
	g.Expect(i.Dependencies(deployment("web", 3))).To(ConsistOf(HaveField("Name", "robot")))
	g.Expect(i.ReviseReplica(deployment("web", 3), 1)).To(HaveKeyWithValue("spec", HaveKeyWithValue("replicas", int64(1))))
	n, _, err := i.Replicas(template("apps.kruise.io/v1alpha1", "CloneSet", "web", `"spec":{"replicas":7,"template":{"spec":{"containers":[{"name":"c"}]}}}`))
	g.Expect(n, err).To(BeEquivalentTo(7))
	g.Expect(i.HookEnabled(schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}, opReplicas)).To(BeFalse())
}

func TestScriptsComeBeforeWebhooksAndWebhooksBeforeNativeCode(t *testing.T) {
	f, web := newFixture(t), deployment("web", 3)
	f.Eventually(f.replicas(web)).Should(BeEquivalentTo(42))
	before := f.Revision(deployments)

	f.topics()
	f.SetCustomizations(scripted("example.io/v1", "Widget", "return 1, nil"))
	f.Expect(f.Revision(deployments)).To(Equal(before))
	f.Expect(f.topics()).NotTo(ContainElement(store.InterpreterTopic(deployments.GroupKind())))

	f.SetCustomizations(scripted("apps/v1", "Deployment", "return 9, nil"))
	f.Expect(f.Revision(deployments)).NotTo(Equal(before))
	f.Expect(f.topics()).To(ContainElement(store.InterpreterTopic(deployments.GroupKind())))
	f.Eventually(f.replicas(web)).Should(BeEquivalentTo(9))

	f.SetCustomizations(nil)
	f.Expect(f.SetWebhooks(nil)).To(Succeed())
	f.Expect(f.replicas(web)()).To(BeEquivalentTo(3))
}

func TestASlowWebhookAnswersLaterAndOnce(t *testing.T) {
	f, web, claimed := newFixture(t), deployment("web", 3), deployment("web", 4)
	f.hold.Lock()
	for range 3 {
		f.Expect(f.replicas(web)()).Error().To(MatchError(ErrPending))
		f.Expect(f.replicas(claimed)()).Error().To(MatchError(ErrPending))
	}
	f.hold.Unlock()
	f.Eventually(f.topics).Should(ContainElement(store.InterpretationTopic(web.Key)))
	f.Eventually(f.replicas(web)).Should(BeEquivalentTo(42))
	f.Eventually(f.replicas(claimed)).Should(BeEquivalentTo(42))
	f.Expect(f.calls.Load()).To(BeEquivalentTo(2))

	f.Forget(web.Key)
	f.Eventually(f.replicas(web)).Should(BeEquivalentTo(42))
	f.Expect(f.calls.Load()).To(BeEquivalentTo(3))
}

func TestAFailedCallIsRetried(t *testing.T) {
	f, web := newFixture(t), deployment("web", 3)
	f.broken.Store(true)
	f.Eventually(func() error { _, err := f.replicas(web)(); return err }).Should(MatchError(ContainSubstring("an interpreter webhook failed in InterpretReplica")))
	f.broken.Store(false)
	f.Eventually(f.replicas(web)).Should(BeEquivalentTo(42))
}

func TestAPreviewWaitsAndLeavesNoTrace(t *testing.T) {
	f, web := newFixture(t), deployment("web", 3)
	ctx, cancel := context.WithCancel(t.Context())
	preview := f.ForPreview(ctx)
	for range 2 {
		n, _, err := preview.Replicas(web)
		f.Expect(n, err).To(BeEquivalentTo(42))
	}
	f.Expect(f.calls.Load()).To(BeEquivalentTo(1))
	f.Expect(f.records.Len()).To(BeZero())
	cancel()
	f.Expect(preview.Replicas(deployment("api", 1))).Error().To(MatchError(context.Canceled))
}

func TestCallersGetTheirOwnRevision(t *testing.T) {
	f, web := newFixture(t), deployment("web", 3)
	f.SetCustomizations(scripted("apps/v1", "Deployment", "return 1, nil"))
	revise := func() (map[string]any, error) { return f.ReviseReplica(web, 5) }
	sized := HaveKeyWithValue("spec", HaveKeyWithValue("size", int64(5)))
	f.Eventually(revise).Should(sized)
	first, _ := revise()
	clear(first["spec"].(map[string]any))
	f.Expect(revise()).To(sized)
}

func TestErrors(t *testing.T) {
	g := NewWithT(t)
	for kind, leaks := range map[string]bool{"ConfigMap": true, "Secret": false} {
		_, _, err := Offline(scripted("v1", kind, "error(o.data.key)")).Replicas(template("v1", kind, "a", `"data":{"key":"hunter2"}`))
		g.Expect(err).To(MatchError(ContainSubstring("Lua script")))
		g.Expect(strings.Contains(err.Error(), "hunter2")).To(Equal(leaks), err.Error())
		g.Expect(err.Error()).NotTo(ContainSubstring("\n"))
	}
	g.Expect(Offline(scripted("apps/v1", "Deployment", "while true do end")).Replicas(deployment("web", 1))).Error().To(MatchError(ContainSubstring("deadline")))
	malformed := deployment("web", 1)
	malformed.JSON = []byte("{")
	g.Expect(Offline(nil).Replicas(malformed)).Error().To(MatchError(ContainSubstring("panic")))
}
