package cluster

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// arrival is a request that a listServer got.
type arrival struct {
	what string
	at   time.Time
}

// listServer lists three ConfigMaps. It refuses some requests, by their number.
type listServer struct {
	refuse   map[int]func(http.ResponseWriter)
	mu       sync.Mutex
	arrivals []arrival
}

func (s *listServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	what := "list"
	if r.URL.Query().Has("watch") {
		what = "watch"
	}
	s.mu.Lock()
	s.arrivals = append(s.arrivals, arrival{what, time.Now()})
	refuse := s.refuse[len(s.arrivals)-1]
	s.mu.Unlock()
	switch {
	case refuse != nil:
		refuse(w)
	case what == "watch":
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	default:
		_, _ = fmt.Fprint(w, `{"metadata":{"resourceVersion":"1"},"items":[
			{"metadata":{"name":"a"}},{"metadata":{"name":"b"}},{"metadata":{"name":"c"}}]}`)
	}
}

// follow runs a feed until the server has got that many requests, and returns them.
func (s *listServer) follow(t *testing.T, config rest.Config, requests int) []arrival {
	t.Parallel()
	g, server := NewWithT(t), httptest.NewServer(s)
	defer server.Close()
	config.Host = server.URL
	source, err := New(&config, func(func(*store.Store)) {})
	g.Expect(err).NotTo(HaveOccurred())
	kind := model.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps"}
	var objects []model.Object
	f := source.newFeed(kind, func(c change) { objects = append(objects, c.put...) })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var running sync.WaitGroup
	running.Go(func() { f.run(ctx) })
	g.Eventually(func() int {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.arrivals)
	}, time.Minute).Should(BeNumerically(">=", requests))
	cancel()
	running.Wait()
	g.Expect(objects).To(HaveLen(3))
	return slices.Clone(s.arrivals)
}

func TestAThrottledListWaitsAndAsksAgain(t *testing.T) {
	s := &listServer{refuse: map[int]func(http.ResponseWriter){
		0: func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "2")
			http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
		},
		1: func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) },
		3: func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusServiceUnavailable)
		},
	}}
	g, got := NewWithT(t), s.follow(t, rest.Config{}, 5)
	var order []string
	for _, request := range got {
		order = append(order, request.what)
	}
	g.Expect(order).To(Equal([]string{"list", "list", "list", "watch", "watch"}))
	for refused, wait := range map[int]time.Duration{0: 2 * time.Second, 1: time.Second, 3: 2 * time.Second} {
		g.Expect(got[refused+1].at.Sub(got[refused].at)).To(BeNumerically(">=", wait), got[refused].what)
	}
}

func TestListsKeepToTheRateLimit(t *testing.T) {
	fail := func(w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) }
	s := &listServer{refuse: map[int]func(http.ResponseWriter){0: fail}}
	// The clock starts when the client is made. The first list is the burst.
	var started time.Time
	config := rest.Config{QPS: 0.5, Burst: 1, WrapTransport: func(next http.RoundTripper) http.RoundTripper {
		started = time.Now()
		return next
	}}
	got := s.follow(t, config, 3)
	NewWithT(t).Expect(got[1].at.Sub(started)).To(BeNumerically(">=", 1900*time.Millisecond))
}

func TestAKindWhoseWatchStaysThrottledIsUnknownUntilItResumes(t *testing.T) {
	f := synced(t)
	known := read(f, func(r *store.Reader) bool {
		kind, _ := r.Kind(settings.GroupKind())
		return kind.Synced
	})
	f.edit(func() { f.resources[configMaps].status = http.StatusTooManyRequests })
	f.http.CloseClientConnections()
	f.Eventually(known).Should(BeFalse())
	f.edit(func() { f.resources[configMaps].status = 0 })
	f.Eventually(known).Should(BeTrue())
}

func TestAListIsWholeOrItIsNone(t *testing.T) {
	for answer, cause := range map[string]string{
		`{"metadata":{},"items":[{"metadata":{"name":"a"}}`:                    "reading the list of configmaps",
		`{"metadata":{"continue":"more"},"items":[{"metadata":{"name":"a"}}]}`: "only a part of the list of configmaps",
	} {
		g, queries := NewWithT(t), make(chan string, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			queries <- r.URL.RawQuery
			_, _ = fmt.Fprint(w, answer)
		}))
		t.Cleanup(server.Close)
		source, err := New(&rest.Config{Host: server.URL}, func(func(*store.Store)) {})
		g.Expect(err).NotTo(HaveOccurred())
		f := source.newFeed(model.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps"}, nil)
		g.Expect(f.list(t.Context(), metav1.ListOptions{Limit: 500, ResourceVersion: "0"})).Error().To(MatchError(ContainSubstring(cause)))
		g.Expect(<-queries).To(BeEmpty(), "neither a page nor a cached list")
	}
}
