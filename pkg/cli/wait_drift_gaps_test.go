package cli_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const (
	fleetViews    = "/apis/" + prism.GroupName + "/v1alpha1/namespaces/shop/effectivebindings"
	fleetView     = fleetViews + "/configmap:settings"
	fleetSettings = "/api/v1/namespaces/shop/configmaps/settings"
	fleetMember   = "/apis/cluster.karmada.io/v1alpha1/clusters/paris/proxy" + fleetSettings
	fleetPolicies = "/apis/policy.karmada.io/v1alpha1/clusterpropagationpolicies"
	fleetScripts  = "/apis/config.karmada.io/v1alpha1/resourceinterpretercustomizations"
	fleetWebhooks = "/apis/config.karmada.io/v1alpha1/resourceinterpreterwebhookconfigurations"
)

// fleet is a control plane with a Prism, and one ConfigMap that goes to paris.
type fleet struct {
	view prism.EffectiveBinding
	// others are in a list of views, and listGaps are that list's.
	others   []prism.EffectiveBinding
	listGaps []prism.Gap
	// wanted is the manifest's value, and had the member's.
	wanted, had string
	// answers replace those to some paths: an HTTP status, JSON, or a handler.
	answers map[string]any
}

func newFleet() *fleet {
	f := &fleet{wanted: "new", had: "new", answers: map[string]any{}}
	f.view.Namespace, f.view.Name = "shop", "configmap:settings"
	f.view.Spec.Resource = prism.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Name: "settings"}
	f.view.Status = prism.EffectiveBindingStatus{
		State: prism.StatePropagated, Health: prism.HealthHealthy, Observed: &prism.ObservedVersion{UID: "1", ResourceVersion: "9"},
		Clusters:   []prism.TargetCluster{{Name: "paris", Work: prism.WorkApplied, Health: prism.HealthHealthy}},
		Conditions: []metav1.Condition{{Type: prism.ConditionRendered, Status: "True"}, {Type: prism.ConditionApplied, Status: "True"}},
	}
	return f
}

// unconfirm leaves no record of what paris has.
func (f *fleet) unconfirm() {
	s := &f.view.Status
	s.Health, s.Conditions[1].Status = prism.HealthUnknown, "Unknown"
	s.Clusters[0] = prism.TargetCluster{Name: "paris", Work: prism.WorkRendered, Health: prism.HealthUnknown, UnconfirmedHealth: prism.HealthHealthy}
}

// undecide leaves Prism unable to tell where the object goes.
func (f *fleet) undecide(reason prism.GapReason) {
	gap := prism.Gap{Reason: reason, Message: "Something is unknown."}.On(f.view.Spec.Resource)
	f.view.Status = prism.EffectiveBindingStatus{State: prism.StateUnknown, Observed: f.view.Status.Observed, Gaps: []prism.Gap{gap}}
}

func (f *fleet) run(t *testing.T, line string) outcome {
	t.Helper()
	server := f.serve(t)
	defer server.Close()
	return run(t, "", line+" -n shop --server="+server.URL)
}

func (f *fleet) serve(t *testing.T) *httptest.Server {
	configMap := func(value string) string {
		return `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"shop","name":"settings","uid":"1",` +
			`"resourceVersion":"9","labels":{"karmada.io/managed":"true"}},"data":{"key":"` + value + `"}}`
	}
	resources := func(version, name, kind, namespaced string) string {
		return `{"groupVersion":"` + version + `","resources":[{"name":"` + name + `","kind":"` + kind + `","namespaced":` + namespaced +
			`,"verbs":["list","watch","delete"]}]}`
	}
	const policy, none = "policy.karmada.io/v1alpha1", `{"apiVersion":"meta.k8s.io/v1","kind":"PartialObjectMetadataList","items":[]}`
	const policyVersion = `{"groupVersion":"` + policy + `","version":"v1alpha1"}`
	answers := map[string]any{
		"/api":            `{"versions":["v1"]}`,
		"/apis":           `{"groups":[{"name":"policy.karmada.io","versions":[` + policyVersion + `],"preferredVersion":` + policyVersion + `}]}`,
		"/api/v1":         resources("v1", "configmaps", "ConfigMap", "true"),
		"/apis/" + policy: resources(policy, "clusterpropagationpolicies", "ClusterPropagationPolicy", "false"),
		"/apis/" + prism.SchemeGroupVersion.String(): "{}",

		fleetPolicies: none, fleetScripts: none, fleetWebhooks: none, fleetSettings: configMap(f.wanted), fleetMember: configMap(f.had),
		fleetView:  f.view,
		fleetViews: prism.EffectiveBindingList{Items: append(f.others, f.view), Gaps: f.listGaps},
		fleetView + "/manifests": prism.Manifests{Items: []prism.ClusterManifest{
			{Cluster: "paris", Manifest: &runtime.RawExtension{Raw: []byte(configMap(f.wanted))}},
		}},
	}
	maps.Copy(answers, f.answers)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch answer := answers[r.URL.Path].(type) {
		case nil:
			w.WriteHeader(http.StatusNotFound)
		case int:
			w.WriteHeader(answer)
		case string:
			_, _ = w.Write([]byte(answer))
		case http.Handler:
			answer.ServeHTTP(w, r)
		default:
			_ = json.NewEncoder(w).Encode(answer)
		}
	}))
	t.Setenv("KUBECACHEDIR", t.TempDir())
	return server
}

const (
	waitOnce = "wait configmap/settings --timeout=0"
	// waitLong would outlast the test, unless it ends by itself.
	waitLong = "wait configmap/settings --timeout=24h"
)

func TestNoGapLetsWaitOrDriftPassOnAnOldMember(t *testing.T) {
	type hiding struct {
		reason prism.GapReason
		hide   func(*fleet)
		lines  []string
	}
	both := []string{waitOnce, waitOnce + " --for=applied", "drift", "drift configmap/settings"}
	refuse := func(path string, status int) func(*fleet) {
		return func(f *fleet) {
			f.unconfirm()
			f.answers[path] = status
		}
	}
	cases := map[string]hiding{
		"no right in the member":       {"", refuse(fleetMember, http.StatusForbidden), both},
		"no right on the manifests":    {"", refuse(fleetView+"/manifests", http.StatusForbidden), both},
		"no right on the interpreters": {"", refuse(fleetScripts, http.StatusForbidden), both},
		"the member does not answer":   {prism.GapNoEvidence, refuse(fleetMember, http.StatusBadGateway), both},
		"a masked value":               {"", func(f *fleet) { f.unconfirm(); f.wanted = "***" }, both},
		"a webhook may retain the field": {"", func(f *fleet) {
			f.unconfirm()
			f.answers[fleetWebhooks] = `{"apiVersion":"v1","kind":"List","items":[{"kind":"ResourceInterpreterWebhookConfiguration","webhooks":[{"rules":[` +
				`{"operations":["Retain"],"apiGroups":["*"],"apiVersions":["*"],"kinds":["*"]}]}]}]}`
		}, both},
		"the cluster is not ready": {prism.GapNoEvidence, func(f *fleet) {
			refuse(fleetMember, http.StatusBadGateway)(f)
			f.view.Status.Clusters[0].Work, f.view.Status.Clusters[0].UnconfirmedHealth = prism.WorkUnknown, ""
		}, both},
		"Prism is cut off, and has the old manifest": {prism.GapCutOff, func(f *fleet) {
			f.wanted, f.listGaps = f.had, []prism.Gap{{Reason: prism.GapCutOff, Message: "Cut off."}}
			f.view.Status.Gaps = f.listGaps
		}, both},
		"the list lacks its kind": {prism.GapNotRead, func(f *fleet) {
			f.answers[fleetViews] = prism.EffectiveBindingList{Gaps: []prism.Gap{{Reason: prism.GapNotRead, Message: "No list."}}}
		}, []string{"drift"}},
		"no right to select its kind": {prism.GapNotVisible, func(f *fleet) {
			f.answers[strings.TrimSuffix(fleetSettings, "/settings")] = http.StatusForbidden
		}, []string{"wait -l a=b --timeout=0", "drift -l a=b"}},
	}
	for _, reason := range []prism.GapReason{
		prism.GapNotVisible, prism.GapNotRead, prism.GapNotUnderstood, prism.GapInterpreterFailed, prism.GapSettingUnknown,
	} {
		cases["its clusters are unknown: "+string(reason)] = hiding{reason, func(f *fleet) { f.undecide(reason) }, both}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g, f := NewWithT(t), newFleet()
			f.had = "old"
			c.hide(f)
			for _, line := range c.lines {
				g.Expect(f.run(t, line)).To(exits(1, "Could not tell ("+string(c.reason)), line)
				g.Expect(f.run(t, line+" --allow-unknown")).To(exits(0, "Could not tell"), line)
			}
		})
	}
}

func TestAnOldMemberThatIsSeenFailsWaitAndDrift(t *testing.T) {
	g, f := NewWithT(t), newFleet()
	f.had, f.listGaps = "old", []prism.Gap{{Reason: prism.GapNotRead, Message: "No list."}}
	f.unconfirm()
	g.Expect(f.run(t, waitOnce+" --allow-unknown")).To(exits(1, "differs from its manifest", "/data/key"))
	g.Expect(f.run(t, "drift --allow-unknown -o json")).To(exits(1, `"gaps"`, `"NotRead"`, `"Drifted"`, `"verdict": "Fail"`))
}

func TestAGapWithNoBearingLeavesWaitAndDriftAPass(t *testing.T) {
	for name, change := range map[string]func(*fleet){
		"no right on cluster-wide policies": func(f *fleet) { f.answers[fleetPolicies] = http.StatusForbidden },
		"no right on the interpreters":      func(f *fleet) { f.answers[fleetScripts] = http.StatusForbidden },
		"no record, but a member to read":   (*fleet).unconfirm,
		"no right on what only advice needs": func(f *fleet) {
			f.view.Status.Gaps = []prism.Gap{prism.Gap{Reason: prism.GapNotVisible, Message: "No Secrets."}.On(f.view.Spec.Resource)}
		},
		"another object is unknown": func(f *fleet) {
			other := newFleet()
			other.view.Spec.Resource.Name = "other"
			other.undecide(prism.GapInterpreterFailed)
			f.others, f.listGaps = []prism.EffectiveBinding{other.view}, other.view.Status.Gaps
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, f := NewWithT(t), newFleet()
			change(f)
			g.Expect(f.run(t, waitOnce)).To(And(exits(0, "1 of 1 object healthy"), HaveField("Out", Not(ContainSubstring("Could not"))), HaveField("Err", "")))
			g.Expect(f.run(t, "drift configmap/settings")).To(Equal(outcome{Out: "No drift in 1 copy.\n"}))
		})
	}
}

func TestWaitEndsOnceWaitingCannotHelp(t *testing.T) {
	g, f := NewWithT(t), newFleet()
	f.answers[fleetMember] = http.StatusForbidden
	g.Expect(f.run(t, waitLong)).To(exits(0, "Done"), "Karmada's record needs no right in the member")
	f.unconfirm()
	g.Expect(f.run(t, waitLong+" --allow-unknown")).To(exits(0, "Could not tell (NoEvidence)"))

	f.view.Status.Clusters[0].Health = prism.HealthProgressing
	g.Expect(f.run(t, waitOnce+" --allow-unknown")).To(exits(1, "Timed out"), "the record may yet come")
	f.view.Status.Clusters[0] = prism.TargetCluster{Name: "paris", Work: prism.WorkApplied, Health: prism.HealthUnhealthy, HealthMessage: "it has failed"}
	g.Expect(f.run(t, waitLong)).To(exits(1, "Failed after"))
}
