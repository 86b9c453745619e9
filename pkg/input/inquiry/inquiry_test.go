package inquiry

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/input/members"
)

const stuckPod = `{"metadata": {"name": "web-0", "ownerReferences": [{"uid": "1", "controller": true}]}, "status": {
  "conditions": [{"type": "PodScheduled", "reason": "Unschedulable", "message": "\u001b[2Jno room"}]}}`

// fleet serves members by their names: "down" hangs, "vast" has pods without end, and "pull" has no proxy.
func fleet(t *testing.T) (*members.Access, *atomic.Int32) {
	t.Helper()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "application/json")
		var body string
		switch path := r.URL.Path; {
		case strings.HasSuffix(path, "/clusters/pull"):
			body = `"spec": {"syncMode": "Pull", "impersonatorSecretRef": {"name": "token"}}`
		case !strings.Contains(path, "/proxy/"):
			body = `"spec": {"syncMode": "Push", "impersonatorSecretRef": {"name": "token"}}`
		case strings.Contains(path, "/clusters/down"):
			<-r.Context().Done()
		case strings.Contains(path, "/statefulsets/"):
			body = `"metadata": {"uid": "1"}, "spec": {"selector": {"matchLabels": {"app": "web"}}}`
		case strings.Contains(path, "/clusters/vast"):
			body = `"metadata": {"continue": "more"}, "items": [` + stuckPod + `]`
		default:
			body = `"items": [` + stuckPod + `]`
		}
		_, _ = fmt.Fprintf(w, `{"apiVersion": "apps/v1", "kind": "StatefulSet", %s}`, body)
	}))
	t.Cleanup(server.Close)
	catalog := kinds.Builtin()
	objects, err := members.NewAccess(&rest.Config{Host: server.URL, QPS: -1}, catalog)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return objects, &requests
}

func viewIn(name string, health prism.Health, clusters ...string) *prism.EffectiveBinding {
	view := &prism.EffectiveBinding{}
	view.Spec.Resource = prism.ObjectReference{APIVersion: "apps/v1", Kind: "StatefulSet", Namespace: "shop", Name: name}
	for _, cluster := range clusters {
		view.Status.Clusters = append(view.Status.Clusters,
			prism.TargetCluster{Name: cluster, Work: prism.WorkApplied, Health: health})
	}
	return view
}

func TestMembersThatHangDelayNoOther(t *testing.T) {
	g := NewWithT(t)
	objects, _ := fleet(t)
	var clusters []string
	for i := range 40 {
		clusters = append(clusters, fmt.Sprint("down", i))
	}
	view := viewIn("web", prism.HealthProgressing, append(clusters, "paris")...)
	answer := Ask(t.Context(), nil, objects, 2*time.Second, []*prism.EffectiveBinding{view})[keyOf(view)]
	g.Expect(answer.Causes).To(ConsistOf(HaveField("Clusters", ConsistOf(HaveField("Name", "paris")))))
	g.Expect(answer.Unread).To(ConsistOf(And(
		HaveField("Message", "Not read: it did not answer within 2s."), HaveField("Clusters", clusters))))
}

func TestAnInterruptEndsTheAsking(t *testing.T) {
	objects, requests := fleet(t)
	ctx, interrupt := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		Ask(ctx, nil, objects, time.Hour, []*prism.EffectiveBinding{viewIn("web", prism.HealthUnhealthy, "down")})
	}()
	g := NewWithT(t)
	g.Eventually(requests.Load, time.Minute).Should(BeEquivalentTo(2))
	interrupt()
	g.Eventually(done, time.Minute).Should(BeClosed())
}

func TestCopiesThatAreWellUnknownOrBehindCostNoRequest(t *testing.T) {
	objects, requests := fleet(t)
	outdated, refused := viewIn("c", prism.HealthProgressing, "paris"), viewIn("d", prism.HealthUnhealthy, "paris")
	outdated.Status.Clusters[0].Work, refused.Status.Clusters[0].Work = prism.WorkOutdated, prism.WorkApplyFailed
	views := []*prism.EffectiveBinding{
		viewIn("a", prism.HealthHealthy, "paris"), viewIn("b", prism.HealthUnknown, "down"), outdated, refused,
	}
	g := NewWithT(t)
	g.Expect(Ask(t.Context(), nil, objects, time.Minute, views)).To(BeEmpty())
	g.Expect(requests.Load()).To(BeZero())
}

func TestWhatIsLeftUnreadIsSaidAndMembersTextStaysText(t *testing.T) {
	g := NewWithT(t)
	objects, _ := fleet(t)
	var views []*prism.EffectiveBinding
	for i := range mostObjects + 1 {
		views = append(views, viewIn(fmt.Sprint("web", i), prism.HealthUnhealthy, "pull", "vast"))
	}
	found := Ask(t.Context(), nil, objects, time.Minute, views)
	g.Expect(found[keyOf(views[mostObjects])]).To(And(HaveField("Causes", BeEmpty()),
		HaveField("Unread", ConsistOf(HaveField("Message", notAsked.Message)))))

	var out strings.Builder
	tree := display.NewNode()
	tree.AddDiagnosis(found[keyOf(views[0])].Diagnosis())
	(&display.Printer{Out: &out}).Tree(tree)
	g.Expect(out.String()).To(And(
		ContainSubstring(`vast says: \x1b[2Jno room`), ContainSubstring("pull  Not read: Karmada has no proxy"),
		ContainSubstring("vast  There may be more: only the first %d pods", members.MostListed)))
}
