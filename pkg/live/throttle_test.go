package live

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/state"
)

// arrival is a request that a pagedServer got.
type arrival struct {
	what string
	at   time.Time
}

// pagedServer lists ConfigMaps in three pages. Some requests are refused once, as refuse says.
type pagedServer struct {
	refuse   map[string]func(http.ResponseWriter)
	mu       sync.Mutex
	arrivals []arrival
}

func (s *pagedServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.URL.Query().Get("continue"))
	what := fmt.Sprint("page ", page)
	if r.URL.Query().Has("watch") {
		what = "watch"
	}
	s.mu.Lock()
	s.arrivals = append(s.arrivals, arrival{what, time.Now()})
	refuse := s.refuse[what]
	delete(s.refuse, what)
	s.mu.Unlock()
	switch {
	case refuse != nil:
		refuse(w)
	case what == "watch":
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	default:
		_, _ = fmt.Fprintf(w, `{"metadata":{"resourceVersion":"1","continue":%q},"items":[{"metadata":{"name":"c%d"}}]}`,
			[]string{"1", "2", ""}[page], page)
	}
}

// follow runs a feed until the server has got that many requests, and returns them.
func (s *pagedServer) follow(t *testing.T, config rest.Config, requests int) []arrival {
	t.Parallel()
	g, server := NewWithT(t), httptest.NewServer(s)
	defer server.Close()
	config.Host = server.URL
	source, err := New(&config, func(func(*state.Store)) {})
	g.Expect(err).NotTo(HaveOccurred())
	kind := state.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps"}
	var objects []state.Object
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

func TestAThrottledListWaitsAndGoesOnFromTheSamePage(t *testing.T) {
	s := &pagedServer{refuse: map[string]func(http.ResponseWriter){
		"page 1": func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "2")
			http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
		},
		"page 2": func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) },
		"watch": func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusServiceUnavailable)
		},
	}}
	g, got := NewWithT(t), s.follow(t, rest.Config{}, 7)
	var order []string
	for _, request := range got {
		order = append(order, request.what)
	}
	g.Expect(order).To(Equal([]string{"page 0", "page 1", "page 1", "page 2", "page 2", "watch", "watch"}))
	for refused, wait := range map[int]time.Duration{1: 2 * time.Second, 3: time.Second, 5: 2 * time.Second} {
		g.Expect(got[refused+1].at.Sub(got[refused].at)).To(BeNumerically(">=", wait), got[refused].what)
	}
}

func TestReadsKeepToTheRateLimit(t *testing.T) {
	// The clock starts when the client is made. The first of the four requests is the burst.
	s := &pagedServer{}
	var started time.Time
	config := rest.Config{QPS: 2, Burst: 1, WrapTransport: func(next http.RoundTripper) http.RoundTripper {
		started = time.Now()
		return next
	}}
	got := s.follow(t, config, 4)
	NewWithT(t).Expect(got[3].at.Sub(started)).To(BeNumerically(">=", 1400*time.Millisecond))
}

func TestAKindWhoseWatchStaysThrottledIsUnknownUntilItResumes(t *testing.T) {
	f := synced(t)
	known := read(f, func(r *state.Reader) bool {
		kind, _ := r.Kind(settings.GroupKind())
		return kind.Synced
	})
	f.edit(func() { f.resources[configMaps].status = http.StatusTooManyRequests })
	f.http.CloseClientConnections()
	f.Eventually(known).Should(BeFalse())
	f.edit(func() { f.resources[configMaps].status = 0 })
	f.Eventually(known).Should(BeTrue())
}

func TestAListIsWholeUntilOneFailsLate(t *testing.T) {
	g, limits := NewWithT(t), make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		limits <- r.URL.Query().Get("limit")
		_, _ = fmt.Fprint(w, `{"metadata":{},"items":[`)
	}))
	defer server.Close()
	source, err := New(&rest.Config{Host: server.URL}, func(func(*state.Store)) {})
	g.Expect(err).NotTo(HaveOccurred())
	f := source.newFeed(state.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps"}, nil)
	limit := func(asked int64) string {
		g.Expect(f.list(t.Context(), metav1.ListOptions{Limit: asked})).Error().To(MatchError(ContainSubstring("reading the list of configmaps")))
		return <-limits
	}
	f.slowList = time.Hour
	g.Expect([]string{limit(500), limit(500)}).To(HaveEach(""))
	f.slowList = 0
	// A reflector asks for no limit when it lists again.
	g.Expect([]string{limit(0), limit(0)}).To(Equal([]string{"", "500"}))
}
