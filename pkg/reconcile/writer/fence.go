package writer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
)

// Lease returns an error unless this replica may send a write now. Otherwise it
// returns when the write must be over, or the zero time if there is no limit.
type Lease func() (end time.Time, err error)

// NoElection is the Lease of a replica that has no rival.
func NoElection() (time.Time, error) { return time.Time{}, nil }

// errNotSent is the error of a write that the Lease stopped.
var errNotSent = errors.New("the write was not sent")

// Fence checks the Lease in the HTTP transport. That is after the wait for the
// rate limit, and before each retry as well.
type Fence struct {
	// lease is nil before the first term.
	lease atomic.Pointer[Lease]
}

// Begin starts a term as leader.
func (f *Fence) Begin(lease Lease) { f.lease.Store(&lease) }

// Config returns a copy of config whose clients are behind the fence.
func (f *Fence) Config(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Timeout = requestTimeout
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return fencedTransport{f, next} })
	return config
}

func (f *Fence) check() (time.Time, error) {
	lease := f.lease.Load()
	if lease == nil {
		return time.Time{}, errors.New("this replica has not led yet")
	}
	return (*lease)()
}

type unfencedKey struct{}

// unfenced marks the one kind of write that may follow a term: taking back its own.
func unfenced(ctx context.Context) context.Context {
	return context.WithValue(ctx, unfencedKey{}, true)
}

type fencedTransport struct {
	fence *Fence
	next  http.RoundTripper
}

func (t fencedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method == http.MethodGet || req.Context().Value(unfencedKey{}) != nil {
		return t.next.RoundTrip(req)
	}
	end, err := t.fence.check()
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, fmt.Errorf("%w: %w", errNotSent, err)
	}
	if end.IsZero() {
		return t.next.RoundTrip(req)
	}
	ctx, cancel := context.WithDeadline(req.Context(), end)
	req = req.Clone(ctx)
	// The API server gives up at the same time, even if it does not notice that the client has.
	query := req.URL.Query()
	query.Set("timeout", min(max(time.Until(end).Truncate(time.Millisecond), time.Millisecond), requestTimeout).String())
	req.URL.RawQuery = query.Encode()
	response, err := t.next.RoundTrip(req)
	if err != nil {
		cancel()
		return nil, err
	}
	response.Body = cancelOnClose{response.Body, cancel}
	return response, nil
}

// cancelOnClose keeps a request's context alive while its response is read.
type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (c cancelOnClose) Close() error {
	defer c.cancel()
	return c.ReadCloser.Close()
}
