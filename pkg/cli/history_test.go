package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli"
	"github.com/karmada-prism/prism/pkg/cli/connect/inprocess"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/server/rest"
)

const (
	prismAPI       = "/apis/" + prism.GroupName + "/v1alpha1"
	allChanges     = prismAPI + "/propagationchanges"
	shopChanges    = prismAPI + "/namespaces/shop/propagationchanges"
	defaultChanges = prismAPI + "/namespaces/default/propagationchanges"
	clusterChanges = prismAPI + "/clusterpropagationchanges"
)

var dawn = time.Date(2025, 3, 1, 6, 0, 0, 0, time.UTC)

// past is a fleet whose history is served by the server's own registry.
type past struct {
	*fleet
	rest.Backend
	served *rest.Group
	since  time.Time
	gaps   []prism.Gap
}

func (*past) Ready() bool                                       { return true }
func (*past) Gaps(engine.Scope) []prism.Gap                     { return nil }
func (p *past) Coverage(archive.Scope) (time.Time, []prism.Gap) { return p.since, p.gaps }

func newPast(t *testing.T) *past {
	p := &past{fleet: newFleet(), since: dawn}
	p.served = rest.New(p, 100)
	transport, err := inprocess.Serve(t.Context(), p.served, func(*http.Request) error { return nil })
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "registry"})
	proxy.Transport = transport
	for _, path := range []string{allChanges, shopChanges, defaultChanges, clusterChanges} {
		p.answers[path] = proxy
	}
	group := func(name string) string {
		version := `{"groupVersion":"` + name + `/v1alpha1","version":"v1alpha1"}`
		return `{"name":"` + name + `","versions":[` + version + `],"preferredVersion":` + version + `}`
	}
	p.answers["/apis"] = `{"groups":[` + group("policy.karmada.io") + "," + group("cluster.karmada.io") + `]}`
	p.answers["/apis/cluster.karmada.io/v1alpha1"] = `{"groupVersion":"cluster.karmada.io/v1alpha1",
		"resources":[{"name":"clusters","kind":"Cluster","verbs":["list","watch","delete"]}]}`
	return p
}

// runAnywhere is run without -n.
func (p *past) runAnywhere(t *testing.T, line string) outcome {
	server := p.serve(t)
	defer server.Close()
	return run(t, "", line+" --server="+server.URL)
}

func minute(n int) metav1.MicroTime {
	return metav1.NewMicroTime(dawn.Add(time.Duration(n) * time.Minute))
}

// record serves an entry. Times that it lacks are that many minutes after dawn.
func (p *past) record(at int, status prism.PropagationChangeStatus) {
	status = *status.DeepCopy()
	for i := range status.Causes {
		if status.Causes[i].Time.IsZero() {
			status.Causes[i].Time = minute(at)
		}
	}
	for i := range status.Effects {
		if status.Effects[i].Time = minute(at); status.Effects[i].LastTime.IsZero() {
			status.Effects[i].LastTime = minute(at)
		}
	}
	meta := metav1.ObjectMeta{Namespace: status.Effects[0].Object.Namespace, Name: fmt.Sprintf("change-%03d", at)}
	p.served.SetChange(meta.Namespace, meta.Name, &prism.PropagationChange{ObjectMeta: meta, Status: status})
}

func configMapRef(namespace, name string) prism.ObjectReference {
	return prism.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: namespace, Name: name}
}

func standingIn(clusters ...string) *prism.Standing {
	s := &prism.Standing{State: prism.StatePropagated, Policy: &prism.PolicyReference{Kind: "ClusterPropagationPolicy", Name: "all"}}
	for _, name := range clusters {
		s.Clusters = append(s.Clusters, prism.ClusterStanding{Name: name})
	}
	return s
}

func moved(object prism.ObjectReference) prism.Effect {
	return prism.Effect{Object: object, Before: standingIn("paris"), After: standingIn("rome")}
}

// eventful has an entry of each sort.
func eventful(t *testing.T) *past {
	type (
		entry   = prism.PropagationChangeStatus
		causes  = []prism.Cause
		effects = []prism.Effect
	)
	p, settings := newPast(t), configMapRef("shop", "settings")
	widget := prism.ObjectReference{APIVersion: "example.com/v1", Kind: "Widget", Namespace: "shop", Name: "blue"}
	edit := prism.Cause{
		Object:    prism.ObjectReference{APIVersion: "policy.karmada.io/v1alpha1", Kind: "ClusterPropagationPolicy", Name: "all"},
		Operation: prism.OperationUpdated, Paths: []string{"/spec/placement"}, FurtherPaths: 2, Manager: "kubectl-edit", User: "alice",
	}
	oslo := prism.ObjectReference{APIVersion: "cluster.karmada.io/v1alpha1", Kind: "Cluster", Name: "oslo"}
	many := effects{moved(settings)}
	for i := range 2000 {
		many = append(many, moved(configMapRef("shop", fmt.Sprintf("page-%04d", i))))
	}
	p.record(1, entry{Causes: causes{edit}, Effects: many})
	p.record(1, entry{Causes: causes{edit}, Effects: effects{moved(configMapRef("default", "notes"))}})
	p.record(1, entry{Causes: causes{edit}, Effects: effects{{
		Object: prism.ObjectReference{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", Name: "reader"}, After: standingIn("rome"),
	}}})
	well, ill := standingIn("oslo"), standingIn("oslo")
	well.Health, ill.Health = prism.HealthHealthy, prism.HealthUnhealthy
	p.record(2, entry{
		Causes:  causes{{Object: oslo, Operation: prism.OperationReported}},
		Effects: effects{{Object: settings, Before: well, After: ill, Count: 7, LastTime: minute(30)}},
	})
	p.record(3, entry{
		Causes:  causes{{Object: oslo, Operation: prism.OperationUpdated, Paths: []string{"/metadata/labels/tier"}, Time: minute(2)}, edit},
		Effects: effects{{Object: settings, Before: well, After: well, Rewritten: []string{"oslo"}, Writes: []string{"UpdateWork"}}},
	})
	p.record(4, entry{Unwatched: &prism.Unwatched{Since: &metav1.Time{Time: minute(3).Time}}, Effects: effects{{Object: widget, Before: standingIn("rome")}}})
	p.record(5, entry{
		Causes:  causes{{Object: configMapRef("shop", "prices"), Operation: prism.OperationDeleted}},
		Effects: effects{{Object: configMapRef("shop", "prices"), Before: standingIn("rome")}},
	})
	return p
}

func TestGoldenOutputForTheHistory(t *testing.T) {
	p := eventful(t)
	for name, line := range map[string]string{
		"history":             "history -A",
		"history-object":      "history configmap/settings",
		"history-object.yaml": "history configmap/prices -o yaml",
		"history-explain":     "explain configmap/settings",
	} {
		t.Run(name, func(t *testing.T) { expectGolden(t, name, line, p.run(t, line)) })
	}
}

func TestHistoryShowsJustWhatBearsOnTheQuestion(t *testing.T) {
	p := eventful(t)
	for line, want := range map[string]struct{ has, lacks string }{
		"history":                                         {"default/notes", "shop/"},
		"history configmap settings -n shop":              {"7 times", "page-"},
		"history configmap/notes -A":                      {"default/notes", "shop/"},
		"history configmap/prices -n shop":                {"shop/prices deleted", "settings"},
		"history widgets/blue -n shop":                    {"no cause known, while no Prism was watching", "settings"},
		"history clusterpropagationpolicy/all":            {"ClusterRole reader", "Could not tell"},
		"history clusterpropagationpolicy/all -n default": {"default/notes", "ClusterRole"},
		"history cluster/oslo":                            {"/metadata/labels/tier", "paris"},
		"history clusterrole/reader -n shop":              {"none → rome", "ConfigMap"},
		"history -n shop --cluster paris":                 {"and 1996 more", "prices"},
		"history -n shop --since 2025-03-01T06:20:00Z":    {"7 times", "prices"},
	} {
		t.Run(line, func(t *testing.T) {
			NewWithT(t).Expect(p.runAnywhere(t, line)).To(And(
				exits(0, want.has), HaveField("Out", Not(ContainSubstring(want.lacks))), HaveField("Err", "")))
		})
	}
}

func TestAnEmptyHistoryClaimsOnlyWhatItCovers(t *testing.T) {
	g, p := NewWithT(t), newPast(t)
	g.Expect(p.run(t, "history --since 1h")).To(And(
		exits(0, "No change is recorded in the namespace shop since", "goes back to 2025-03-01T06:00:00Z"),
		HaveField("Out", Not(ContainSubstring("cannot tell")))))
	g.Expect(p.run(t, "history --since 2025-02-01T00:00:00Z")).To(exits(0, "since 2025-03-01T06:00:00Z", "cannot tell what happened before"))
	p.gaps = []prism.Gap{{Reason: prism.GapNotRecorded, Message: "A part is damaged.", Remedy: "Restore it."}}
	g.Expect(p.run(t, "history --since 1h")).To(And(
		exits(0, "Could not tell, and found no change", "(NotRecorded)  A part is damaged."), HaveField("Err", "")))
	g.Expect(p.run(t, "history -o json")).To(exits(0, `"gaps"`, "NotRecorded", `"items": []`, `"since": "2025-03-01T06:00:00Z"`))
	p.since, p.gaps = time.Time{}, nil
	g.Expect(p.run(t, "history")).To(exits(0, "No history is stored"))
}

func TestHistoryKeepsToWhatTheCallerMayList(t *testing.T) {
	g, p := NewWithT(t), eventful(t)
	p.answers[allChanges], p.answers[clusterChanges] = http.StatusForbidden, http.StatusForbidden
	g.Expect(p.runAnywhere(t, "history clusterpropagationpolicy/all")).To(And(
		exits(0, "default/notes"), HaveField("Err", holds("Note: ", "only that of default", "cluster-scoped objects"))))
	g.Expect(p.runAnywhere(t, "history clusterpropagationpolicy/all -o yaml")).To(exits(0, "reason: NotVisible"))
	g.Expect(p.runAnywhere(t, "history -A")).To(And(HaveField("Code", 2), HaveField("Out", "")))
}

func TestHistorySaysWhatIsWrongWithAQuestion(t *testing.T) {
	g, p := NewWithT(t), eventful(t)
	for line, want := range map[string]string{
		"history --since yesterday":            "neither a duration",
		"history --since=-1h":                  "neither a duration",
		"history --since 2999-01-01T00:00:00Z": "is in the future",
		"history --offline -f EXAMPLES":        "files have no history",
		"history configmap/a configmap/b":      "name one object",
		"history configmp/a":                   "did you mean configmap?",
		"history settings":                     "use TYPE/NAME",
	} {
		g.Expect(p.run(t, line)).To(fails(want), line)
	}
	g.Expect(p.run(t, "history configmap/pricez")).To(HaveField("Err", holds("did you mean prices?")))
	g.Expect(p.run(t, "history configmap/prices --since 1h")).To(And(exits(0, "No change"), HaveField("Err", "")))
	g.Expect(p.run(t, "history --cluster mars")).To(HaveField("Err", holds("Cluster mars was not found")))
	g.Expect(newFleet().run(t, "history")).To(fails("older than the history"))
}

func TestExplainIsUnchangedWithoutAHistory(t *testing.T) {
	const line = "explain configmap/settings"
	g, plain, p := NewWithT(t), newFleet().run(t, line), newPast(t)
	g.Expect(plain).To(exits(0, "ConfigMap shop/settings"))
	p.since, p.gaps = time.Time{}, []prism.Gap{{Reason: prism.GapNotRecorded, Message: "The history is off."}}
	g.Expect(p.run(t, line)).To(Equal(plain))
	p.answers[shopChanges] = http.StatusForbidden
	g.Expect(p.run(t, line)).To(Equal(plain))
}

func TestExplainPointsToTheHistoryOnlyOfWhatWasThere(t *testing.T) {
	g, p := NewWithT(t), eventful(t)
	p.record(6, prism.PropagationChangeStatus{Effects: []prism.Effect{{Object: configMapRef("shop", "setting"), Before: standingIn("rome")}}})
	p.answers[prismAPI+"/effectivebindings"] = http.StatusForbidden
	g.Expect(p.run(t, "explain configmap/setting")).To(fails("did you mean settings?", "`kubectl prism history configmap/setting -n shop`"))
	g.Expect(p.run(t, "explain configmap/notes")).To(And(fails("was not found"), HaveField("Err", Not(ContainSubstring("history")))))
}

func TestAWatchOfTheHistoryShowsEachEffectOnce(t *testing.T) {
	g, p := NewWithT(t), newPast(t)
	first, second := moved(configMapRef("shop", "first")), moved(configMapRef("shop", "second"))
	p.record(1, prism.PropagationChangeStatus{Effects: []prism.Effect{first}})
	server := p.serve(t)
	defer server.Close()
	t.Setenv("KUBECONFIG", os.DevNull)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	out, code := gbytes.NewBuffer(), make(chan int, 1)
	go func() {
		code <- cli.Run(ctx, []string{"history", "-A", "-w", "--server=" + server.URL}, genericiooptions.IOStreams{Out: out, ErrOut: out})
	}()
	g.Eventually(out, time.Minute).Should(gbytes.Say("shop/first"))
	p.record(1, prism.PropagationChangeStatus{Effects: []prism.Effect{first, second}})
	g.Eventually(out, time.Minute).Should(gbytes.Say("shop/second"))
	p.record(2, prism.PropagationChangeStatus{Effects: []prism.Effect{moved(prism.ObjectReference{APIVersion: "v1", Kind: "Namespace", Name: "lab"})}})
	g.Eventually(out, time.Minute).Should(gbytes.Say("Namespace lab"))
	stop()
	g.Expect(<-code).To(BeZero())
	g.Expect(strings.Count(string(out.Contents()), "shop/")).To(Equal(2))
}
