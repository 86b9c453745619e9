package settings

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/fake"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

var (
	full       = plan.Mode{Name: prism.ModeFull}
	deployment = schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}
)

func find(t *testing.T, f *Finder, objects ...model.Object) Found {
	t.Helper()
	s := store.New()
	for _, object := range objects {
		s.Put(object)
	}
	found, err := f.Find(s.Reader())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return found
}

func published(name, value string, source prism.SettingSource) OmegaMatcher {
	return HaveField("Published", ContainElement(And(
		HaveField("Name", name), HaveField("Status.Value", value), HaveField("Status.Source", source), HaveField("Status.Problem", ""))))
}

func binding(t *testing.T, spec string) *model.Binding {
	return storetest.Object[*model.Binding](t, `{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding,
  metadata: {namespace: a, name: web-deployment, creationTimestamp: "2026-01-02T00:00:00Z",
    labels: {propagationpolicy.karmada.io/permanent-id: id},
    annotations: {propagationpolicy.karmada.io/namespace: a, propagationpolicy.karmada.io/name: p}},
  spec: {resource: {apiVersion: apps/v1, kind: Deployment, namespace: a, name: web}, %s}}`, spec)
}

func deployed(t *testing.T, words ...string) *Deployed {
	d, err := parseCommand("karmada-system/manager", words)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return d
}

func TestNothingIsInferredFromWhatIsUndone(t *testing.T) {
	const old = `creationTimestamp: "2026-01-01T00:00:00Z"`
	backlog := []model.Object{
		binding(t, "propagateDeps: true"),
		storetest.Object[*model.Policy](t, `{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterPropagationPolicy,
  metadata: {name: all, %s}, spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}, {apiVersion: v1, kind: ConfigMap}]}}`, old),
		storetest.Object[*model.Template](t, `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: b, name: web, %s}}`, old),
		storetest.Object[*model.Template](t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: c, %s}}`, old),
	}
	for _, mode := range []plan.Mode{{Name: prism.ModeAssist}, full} {
		NewWithT(t).Expect(find(t, &Finder{Mode: mode}, backlog...)).To(Equal(find(t, &Finder{Mode: mode})))
	}
}

func TestFullDoesNotFollowTheSkipsThatStarveTheDetector(t *testing.T) {
	g := NewWithT(t)
	const everyGroup = ";apps;batch;example.com/v1/Widget"
	for name, f := range map[string]*Finder{
		"copied": {Mode: full, Given: map[string]string{karmada.SkippedAPIsFlag: everyGroup, karmada.SkippedNamespacesFlag: ".*"}},
		"read": {Deployed: deployed(t, "--controllers=*,-binding", "--feature-gates=PropagateDeps=false",
			"--skipped-propagating-apis="+everyGroup, "--skipped-propagating-namespaces=.*")},
	} {
		s := find(t, f).Settings
		_, skipped := s.Skips.Namespace("shop")
		g.Expect(skipped).To(BeFalse(), name)
		g.Expect(s.Skips.API(deployment)).To(BeEmpty(), name)
		g.Expect(s.Skips.API(schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"})).NotTo(BeEmpty(), name)
		g.Expect(s.Gates.Enabled(karmada.PropagateDeps)).To(BeTrue(), name)
		g.Expect(s.SyncsNamespace("shop")).To(BeFalse(), name)
	}
	meant := map[string]string{karmada.SkippedAPIsFlag: "apps;batch"}
	g.Expect(find(t, &Finder{Mode: full, Given: meant}).Settings.Skips.API(deployment)).NotTo(BeEmpty())
	beside := map[string]string{karmada.SkippedAPIsFlag: everyGroup}
	g.Expect(find(t, &Finder{Given: beside}).Settings.Skips.API(deployment)).NotTo(BeEmpty())
}

func TestADeploymentTellsWhatItLeavesAtItsDefault(t *testing.T) {
	g := NewWithT(t)
	off, unknown := find(t, &Finder{}).Settings.EvictionSwitches()
	g.Expect(off).To(BeEmpty())
	g.Expect(unknown).To(HaveLen(2))

	f := &Finder{
		Given: map[string]string{karmada.VersionFlag: "v1.18"}, Next: 19,
		Deployed: deployed(t, "--v=4", "--feature-gates=StagedPropagation=true", "--enable-taint-manager=false"),
	}
	s := find(t, f).Settings
	off, unknown = s.EvictionSwitches()
	g.Expect(off).To(HaveLen(3))
	g.Expect(unknown).To(BeEmpty())
	g.Expect(s.AssumesGate(karmada.PriorityBasedScheduling)).To(BeFalse())
	g.Expect(s.Gates.Enabled(karmada.PriorityBasedScheduling)).To(BeFalse())
	g.Expect(s.Compared().Gates.Enabled(karmada.PriorityBasedScheduling)).To(BeTrue())
}

func TestALaterKarmadaKeepsTheModeAndAnEarlierOneDoesNot(t *testing.T) {
	g := NewWithT(t)
	on := func(version string, mode plan.Mode) Found {
		return find(t, &Finder{Mode: mode, Given: map[string]string{karmada.VersionFlag: version}})
	}
	g.Expect(on("v1.21", full)).To(And(HaveField("Mode", full), HaveField("Gaps", BeEmpty())))
	g.Expect(on("v1.14", full)).To(And(HaveField("Mode.Name", prism.ModeObserve),
		HaveField("Gaps", ConsistOf(HaveField("Message", ContainSubstring("older"))))))
	g.Expect(on("v1.14", plan.Mode{Name: prism.ModeFull, AllowUnsupported: true}).Mode.Name).To(Equal(prism.ModeFull))
}

func TestABriefEvictionIsRememberedUntilItsRecordIsDeleted(t *testing.T) {
	g, client := NewWithT(t), fake.NewClientset()
	f := &Finder{Memory: NewMemory("prism", full)}
	evicting := binding(t, "gracefulEvictionTasks: [{fromCluster: m1, producer: TaintManager}]")
	g.Expect(f.Memory.See(evicting, find(t, f).Settings)).To(BeTrue())
	g.Expect(find(t, f).Settings.Evicts()).To(BeTrue())

	g.Expect(f.Memory.Save(t.Context(), client.CoreV1())).To(Succeed())
	saved, err := client.CoreV1().ConfigMaps("prism").Get(t.Context(), prism.SettingsConfigMap, metav1.GetOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	record := storetest.Object[*model.Template](t,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: prism, name: %s}, data: {Failover: %q, %s: %q}}`,
		saved.Name, saved.Data["Failover"], karmada.EvictionFlag, saved.Data[karmada.EvictionFlag])
	restarted := &Finder{Memory: NewMemory("prism", full)}
	g.Expect(find(t, restarted, record)).To(And(
		published("Failover", "true", prism.SourceEvidence), published(karmada.EvictionFlag, "true", prism.SourceEvidence)))
	restarted.Given = map[string]string{karmada.GatesFlag: "Failover=false"}
	g.Expect(find(t, restarted, record)).To(published("Failover", "false", prism.SourceFlag))

	find(t, f, record)
	client.ClearActions()
	g.Expect(f.Memory.Save(t.Context(), client.CoreV1())).To(Succeed())
	g.Expect(client.Actions()).To(BeEmpty())
	g.Expect(find(t, f)).To(published("Failover", "false", prism.SourceDefault))
}

func TestWhatPrismMayHaveWrittenItselfIsNotRemembered(t *testing.T) {
	grouped := binding(t, "workloadAffinityGroups: {affinityGroup: a}")
	for mode, remembered := range map[prism.Mode]bool{prism.ModeAssist: true, prism.ModeFull: false} {
		g, f := NewWithT(t), &Finder{Memory: NewMemory("prism", plan.Mode{Name: mode})}
		g.Expect(find(t, f, grouped).Settings.Gates.Enabled(karmada.WorkloadAffinity)).To(BeTrue())
		g.Expect(find(t, f).Settings.Gates.Enabled(karmada.WorkloadAffinity)).To(Equal(remembered))
	}
}

func problem(name, part string) OmegaMatcher {
	doubted := And(HaveField("Name", name), HaveField("Status.Problem", ContainSubstring(part)))
	return HaveField("Published", ContainElement(doubted))
}

func TestAFlagGoesBeforeTheDeploymentAndThatBeforeEvidence(t *testing.T) {
	g := NewWithT(t)
	evicting := binding(t, "gracefulEvictionTasks: [{fromCluster: m1, producer: TaintManager}]")
	g.Expect(find(t, &Finder{}, evicting)).To(published("Failover", "true", prism.SourceEvidence))

	f := &Finder{Deployed: deployed(t, "--feature-gates=Failover=false")}
	g.Expect(find(t, f)).To(published("Failover", "false", prism.SourceDeployment))
	contradicted := find(t, f, evicting)
	g.Expect(contradicted.Settings.Gates.Enabled(karmada.Failover)).To(BeFalse())
	g.Expect(contradicted).To(problem("Failover", "an eviction for a taint"))

	f.Given = map[string]string{karmada.GatesFlag: "Failover=true"}
	g.Expect(find(t, f, evicting)).To(published("Failover", "true", prism.SourceFlag))
}

func TestTheCRDTellsTheVersionOrSpeaksAgainstIt(t *testing.T) {
	g := NewWithT(t)
	crd := storetest.Object[*model.Template](t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: %s, annotations: {controller-gen.kubebuilder.io/version: v0.19.0}}}`, karmada.BindingCRD)
	g.Expect(find(t, &Finder{}, crd)).To(published(karmada.VersionFlag, "v1.16", prism.SourceEvidence))
	stated := find(t, &Finder{Given: map[string]string{karmada.VersionFlag: "v1.18"}}, crd)
	g.Expect(stated.Settings.Version.String()).To(Equal("v1.18"))
	g.Expect(stated).To(problem(karmada.VersionFlag, "Set it to v1.16"))
}

func TestFlagsGiveTheSameSettingsAndLeaveAssumedOnesAssumed(t *testing.T) {
	g := NewWithT(t)
	first := find(t, &Finder{Given: map[string]string{karmada.SkippedAPIsFlag: "batch"}},
		binding(t, "workloadAffinityGroups: {affinityGroup: a}"))
	g.Expect(first.Flags).To(Equal(map[string]string{
		karmada.SkippedAPIsFlag: "batch", karmada.GatesFlag: "WorkloadAffinity=true",
	}))
	again := find(t, &Finder{Given: first.Flags}).Settings
	g.Expect(again.Gates.Enabled(karmada.WorkloadAffinity)).To(BeTrue())
	g.Expect(again.Assumed).To(And(Equal(first.Settings.Assumed), HaveKey("Failover")))
}

func TestABadValueIsAnError(t *testing.T) {
	g := NewWithT(t)
	f := &Finder{Given: map[string]string{karmada.SkippedNamespacesFlag: "("}}
	g.Expect(f.Find(store.New().Reader())).Error().To(MatchError(ContainSubstring(karmada.SkippedNamespacesFlag)))
	g.Expect(parseCommand("host/manager", []string{"--feature-gates=Failover=maybe"})).Error().
		To(MatchError(ContainSubstring("Deployment host/manager")))
}

func TestTheControllerManagerIsKnownByItsProgram(t *testing.T) {
	g := NewWithT(t)
	running := func(name, program string, args ...string) (d appsv1.Deployment) {
		d.Name, d.Spec.Template.Spec.Containers = name, []corev1.Container{{Command: []string{program}, Args: args}}
		return d
	}
	manager := running("any-name", "/bin/karmada-controller-manager", "--controllers=*,-binding")
	other := running("karmada-controller-manager", "kube-controller-manager")
	found, err := deployedAmong([]appsv1.Deployment{other, manager}, "host")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Name).To(Equal("host/any-name"))
	g.Expect(found.RunsBinding()).To(BeFalse())
	for count, all := range map[string][]appsv1.Deployment{"0 ": {other}, "2 ": {manager, manager}} {
		g.Expect(deployedAmong(all, "host")).Error().To(MatchError(HavePrefix(count)))
	}
}
