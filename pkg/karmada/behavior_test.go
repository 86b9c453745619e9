package karmada

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/karmada-io/karmada/pkg/features"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestTheCRDTellsTheVersion(t *testing.T) {
	g := NewWithT(t)
	dir, want := module(t)
	text, err := os.ReadFile(filepath.Join(dir, "charts/karmada/_crds/bases/work/work.karmada.io_resourcebindings.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	crd, err := yaml.YAMLToJSON(text)
	g.Expect(err).NotTo(HaveOccurred())
	told, _ := VersionOf(crd)
	g.Expect(told).To(Equal(want))
}

func TestGatesEqualThoseInKarmadasSource(t *testing.T) {
	g := NewWithT(t)
	dir, version := module(t)
	source, err := os.ReadFile(filepath.Join(dir, "pkg/features/features.go"))
	g.Expect(err).NotTo(HaveOccurred())
	want := map[Gate]string{}
	for _, entry := range regexp.MustCompile(`(\w+): +\{Default: (\w+), PreRelease: featuregate\.(\w+)\}`).FindAllStringSubmatch(string(source), -1) {
		name := entry[1]
		if declared := regexp.MustCompile(`\b` + name + ` featuregate.Feature = "(\w+)"`).FindSubmatch(source); declared != nil {
			name = string(declared[1])
		}
		want[Gate(name)] = entry[2] + " " + entry[3]
	}
	have := map[Gate]string{}
	for gate := range features.DefaultFeatureGates {
		if !version.HasGate(gate) {
			continue
		}
		stage := "Beta"
		if _, alpha := (NamedGates{allAlpha: true}).Lookup(version, gate); alpha {
			stage = "Alpha"
		}
		have[gate] = strconv.FormatBool(version.DefaultOf(gate)) + " " + stage
	}
	g.Expect(have).To(Equal(want))
}

func TestAGateOfALaterKarmadaIsPassedOver(t *testing.T) {
	g := NewWithT(t)
	settings, err := Flags{Gates: []string{"StagedPropagation=true,Failover=true"}}.Settings()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(settings.Gates).To(Equal(Gates{Failover: true}))
	g.Expect(settings.UnknownGates()).To(ConsistOf(Gate("StagedPropagation")))
}

func TestTheFirstEntryThatNamesAControllerDecides(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Controllers{"*", "-namespace"}.Runs(NamespaceController)).To(BeFalse())
	g.Expect(Controllers{"*", "-namespace"}.Runs(ClusterController)).To(BeTrue())
	g.Expect(Controllers{"-binding", "binding"}.Runs(BindingController)).To(BeFalse())
	g.Expect(Controllers{"binding"}.Runs(ClusterController)).To(BeFalse())
}

func TestThreeWorkersEvictAtAConstantRate(t *testing.T) {
	g, e := NewWithT(t), Eviction{Rate: 0.5}
	g.Expect(e.LastStart(make([]time.Duration, 3))).To(BeZero())
	g.Expect(e.LastStart(make([]time.Duration, 4))).To(Equal(2 * time.Second))
	g.Expect(e.LastStart(make([]time.Duration, 300))).To(Equal(198 * time.Second))
	g.Expect(e.LastStart([]time.Duration{time.Minute, 0, 0, 0})).To(Equal(time.Minute))
	g.Expect(Eviction{}.LastStart(make([]time.Duration, 4))).To(Equal(30 * time.Minute))
}
