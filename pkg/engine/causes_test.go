package engine_test

import (
	"bytes"
	"strings"
	"testing"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

func placed(placement string) string {
	return strings.Replace(pp("p", byName, ""), "{clusterAffinity: {clusterNames: [m1]}}", "{"+placement+"}", 1)
}

func rejecting(cluster string, words string) OmegaMatcher {
	return HaveField("RejectedClusters", ContainElement(And(
		HaveField("Clusters", ContainElement(cluster)), HaveField("Message", ContainSubstring(words)))))
}

func (p *plane) editCluster(name string, edit func(*clusterv1alpha1.Cluster)) {
	p.change(func(s *store.Store) {
		c := *s.Reader().Cluster(name)
		c.Object = c.Object.DeepCopy()
		edit(c.Object)
		c.Labels = entries.Of(c.Object.Labels)
		s.Put(&c)
	})
}

func TestALeftOutClusterIsToldTheWantedAndTheActualValue(t *testing.T) {
	for affinity, want := range map[string]string{
		`clusterNames: [m1]`:                        "clusterNames has only m1",
		`exclude: [m2]`:                             "exclude names the cluster",
		`labelSelector: {matchLabels: {env: prod}}`: "wants the label env=prod, and the cluster has env=test",
		`labelSelector: {matchExpressions: [{key: gpu, operator: Exists}]}`:                 "the cluster has no label gpu",
		`fieldSelector: {matchExpressions: [{key: region, operator: In, values: [north]}]}`: "wants region In (north), and the cluster has south",
	} {
		p := newPlane(t, prism.ModeObserve, webYAML, placed("clusterAffinity: {"+affinity+"}"))
		p.editCluster("m2", func(c *clusterv1alpha1.Cluster) { c.Labels, c.Spec.Region = map[string]string{"env": "test"}, "south" })
		p.Expect(p.status(web)).To(rejecting("m2", want))
	}
}

func TestAnObjectWhoseBindingCannotBeNamedIsBlocked(t *testing.T) {
	for name, want := range map[string]prism.State{"team::reader": prism.StateBlocked, "team:reader": prism.StatePropagated} {
		key := model.Key{Group: "rbac.authorization.k8s.io", Kind: "Role", Namespace: "ns", Name: name}
		p := newPlane(t, prism.ModeFull, pp("p", `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role}`, ""),
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: ns, name: "`+name+`"}}`)
		p.serve("m1", "rbac.authorization.k8s.io/v1", "Role")
		p.converge()
		p.Expect(p.status(key).State).To(Equal(want), name)
	}
}

func (p *plane) serve(cluster, groupVersion, kind string) {
	p.editCluster(cluster, func(c *clusterv1alpha1.Cluster) {
		c.Status.APIEnablements = append(c.Status.APIEnablements,
			clusterv1alpha1.APIEnablement{GroupVersion: groupVersion, Resources: []clusterv1alpha1.APIResource{{Kind: kind}}})
	})
}

func TestTheSchedulersRefusalBeatsAPrediction(t *testing.T) {
	p := newPlane(t, prism.ModeObserve, webYAML, pp("p", byName, ""))
	p.converge()
	p.apply(strings.Replace(webYAML, "replicas: 2", "replicas: 9", 1))
	p.editBinding(web, func(b *model.Binding) {
		b.Spec.Replicas = 9
		b.Status.Conditions = []metav1.Condition{{Type: "Scheduled", Status: "False", Reason: "QuotaExceeded", Message: "over the quota"}}
	})
	p.Expect(p.status(web)).To(And(
		HaveField("State", prism.StateFailed), HaveField("Predicted", false), haveFinding("Unschedulable", "over the quota")))
}

func TestARefusalTakesThePlaceOfAGuessUntilTheNextEdit(t *testing.T) {
	p := newPlane(t, prism.ModeObserve, webYAML, pp("p", byName, ""))
	p.converge()
	work, uid := p.works(web)[0], p.views.Result(web).Template.UID
	p.change(func(s *store.Store) {
		s.Delete(work.Key)
		s.Delete(work.BindingKey())
		s.Put(&model.Warning{
			Meta:  model.Meta{Key: model.Key{Kind: "Event", Namespace: "ns", Name: "e"}, ResourceVersion: "50"},
			About: web, AboutUID: uid, Reason: "ApplyPolicyFailed", Message: "no bindings on Fridays",
		})
	})
	p.Expect(p.status(web)).To(And(
		HaveField("State", prism.StateFailed), haveFinding("WriteRefused", "no bindings on Fridays"), Not(haveFinding("BindingAwaitsEdit"))))

	p.change(func(s *store.Store) {
		edited, err := model.Decode(bytes.Replace(s.Reader().Template(web).JSON, []byte("nginx:1"), []byte("nginx:2"), 1))
		p.Expect(err).NotTo(HaveOccurred())
		edited.Metadata().ResourceVersion = "60"
		s.Put(edited)
	})
	p.Expect(p.status(web)).NotTo(haveFinding("WriteRefused"))
}

func TestANamespaceIsNotSaidToBeLeftOutWhereKarmadaCreatesIt(t *testing.T) {
	team := model.Key{Kind: "Namespace", Name: "team"}
	for labels, want := range map[string]OmegaMatcher{
		"": And(haveFinding("NamespaceEverywhere", "m2", "skip-auto-propagation"), HaveField("RejectedClusters", BeEmpty())),
		`namespace.karmada.io/skip-auto-propagation: "true"`: And(HaveField("Findings", BeEmpty()), rejecting("m2", "clusterNames")),
	} {
		p := newPlane(t, prism.ModeObserve, cpp("p", `{apiVersion: v1, kind: Namespace, name: team}`, ""),
			`{apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {`+labels+`}}}`)
		p.serve("m1", "v1", "Namespace")
		p.converge()
		p.Expect(p.status(team)).To(want)
	}
}

func TestAnObjectIsScheduledAgainOnceForEachClusterThatGainsItsAPI(t *testing.T) {
	widget := model.Key{Group: "example.com", Kind: "Widget", Namespace: "ns", Name: "w"}
	p := newPlane(t, prism.ModeAssist, strings.Replace(pp("p", `{apiVersion: example.com/v1, kind: Widget}`, ""), "[m1]", "[m1, m2]", 1),
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true}]}}`,
		`{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: ns, name: w}}`)
	p.change(func(s *store.Store) {
		s.SetKind(model.Kind{GroupKind: widget.GroupKind(), Version: "v1", Resource: "widgets", Namespaced: true, Synced: true})
	})
	p.converge()
	p.serve("m1", "example.com/v1", "Widget")
	p.Expect(p.status(widget)).To(And(haveFinding("Unschedulable", "fits m1 now"), rejecting("m1", "fits now")))
	p.converge()
	p.Expect(p.works(widget)).To(HaveLen(1))
	p.serve("m2", "example.com/v1", "Widget")
	p.converge()
	p.Expect(p.works(widget)).To(HaveLen(2))

	p.editBinding(widget, func(b *model.Binding) { b.Spec.Clusters = b.Spec.Clusters[:1] })
	p.Expect(p.status(widget).Actions).NotTo(ContainElement(HaveField("Type", plan.Reschedule)), "the scheduler has had its say")
}
