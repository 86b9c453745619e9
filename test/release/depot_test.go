package release

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-prism/prism/test/controlplane"
)

// With these flags a cleanup is made at once, unless a stored brake holds it: one object is too few to put it on.
var eager = []string{"--cleanup-grace-period=0", "--settle-time=1h", "--leader-elect-retry-period=200ms"}

// This plays a rolling upgrade. Only a standby reads stored fights, as a new leader tries every write again.
func TestStoredConfigMapsAndTheLeaseAreStillHonoured(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a control plane")
	}
	eachFixture(t, "depot/objects.yaml", func(t *testing.T, releaseDir string, _ []byte) {
		g := NewWithT(t)
		g.SetDefaultEventuallyTimeout(time.Minute)
		g.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
		plane, err := controlplane.Start(t.Context(), controlplane.Options{Members: 1, NoFsync: true})
		g.Expect(err).NotTo(HaveOccurred())
		defer func() { plane.Stop(t.Failed()) }()
		u := upgrade{g, t, &Depot{Server: Server{Plane: plane}, Dir: filepath.Join(releaseDir, "depot")}}

		u.leaveAsTheReleaseDid()
		u.standBy()
		u.takeOver()
		u.resumeTheOtherBrake()
		u.lift()
		u.dropAnEntry()
	})
}

func (u upgrade) leaveAsTheReleaseDid() {
	ctx := u.t.Context()
	u.Expect(u.Start(ctx, "--leader-elect=false")).To(Succeed())
	u.Prism.Kill()
	u.Expect(u.Unmatch(ctx)).To(Succeed())
	u.Expect(u.Undo(ctx)).To(Succeed())
	for _, name := range []string{"brake-removals", "fights", "left-behind"} {
		u.put(u.stored(name))
	}
	// This stands in for the old leader's renewals.
	lease := u.stored("lease")
	u.Expect(unstructured.SetNestedField(lease.Object, int64(3600), "spec", "leaseDurationSeconds")).To(Succeed())
	u.put(lease)
}

func (u upgrade) standBy() {
	u.Expect(u.Restart(u.t.Context(), eager...)).To(Succeed())
	u.expectHeld()
	messages, _, err := unstructured.NestedStringMap(u.stored("fights").Object, "data")
	u.Expect(messages, err).To(HaveLen(1))
	const stopped = `objects.#(resource.name=="disputed").findings.#(reason=="WriteStopped").message`
	for _, message := range messages {
		u.Eventually(u.ask("actions -n depot", stopped)).Should(ContainSubstring(message), "the fight is not shown")
	}
	u.expectLeftBehind()
	u.Expect(u.gauge("karmada_prism_leader")()).To(BeZero(), "two replicas lead")
}

func (u upgrade) takeOver() {
	u.remove(u.stored("lease"))
	u.Expect(u.AwaitMark(u.t.Context(), "rb/disputed-configmap")).To(Succeed())
	u.awaitGone("karmada-system", "cm/"+u.stored("fights").GetName())
	u.expectBrakeOn("brake-removals")
	u.expectLeftBehind()
}

func (u upgrade) resumeTheOtherBrake() {
	u.Prism.Kill()
	brake := u.stored("brake-rewrites")
	u.remove(brake)
	u.put(brake)
	u.Expect(u.Restart(u.t.Context(), append(eager, "--leader-elect=false")...)).To(Succeed())
	u.expectBrakeOn("brake-rewrites")
}

func (u upgrade) lift() {
	listed, _ := u.Plane.Karmada.Kubectl(u.t.Context(), "prism", "actions") // It exits 1, as something is due.
	command := regexp.MustCompile(`prism actions .*--lift-brake=1-\w+`).FindString(listed)
	u.Expect(command).NotTo(BeEmpty(), listed)
	u.Expect(u.Kubectl(u.t.Context(), strings.Fields(command)...)).To(Succeed())
	u.awaitGone("depot", "rb/held-configmap")
}

// dropAnEntry needs today's Prism to own the fields that the release applied.
func (u upgrade) dropAnEntry() {
	ctx := u.t.Context()
	u.Expect(u.Kubectl(ctx, "delete", "clusterrole/depot-reader")).To(Succeed())
	u.Expect(u.Kubectl(ctx, "apply", "-f", filepath.Join(u.Dir, "keep.yaml"))).To(Succeed())
	u.Eventually(u.ask("left-behind", "items.#.resource.name")).
		Should(MatchJSON(`["depot-reader"]`), "an object that is managed again stays listed")
}

func (u upgrade) expectHeld() {
	u.Eventually(u.ask("actions -n depot", "objects.#(heldByBrake==true)#.resource.name")).
		Should(MatchJSON(`["held"]`), "the brake is not shown")
}

func (u upgrade) expectBrakeOn(stored string) {
	u.Eventually(u.gauge("karmada_prism_reconcile_repairs_held")).Should(Equal(1.0), "%s is not resumed", stored)
	u.expectHeld()
}

// expectLeftBehind checks the entries, and by a preview, the keys under which an object's entry is looked up.
func (u upgrade) expectLeftBehind() {
	listed := gjson.Parse(u.ask("left-behind", "@this")()).Value()
	u.Expect(lost("", gjson.ParseBytes(u.read("left-behind-output.json")).Value(), listed)).To(BeEmpty())
	const foreseen = `objects.#(findingsIntroduced.#(reason=="LeftInMember"))#.resource.name`
	u.Eventually(u.ask("diff -f keep.yaml", foreseen)).
		Should(And(ContainSubstring(`"kept"`), ContainSubstring(`"depot-reader"`)), "no refusal is foreseen")
}
