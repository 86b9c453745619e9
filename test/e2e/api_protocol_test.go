package e2e

import (
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

var _ = Describe("The API protocol", Label("server"), func() {
	var ns string
	BeforeEach(func() {
		usePrism(observe)
		ns = newNamespace()
	})

	It("resumes a watch, through entering and leaving a selector", func() {
		apiCreate(ns, "a")
		options := metav1.ListOptions{LabelSelector: "tier=front"}
		options.ResourceVersion = apiList(ns, options).ResourceVersion
		events := apiWatch(ns, options)

		apiSetTier(ns, "a", "back")
		left := apiNext(events, watch.Deleted, "configmap:a")
		Expect(left.Labels).To(HaveKeyWithValue("tier", "front"))
		apiSetTier(ns, "a", "front")
		entered := apiNext(events, watch.Added, "configmap:a")
		By("sending nothing for a change that leaves the view as it is")
		kubectl("-n", ns, "patch", "configmap", "a", "-p", `{"data":{"key":"value"}}`)
		apiCreate(ns, "b")
		apiNext(events, watch.Added, "configmap:b")
		apiDelete(ns, "a")
		deleted := apiNext(events, watch.Deleted, "configmap:a")
		Expect(deleted.UID).To(Equal(entered.UID))

		options.ResourceVersion = left.ResourceVersion
		replay := apiWatch(ns, options)
		Expect(apiNext(replay, watch.Added, "configmap:a")).To(Equal(entered))
		apiNext(replay, watch.Added, "configmap:b")
		Expect(apiNext(replay, watch.Deleted, "configmap:a")).To(Equal(deleted))
	})

	It("streams a list, and ends it with a bookmark even when it is empty", func() {
		apiCreate(ns, "a")
		options := metav1.ListOptions{SendInitialEvents: ptr.To(true), AllowWatchBookmarks: true, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}
		events := apiWatch(ns, options)
		apiNext(events, watch.Added, "configmap:a")
		Expect(apiNext(events, watch.Bookmark, "").Annotations).To(HaveKeyWithValue(metav1.InitialEventsAnnotationKey, "true"))

		options.LabelSelector = "tier=none"
		Expect(apiNext(apiWatch(ns, options), watch.Bookmark, "").ResourceVersion).NotTo(BeEmpty())

		options.LabelSelector, options.SendInitialEvents = "", ptr.To(false)
		events = apiWatch(ns, options)
		apiCreate(ns, "b")
		apiNext(events, watch.Added, "configmap:b")
	})

	It("pages on one snapshot", func() {
		apiCreate(ns, "a", "b", "c", "d")
		first := apiList(ns, metav1.ListOptions{Limit: 2})
		Expect(apiNames(first)).To(Equal([]string{"configmap:a", "configmap:b"}))
		Expect(first.RemainingItemCount).To(HaveValue(BeEquivalentTo(2)))
		apiDelete(ns, "c")
		apiCreate(ns, "e")
		second := apiList(ns, metav1.ListOptions{Limit: 2, Continue: first.Continue})
		Expect(apiNames(second)).To(Equal([]string{"configmap:c", "configmap:d"}))
		Expect(second.ListMeta).To(Equal(metav1.ListMeta{ResourceVersion: first.ResourceVersion}))
		Expect(kubectl("get", "eb", "-n", ns, "--chunk-size=1", "--no-headers")).To(MatchRegexp(`(?s)^configmap:a .*:b .*:d .*:e `))
	})

	It("selects by field, within a namespace and across them", func() {
		apiPropagate(ns)
		apiCreate(ns, "loose")
		apiCreate(newNamespace(), "elsewhere")
		for selector, want := range map[string]string{
			"status.state=Unmatched": "configmap:loose", "cluster=member1": "configmap:web", "matchedPolicy=propagationpolicy:web": "configmap:web",
		} {
			Expect(apiNames(apiList(ns, metav1.ListOptions{FieldSelector: selector}))).To(ConsistOf(want))
			Expect(apiNames(apiList("", metav1.ListOptions{FieldSelector: selector + ",metadata.namespace=" + ns}))).To(ConsistOf(want))
		}
	})

	It("names what is wrong with a request", func() {
		apiCreate(ns, "a")
		views := prismClient.EffectiveBindings(ns)
		for message, options := range map[string]metav1.ListOptions{
			`field "spec.x": use metadata.name, metadata.namespace, cluster, clusterHealth, failedUnder, heldBy, lostBy, matchedPolicy, onlyIn, problem, skippedUnder, status.health, status.state`: {FieldSelector: "spec.x=1"},
			"invalid continue token":  {Continue: "nonsense"},
			"invalid resourceVersion": {ResourceVersion: "soon"},
		} {
			Expect(apiError(views.List(ctx, options))).To(And(MatchError(apierrors.IsBadRequest, "IsBadRequest"), MatchError(ContainSubstring(message))))
		}
		Eventually(apiWatch(ns, metav1.ListOptions{ResourceVersion: "1"})).Should(Receive(apiBeExpiredEvent()))
		Expect(apiError(tryKubectl("get", "eb", "-n", ns, "a"))).To(MatchError(ContainSubstring(`did you mean "configmap:a"?`)))
		Expect(apiError(views.GetManifests(ctx, "a", prismv1alpha1.ManifestsOptions{}))).To(MatchError(ContainSubstring(`did you mean "configmap:a"?`)))
		Expect(apiError(views.GetManifests(ctx, "configmap:a", prismv1alpha1.ManifestsOptions{Cluster: "mars"}))).To(And(
			beNotFound(), MatchError(ContainSubstring(`does not go to cluster "mars"`))))
	})

	It("loses no event of 200 watchers, while another is not read", func() {
		const watchers, changes = 200, 50
		apiCreate(ns, "a")
		options := metav1.ListOptions{ResourceVersion: apiList(ns, metav1.ListOptions{}).ResourceVersion}
		stalled := apiWatch(ns, options)
		var complete atomic.Int32
		var reading sync.WaitGroup
		DeferCleanup(reading.Wait)
		for range watchers {
			events := apiWatch(ns, options)
			reading.Go(func() {
				for i := range changes {
					view, ok := (<-events).Object.(*prismv1alpha1.EffectiveBinding)
					if !ok || view.Labels["tier"] != strconv.Itoa(i) {
						return
					}
				}
				complete.Add(1)
			})
		}
		Eventually(apiMetric(prism, "karmada_prism_watchers", "resource", "effectivebindings")).Should(BeNumerically(">", watchers))

		// Waiting for each change keeps Prism from merging it with the next.
		pace := apiWatch(ns, options)
		for i := range changes {
			apiSetTier(ns, "a", strconv.Itoa(i))
			Eventually(pace).WithPolling(time.Millisecond).Should(Receive())
		}
		Eventually(complete.Load).Should(BeEquivalentTo(watchers))
		Expect(apiNext(stalled, watch.Modified, "configmap:a").Labels).To(HaveKeyWithValue("tier", "0"))
	})
})
