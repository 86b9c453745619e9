package e2e

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
)

// The archive's own tests take it on trust that an API server treats an apply's preconditions so.
var _ = Describe("The history's ConfigMaps", func() {
	It("are neither overwritten nor brought back by a writer that is behind", func() {
		usePrism(observe)
		namespace := newNamespace()
		open := func() (*archive.Archive, *atomic.Int32) {
			entries := &atomic.Int32{}
			a := archive.New(kubeClient.CoreV1(), namespace, archive.Limits{Bytes: 1 << 20}, archive.Receiver{
				Entry: func(_, _ string, entry *prismv1alpha1.PropagationChange) {
					if entry == nil {
						entries.Add(-1)
					} else {
						entries.Add(1)
					}
				},
			})
			Expect(a.Load(ctx)).To(Succeed())
			return a, entries
		}
		add := func(to *archive.Archive, n int) {
			part := archive.Part{Namespace: "shop", Name: fmt.Sprint("entry-", n)}
			now := metav1.NewMicroTime(time.Now())
			part.Effects = []prismv1alpha1.Effect{{Object: prismv1alpha1.ObjectReference{Kind: "ConfigMap", Name: "web"}, Time: now, LastTime: now}}
			Expect(to.Append(ctx, archive.Batch{Parts: []archive.Part{part}})).To(Succeed())
		}
		first, _ := open()
		second, _ := open()
		follower, followed := open()
		following, stop := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { follower.Follow(following) })
		DeferCleanup(func() { stop(); running.Wait() })

		for n := range 60 {
			add([]*archive.Archive{first, second}[n%2], n)
		}
		Eventually(followed.Load).Should(BeEquivalentTo(60))
		_, stored := open()
		Expect(stored.Load()).To(BeEquivalentTo(60))

		Expect(kubeClient.CoreV1().ConfigMaps(namespace).
			DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: prismv1alpha1.HistoryLabel})).To(Succeed())
		Eventually(followed.Load).Should(BeZero())
		add(second, 60)
		Eventually(followed.Load).Should(BeEquivalentTo(1))
		_, gaps := follower.Coverage(archive.Scope{Namespace: "shop"})
		Expect(gaps).To(BeEmpty())
	})
})
