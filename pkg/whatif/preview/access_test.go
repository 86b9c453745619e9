package preview_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

var (
	webKey = model.Key{Group: "apps", Kind: "Deployment", Namespace: "ns", Name: "web"}
	one    = policy("p", "app: web", "m1", "")
)

func tenant(key model.Key) bool { return key.Namespace == "ns" && key.Name != "other" }

func (w *world) text(answer any) string {
	data, err := json.Marshal(answer)
	w.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func TestOnlyReadableObjectsCount(t *testing.T) {
	other := deployment("other", "app: web", 2)
	w := newWorld(t, prism.ModeObserve, web, other, one)
	w.options.May = tenant
	status := w.preview(override("ClusterOverridePolicy", "mine", "", "/spec/replicas", "7"))
	w.Expect(status.Summary.Affected).To(BeEquivalentTo(1))
	w.Expect(status.Objects).To(ConsistOf(HaveField("Risks", ConsistOf(HaveField("Message", HaveSuffix("from 2 to 7."))))), "callers know their own overrides")
	for _, change := range []string{other, gone(other), strings.Replace(web, "namespace: ns", "namespace: absent", 1), cluster("m1", "a: b", "")} {
		w.Expect(w.try(change)).Error().To(MatchError(apierrors.IsForbidden, "IsForbidden"), change)
	}
}

func TestHiddenOverridesAreMasked(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, web, one,
		override("ClusterOverridePolicy", "token", "", "/metadata/labels/token", "hunter2"),
		override("OverridePolicy", "own", "", "/metadata/labels/own", "visible"))
	result := w.views.Result(webKey)
	w.Expect(w.text(w.views.ManifestsOf(result, "", nil))).To(ContainSubstring("hunter2"))
	w.options.May = tenant
	for _, answer := range []any{w.views.ManifestsOf(result, "", tenant), w.preview(both), w.preview(gone(web))} {
		w.Expect(w.text(answer)).To(And(ContainSubstring(`"token":"***"`), ContainSubstring(`"own":"visible"`), ContainSubstring("nginx:1"), Not(ContainSubstring("hunter2"))))
	}

	// The Work keeps what a deleted override wrote until it is rendered again.
	w.views.Update(func(s *store.Store) {
		s.Delete(model.PolicyKey(prism.PolicyReference{Kind: karmada.KindClusterOverridePolicy, Name: "token"}))
	})
	stale := w.views.ManifestsOf(w.views.Result(webKey), "m1", tenant)
	w.Expect(stale.Items[0].Differences).To(ContainElement(prism.Difference{Path: "/metadata/labels/token", Before: `"***"`}))
	namesake := override("ClusterOverridePolicy", "token", "", "/no/such", "1")
	for _, answer := range []any{stale, w.preview(both), w.preview(namesake, gone(web))} {
		w.Expect(w.text(answer)).NotTo(ContainSubstring("hunter2"))
	}
}

func TestRisksDoNotTellHiddenReplicas(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, web, one, override("ClusterOverridePolicy", "size", "", "/spec/replicas", "4711"))
	w.options.May = tenant
	status := w.preview(zero)
	w.Expect(status.Objects[0].Risks).To(ConsistOf(HaveField("Message", "It scales down in m1.")))
	w.Expect(w.text(status)).NotTo(ContainSubstring("4711"))
}

func TestSecretsAreMaskedByTheTemplatesKind(t *testing.T) {
	secret := func(value string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: s, labels: {app: web}}, data: {same: c2FtZQ==, key: ` + value + `}}`
	}
	w := newWorld(t, prism.ModeObserve, secret("b2xk"), strings.Replace(one, "apps/v1, kind: Deployment", "v1, kind: Secret", 1))
	edited := w.preview(secret("bmV3"))
	w.Expect(edited.Objects[0].Manifests[0].Differences).To(ConsistOf(prism.Difference{Path: "/data/key", Before: `"*** (before)"`, After: `"*** (after)"`}))
	manifests := w.views.ManifestsOf(w.views.Result(model.Key{Kind: "Secret", Namespace: "ns", Name: "s"}), "", nil)
	w.Expect(w.text(manifests)).To(ContainSubstring(`"key":"***"`))
	for _, answer := range []any{edited, manifests, w.preview(override("OverridePolicy", "disguise", "", "/kind", "ConfigMap"))} {
		w.Expect(w.text(answer)).NotTo(MatchRegexp("b2xk|bmV3|c2FtZQ"))
	}
}

// viewer may see every view, and get anything but a Secret.
func viewer(key model.Key) bool { return key.Kind != "Secret" }

func TestNoAnswerConfirmsAGuessAtASecret(t *testing.T) {
	holder := strings.Replace(one, "apps/v1, kind: Deployment", "v1, kind: Secret", 1)
	guess := func(kind, operator, key, value string) string {
		return strings.Replace(override(kind, "guess", "", "/data/"+key, value), "operator: add", "operator: "+operator, 1)
	}
	for _, mode := range []prism.Mode{prism.ModeObserve, prism.ModeFull} {
		var answers [][]string
		for _, data := range []string{"k: YQ==", "k: Yg==", "l: YQ=="} {
			secret := `{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: s, labels: {app: web}}, data: {` + data + `}}`
			w := newWorld(t, mode, secret, holder, override("OverridePolicy", "guess", "", "/metadata/labels/app", "web"))
			w.options.May = viewer
			var texts []string
			for _, kind := range []string{"OverridePolicy", "ClusterOverridePolicy"} {
				for _, operator := range []string{"add", "replace"} {
					status := w.preview(guess(kind, operator, "k", "YQ=="))
					w.Expect(status.Incomplete).To(BeTrue())
					texts = append(texts, w.text(status))
				}
			}
			answers = append(answers, texts)
		}
		NewWithT(t).Expect(answers).To(HaveEach(Equal(answers[0])), mode)
	}
}

func TestAnOverrideThatSelectsNothingHiddenGetsAWholeAnswer(t *testing.T) {
	secret := `{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: s, labels: {app: web}}, data: {k: YQ==}}`
	everything := override("OverridePolicy", "all", "", "/metadata/labels/team", "shop")
	w := newWorld(t, prism.ModeObserve, web, one, secret, everything,
		strings.NewReplacer("apps/v1, kind: Deployment", "v1, kind: Secret", "name: p", "name: q").Replace(one))
	w.options.May = viewer
	scaling := strings.Replace(override("OverridePolicy", "size", "", "/spec/replicas", "7"),
		"spec: {", "spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], ", 1)
	w.Expect(w.preview(scaling, everything)).To(And(HaveField("Incomplete", false), HaveField("Objects", HaveLen(1))))
}
