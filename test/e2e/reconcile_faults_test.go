package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

func faultSpecs(mode string, s *scene) {
	// CI runs each of these faults in one mode, and leaves the other to the soak.
	slowIn := func(slowMode string) Labels { return map[string]Labels{slowMode: {"soak"}}[mode] }

	It("the Karmada API server and its webhook restart in mid-change", slowIn(assist), func() {
		u := s.upheaval()
		plane.Component(controlplane.Webhook).Kill()
		DeferCleanup(plane.Component(controlplane.Webhook).Start, ctx)
		u.begin()
		Eventually(reconcileMetric(prism, "actions_total", "result", "failed")).Should(BeNumerically(">", 0))
		Expect(plane.Component(controlplane.KarmadaAPIServer).Restart(ctx)).To(Succeed())
		Expect(plane.Component(controlplane.Webhook).Start(ctx)).To(Succeed())
		Expect(prism.Route(ctx)).To(Succeed())
		u.expectOver()
	})

	It("a member is unreachable, and discovery partly fails", slowIn(assist), func() {
		u := s.upheaval()
		s.brokenAPIService(s.ns)
		member := plane.Component(member1.Name)
		member.Kill()
		DeferCleanup(member.Start, ctx)
		u.begin()
		Eventually(u.doomed.work(member1).field(plane.Karmada, "metadata", "deletionTimestamp")).ShouldNot(BeNil())
		Expect(member.Start(ctx)).To(Succeed())
		Expect(plane.WaitForClusters(ctx)).To(Succeed())
		u.expectOver()
	})

	It("writes meet conflicts and throttling", slowIn(assist), func() {
		u := s.upheaval()
		writes := recordPrismWrites()
		release := s.throttlePrism()
		churning, stop := context.WithCancel(ctx)
		var churn sync.WaitGroup
		DeferCleanup(func() { stop(); churn.Wait() })
		churn.Go(func() {
			random := seededRandom()
			contested := []thing{u.doomed.binding(), u.spared.binding(), u.handed.binding(), u.handed, u.dependency.work(member1)}
			for i := 0; churning.Err() == nil; i++ {
				_ = contested[i%len(contested)].tryPatch(churning, fmt.Sprintf(`{"metadata":{"annotations":{"churn":"%d"}}}`, i)) // some get deleted
				time.Sleep(time.Duration(random.IntN(50)) * time.Millisecond)
			}
		})
		u.begin()
		// The write is sent again a second later, by when the churn has outdated it.
		Eventually(writes).Should(ContainElement(And(HaveField("Code", http.StatusTooManyRequests), HaveField("Name", HavePrefix(u.handed.name)))))
		release()
		Eventually(writes).Should(ContainElement(HaveField("Code", http.StatusConflict)))
		stop()
		u.expectOver()
	})

	It("one object's writes are refused, and it backs off alone", slowIn(assist), func() {
		refused, other := s.configMap("refused"), s.configMap("other")
		allow := s.refuseWrites(refused.binding())
		s.policy(placing{name: "all", selects: s.everything()})
		Eventually(refused.events("ActionFailed")).Should(ContainElement(HaveField("Message", ContainSubstring("not this one"))))
		expectIn(member1, other)
		allow()
		expectIn(member1, refused)
	})

	// In assist, Karmada's own controllers show what is right.
	It("a binding's update is refused, and its Works still follow a new schedule", slowIn(assist), func() {
		web := s.deployment("web")
		s.policy(placing{name: "web", selects: byName(web), spec: tree{"placement": tree{
			"clusterAffinity":   tree{"clusterNames": []string{member1.Name, member2.Name}},
			"spreadConstraints": []tree{{"spreadByField": "cluster", "minGroups": 1, "maxGroups": 1}},
		}}})
		expectPropagated(web)
		from, to := web.onlyMember()
		s.limitReplicas(web.binding(), 5)
		web.patch(`{"spec":{"replicas":9,"minReadySeconds":7}}`)
		Eventually(web.view).Should(showFinding(finding.WriteRefused.Code))
		Consistently(web.field(from, "spec", "minReadySeconds"), 2*shortWait).Should(BeNil())

		web.binding().patch(`{"spec":{"clusters":[{"name":%q,"replicas":1}]}}`, to.Name)
		Eventually(web.field(to, "spec")).Should(And(
			HaveKeyWithValue("replicas", BeEquivalentTo(1)), HaveKeyWithValue("minReadySeconds", BeEquivalentTo(7))))
		expectGone(from, web)
		Expect(web.binding().field(plane.Karmada, "spec", "replicas")()).To(BeEquivalentTo(1))

		web.patch(`{"spec":{"replicas":4}}`)
		Eventually(web.binding().field(plane.Karmada, "spec", "replicas")).Should(BeEquivalentTo(4))
		expectPropagated(web)
	})

	It("a CRD is deleted", slowIn(assist), func() {
		crd := s.widgetKind(on(plane.Karmada, member1), "v1")
		widget, settings := s.widget("v1", "gadget"), s.configMap("settings")
		s.policy(placing{name: "all", selects: s.everything(), onUnmatch: "Delete"})
		expectIn(member1, widget)
		copies := expectIn(member1, settings)

		crd.remove()
		expectGone(plane.Karmada, crd)
		// The garbage collector may not know so new a kind, and then the binding outlives its template.
		Eventually(func() bool {
			status, err := widget.view()
			return apierrors.IsNotFound(err) || err == nil && (status.State == prismv1alpha1.StateOrphaned || status.State == prismv1alpha1.StateUnknown)
		}).Should(BeTrue())
		widget.binding().remove()
		expectUnbound(widget)
		expectPropagated(settings)
		expectKept(copies)
	})

	It("a template is recreated under its name, or deleted together with its policy", slowIn(assist), func() {
		reborn := s.configMap("reborn")
		s.policy(placing{name: "wildcard", selects: []tree{{"apiVersion": "*", "kind": "*", "name": reborn.name}}, onUnmatch: "Delete"})
		bystander := s.configMap("bystander")
		s.policy(placing{name: "bystander", selects: byName(bystander), onUnmatch: "Delete"})
		var doomed []thing
		var pairs [][2]thing
		for i := range 4 {
			t := s.configMap(fmt.Sprint("doomed", i))
			selects := byName(t)
			if i%2 == 0 {
				selects[0]["kind"] = "*"
			}
			doomed = append(doomed, t)
			pairs = append(pairs, [2]thing{t, s.policy(placing{name: t.name, selects: selects, onUnmatch: "Delete"})})
		}
		expectIn(member1, append(doomed, reborn)...)
		copies := expectIn(member1, bystander)

		random := seededRandom()
		for _, pair := range pairs {
			first := random.IntN(2)
			pair[first].remove()
			pair[1-first].remove()
		}
		reborn.remove()
		s.create(reborn, tree{"data": tree{"from": "rebirth"}})
		Eventually(reborn.field(member1, "data", "from")).Should(Equal("rebirth"))
		expectUnbound(doomed...)
		expectGone(member1, doomed...)
		expectPropagated(reborn)
		expectKept(copies, expectIn(member1, reborn))
	})

	It("a dependency from a customization outlasts a restart, and an error in the script", slowIn(assist), func() {
		customization := thing{"config.karmada.io/v1alpha1", "ResourceInterpreterCustomization", "", s.ns}
		customize := func(body string) {
			s.create(customization, tree{"spec": tree{
				"target":         tree{"apiVersion": "apps/v1", "kind": "Deployment"},
				"customizations": tree{"dependencyInterpretation": tree{"luaScript": "function GetDependencies(o) " + body + " end"}},
			}})
		}
		customize(`return {{apiVersion="v1", kind="Service", namespace=o.metadata.namespace, name=o.metadata.name}}`)
		service := s.create(thing{"v1", "Service", s.ns, "web"}, tree{"spec": tree{"clusterIP": "None"}})
		web := s.deployment("web")
		s.policy(placing{name: "web", selects: byName(web), spec: tree{"propagateDeps": true}})
		copies := expectIn(member1, web, service)
		expectPropagated(web, service)

		Expect(prism.Restart(ctx)).To(Succeed())
		expectPropagated(web, service)
		customize(`error("broken")`)
		Eventually(web.view).Should(showFinding(finding.ScriptFailed.Code))
		expectKept(copies)
	})

	It("nothing is written once converged, also after Karmada or Prism restarts", func() {
		dependency, stale := s.configMap("quiet-dependency"), s.configMap("quiet-stale")
		things := []thing{s.deployment("quiet-web", dependency, stale), s.clusterRole("quiet-concrete"), s.clusterRole("quiet-wildcard"), s.deployment("quiet-wildcard")}
		dependency.leaveScene()
		stale.leaveScene()
		target, setLabel := s.labelCluster(member1)
		s.override("blue", nil, target)
		gone := s.policy(placing{name: "gone", selects: byName(stale), to: on(member2)})
		s.policy(placing{name: "concrete", clusterWide: true, selects: byName(things[:2]...), onUnmatch: "Delete", spec: tree{"propagateDeps": true, "conflictResolution": "Overwrite"}})
		s.policy(placing{name: "wildcard", clusterWide: true, selects: s.everything(), onUnmatch: "Preserve"})
		things = append(things, dependency)
		copies := expectIn(member1, append(things, stale)...)
		expectIn(member2, stale)
		gone.remove()
		setLabel(true)
		Eventually(dependency.tint(member1)).Should(Equal("blue"))
		Eventually(stale.binding().field(plane.Karmada, "spec", "conflictResolution")).Should(Equal("Overwrite"))
		expectStockIdle()
		expectPropagated(things...)
		expectSettled(prismv1alpha1.StateStale, stale)

		writes := recordPrismWrites()
		Expect(plane.Component(controlplane.ControllerManager).Restart(ctx)).To(Succeed())
		expectStockIdle()
		expectKept(copies)
		Expect(prism.Restart(ctx)).To(Succeed())
		expectPropagated(things...)
		expectKept(copies)
		Expect(writes()).NotTo(ContainElement(And(HaveField("Name", ContainSubstring("quiet-")), Not(HaveField("Resource", "events")))))
	})

	It("Prism is killed after every step of a cleanup and a handover", slowIn(full), func() {
		u := s.upheaval()
		// At this rate the kill comes before the next write.
		slow := controlplane.PrismOptions{Mode: mode, NoWait: true, Flags: briskFlags(
			"--reconcile-qps=10", "--reconcile-burst=1", "--events=", "--settle-time=0", "--cleanup-grace-period=0")}
		prism.Kill()
		u.begin()
		lives := 0
		for ; !u.writesDone(); lives++ {
			Expect(lives).To(BeNumerically("<", 100), "Prism makes no progress")
			writes := recordPrismWrites()
			Expect(prism.RestartWith(ctx, slow)).To(Succeed())
			Eventually(func() (bool, error) {
				made, err := writes()
				return slices.ContainsFunc(made, func(w controlplane.Write) bool {
					return w.Resource != "apiservices" && w.Namespace != "karmada-system"
				}) || u.writesDone(), err
			}).WithPolling(20 * time.Millisecond).Should(BeTrue())
			prism.Kill()
		}
		AddReportEntry("lives", lives)
		usePrism(mode, briskFlags()...)
		u.expectOver()
	})
}
