package e2e

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/test/controlplane"
)

// interceptedLink returns a --kubeconfig flag by which Prism's requests go to intercept, which may pass them on.
func interceptedLink(intercept func(w http.ResponseWriter, r *http.Request, karmada http.Handler)) (flag string) {
	GinkgoHelper()
	config, err := plane.Karmada.ConfigFor(controlplane.PrismUser)
	Expect(err).NotTo(HaveOccurred())
	target, err := url.Parse(config.Host)
	Expect(err).NotTo(HaveOccurred())
	karmada := httputil.NewSingleHostReverseProxy(target)
	karmada.FlushInterval, karmada.ErrorLog = -1, log.New(io.Discard, "", 0)
	// The proxy has no credentials of its own. It passes on Prism's token.
	karmada.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(config))
	Expect(err).NotTo(HaveOccurred())

	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		intercept(w, r, karmada)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	DeferCleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})

	account, err := plane.Karmada.ConfigForServiceAccount(ctx, "karmada-system", "karmada-prism")
	Expect(err).NotTo(HaveOccurred())
	account.Host, account.ServerName = server.URL, ""
	account.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	kubeconfig, err := plane.Karmada.KubeconfigFor(account)
	Expect(err).NotTo(HaveOccurred())
	return "--kubeconfig=" + kubeconfig
}

func isReconcileWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && strings.HasPrefix(r.URL.Path, "/apis/work.karmada.io/")
}

type loggedRequest struct {
	Method, Path string
	At           time.Time
}

// requestLog notes requests as they arrive.
type requestLog struct {
	mu       sync.Mutex
	requests []loggedRequest
}

// add returns how many requests there have been.
func (l *requestLog) add(r *http.Request) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, loggedRequest{r.Method, r.URL.Path, time.Now()})
	return len(l.requests)
}

func (l *requestLog) all() []loggedRequest {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}

func (l *requestLog) last() time.Time {
	all := l.all()
	return all[len(all)-1].At
}

func (l *requestLog) countWithin(from time.Time, span time.Duration) int {
	outside := func(r loggedRequest) bool { return r.At.Before(from) || r.At.After(from.Add(span)) }
	return len(slices.DeleteFunc(l.all(), outside))
}
