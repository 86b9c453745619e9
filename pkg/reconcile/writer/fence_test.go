package writer

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

var errTermOver = errors.New("the term is over")

func fenceWith(lease Lease) *Fence {
	f := &Fence{}
	f.Begin(lease)
	return f
}

func fencedClient(t *testing.T, lease Lease, serve http.HandlerFunc) *client {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	c, err := newClient(fenceWith(lease).Config(&rest.Config{Host: server.URL}))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return c
}

var someWrite = &Request{
	Location: Location{schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, "ns", "a"},
	Method:   http.MethodPost, Body: []byte("{}"),
}

func TestNoWriteIsSentOrRetriedAfterTheTerm(t *testing.T) {
	g := NewWithT(t)
	var writes atomic.Int32
	untilFirstWrite := func() (time.Time, error) {
		if writes.Load() > 0 {
			return time.Time{}, errTermOver
		}
		return time.Now().Add(time.Minute), nil
	}
	c := fencedClient(t, untilFirstWrite, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			writes.Add(1)
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, "{}")
	})
	for range 2 {
		_, err := c.Send(t.Context(), someWrite)
		g.Expect(err).To(MatchError(errNotSent))
	}
	g.Expect(writes.Load()).To(BeEquivalentTo(1))
	g.Expect(c.Get(t.Context(), someWrite.Location)).NotTo(BeNil())
}

func TestAWriteIsGivenUpAtBothEndsWhenTheLeaseEnds(t *testing.T) {
	g, timeouts := NewWithT(t), make(chan string, 1)
	oneSecond := func() (time.Time, error) { return time.Now().Add(time.Second), nil }
	c := fencedClient(t, oneSecond, func(_ http.ResponseWriter, r *http.Request) {
		timeouts <- r.URL.Query().Get("timeout")
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	_, err := c.Send(t.Context(), someWrite)
	g.Expect(err).To(MatchError(context.DeadlineExceeded))
	g.Expect(time.ParseDuration(<-timeouts)).To(BeNumerically("<=", time.Second))
}
