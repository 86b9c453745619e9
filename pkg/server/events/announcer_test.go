package events

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

// rig plays the views and the API server for an Announcer, in virtual time.
type rig struct {
	*WithT
	corev1client.EventInterface
	announcer *Announcer
	stop      func()

	mu      sync.Mutex
	results map[model.Key]*engine.Result
	events  []corev1.Event
}

func withRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{WithT: NewWithT(t), results: map[model.Key]*engine.Result{}}
		r.announcer = &Announcer{views: r, events: r, settle: 5 * time.Second}
		r.start()
		defer func() { r.stop() }()
		test(r)
	})
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.announcer.Run(ctx, writer.NoElection) })
	r.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
}

// after returns the Events that there are once some time has passed.
func (r *rig) after(d time.Duration) []corev1.Event {
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

// warn gives a ConfigMap a mild finding, and these warnings.
func (r *rig) warn(name string, reasons ...string) {
	key := model.KeyOf("v1", "ConfigMap", "ns", name)
	template := &model.Template{Meta: model.Meta{Key: key, APIVersion: "v1", UID: "uid"}}
	view := &prism.EffectiveBinding{}
	view.Status.Findings = []prism.Finding{{Reason: "Mild", Severity: prism.SeverityInfo}}
	for _, reason := range reasons {
		view.Status.Findings = append(view.Status.Findings, prism.Finding{Reason: reason, Severity: prism.SeverityWarning})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	change := memo.Change{Key: key, Old: r.results[key], New: &engine.Result{Key: key, Template: template, View: view}}
	r.results[key] = change.New
	r.announcer.onChange(change)
}

func (r *rig) Result(key model.Key) *engine.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.results[key]
}

func (r *rig) Results() []*engine.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.results))
}

func (r *rig) Events(string) corev1client.EventInterface { return r }

func (r *rig) Create(_ context.Context, event *corev1.Event, _ metav1.CreateOptions) (*corev1.Event, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, *event)
	return event, nil
}

func (r *rig) List(context.Context, metav1.ListOptions) (*corev1.EventList, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &corev1.EventList{Items: slices.Clone(r.events)}, nil
}

func TestFindingsAreAnnouncedOnceTheyLast(t *testing.T) {
	withRig(t, func(r *rig) {
		lasting := HaveField("Reason", "Lasting")
		r.warn("a", "Brief", "Lasting")
		r.Expect(r.after(4 * time.Second)).To(BeEmpty())
		r.warn("a", "Lasting")
		r.Expect(r.after(time.Minute)).To(HaveExactElements(lasting))
		r.stop()
		r.start()
		r.Expect(r.after(time.Minute)).To(HaveExactElements(lasting))

		r.stop()
		r.warn("a")
		r.start()
		r.Expect(r.after(time.Minute)).To(HaveExactElements(lasting, HaveField("Reason", reasonFindingCleared)))
	})
}

func TestFindingsDoNotFlood(t *testing.T) {
	withRig(t, func(r *rig) {
		for i := range 500 {
			r.warn(fmt.Sprint(i), "Many")
		}
		r.Expect(len(r.after(15 * time.Second))).To(BeNumerically("~", findingsBurst+10*findingsPerSecond, 1))
		r.Expect(r.after(time.Hour)).To(HaveLen(500))
	})
}
