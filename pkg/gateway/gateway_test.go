package gateway

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/NYTimes/gziphandler"
	"github.com/gorilla/websocket"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
)

func TestGateway(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Gateway")
}

const listPath = apiPath + "v1alpha1/effectivebindings"

// apiServer returns the config of a server that records its requests.
func apiServer() (*rest.Config, chan *http.Request) {
	seen := make(chan *http.Request, 10)
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- r }))
	DeferCleanup(server.Close)
	config := &rest.Config{Host: server.URL, BearerToken: "from-kubeconfig"}
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return config, seen
}

func ask(handler http.Handler, method, target string, header http.Header) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(GinkgoT().Context(), method, target, nil)
	if header != nil {
		request.Header = header
	}
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

func stockDashboard(w http.ResponseWriter, r *http.Request) {
	switch {
	case websocket.IsWebSocketUpgrade(r):
		if connection, err := (&websocket.Upgrader{}).Upgrade(w, r, nil); err == nil {
			kind, message, _ := connection.ReadMessage()
			_ = connection.WriteMessage(kind, bytes.ToUpper(message))
			_ = connection.Close()
		}
	case strings.Contains(r.URL.Path, "/api"):
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, "stock "+r.RequestURI+" </body>")
	default:
		gziphandler.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = io.WriteString(w, "<html><body>"+strings.Repeat("stock ", 1000)+"</body></html>")
		})).ServeHTTP(w, r)
	}
}

var _ = DescribeTableSubtree("The dashboard gateway", func(prefix string) {
	var (
		handler http.Handler
		seen    chan *http.Request
		stock   *httptest.Server
	)
	BeforeEach(func() {
		var config *rest.Config
		config, seen = apiServer()
		config.Impersonate.UserName = "admin"
		stock = httptest.NewServer(http.HandlerFunc(stockDashboard))
		DeferCleanup(stock.Close)
		upstream, err := url.Parse(stock.URL + prefix + "/")
		Expect(err).NotTo(HaveOccurred())
		handler, err = newDashboard(config, upstream)
		Expect(err).NotTo(HaveOccurred())
	})

	It("forwards the browser's token and no other identity", func() {
		header := bearer("from-browser")
		header.Set("Cookie", "a=b")
		header.Set("Impersonate-Group", "system:masters")
		Expect(ask(handler, "GET", prefix+listPath+"?limit=5", header)).To(HaveHTTPStatus(200))
		request := <-seen
		Expect(request.RequestURI).To(Equal(listPath + "?limit=5"))
		Expect(request.Header.Get("Authorization")).To(Equal("Bearer from-browser"))
		Expect(request.Header).NotTo(HaveKey(Or(Equal("Cookie"), HavePrefix("Impersonate"))))
	})

	It("reads the view behind causes as the browser's user alone", func() {
		const view = apiPath + "v1alpha1/namespaces/shop/effectivebindings/deployment.apps:web"
		for _, token := range []string{"alice", "bob"} {
			ask(handler, "GET", prefix+view+"/causes", bearer(token))
			var request *http.Request
			Expect(seen).To(Receive(&request))
			Expect(request.URL.Path).To(Equal(view))
			Expect(request.Header.Get("Authorization")).To(Equal("Bearer " + token))
			Expect(request.Header).NotTo(HaveKey(HavePrefix("Impersonate")))
		}
	})

	DescribeTable("keeps from the API server", func(method, path string, header http.Header, code int) {
		Expect(ask(handler, method, prefix+path, header)).To(HaveHTTPStatus(code))
		Expect(seen).To(BeEmpty())
	},
		Entry("a request without a token", "GET", listPath, nil, 401),
		Entry("an empty token", "GET", listPath, bearer(" "), 401),
		Entry("another group", "GET", "/apis/apps/v1/deployments", bearer("t"), 200),
		Entry("a group with a longer name", "GET", "/apis/karmada-prism.io.example/v1", bearer("t"), 200),
		Entry("escaped dots", "GET", apiPath+"%2e%2e/%2e%2e/api/v1/secrets", bearer("t"), 404),
		Entry("escaped slashes", "GET", apiPath+"..%2f..%2fapi/v1/secrets", bearer("t"), 404),
		Entry("causes without a token", "GET", apiPath+"v1alpha1/clustereffectivebindings/a/causes", nil, 401),
		Entry("causes of a name with slashes", "GET", apiPath+"v1alpha1/clustereffectivebindings/..%2f..%2fapi/causes", bearer("t"), 400),
		Entry("causes in a namespace of dots", "GET", apiPath+"v1alpha1/namespaces/%2e%2e/effectivebindings/a/causes", bearer("t"), 400),
		Entry("a delete", "DELETE", listPath, bearer("t"), 405),
	)

	It("adds a link to the dashboard's documents, compressed or not", func() {
		response := ask(handler, "GET", prefix+"/overview", http.Header{"Accept": {"text/html"}, "Accept-Encoding": {"gzip"}})
		Expect(response.Body.String()).To(HaveSuffix(`<a id="prism-link" href="` + prefix + `/prism/">Prism</a></body></html>`))
	})

	It("leaves other responses and their URLs alone", func() {
		target := prefix + "/api/v1/a%2Fb?x=1;y=2"
		Expect(ask(handler, "GET", target, http.Header{"Accept": {"text/html"}})).To(HaveHTTPBody("stock " + target + " </body>"))
	})

	It("passes websockets through", func() {
		front := httptest.NewServer(handler)
		DeferCleanup(front.Close)
		connection, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(front.URL, "http")+prefix+"/api/v1/terminal", nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(response.Body.Close()).To(Succeed())
		DeferCleanup(connection.Close)
		Expect(connection.WriteMessage(websocket.TextMessage, []byte("ls"))).To(Succeed())
		_, message, err := connection.ReadMessage()
		Expect(string(message), err).To(Equal("LS"))
	})

	It("serves the page under a strict policy while the dashboard is down", func() {
		stock.Close()
		Expect(ask(handler, "GET", prefix+"/overview", nil)).To(And(HaveHTTPStatus(502), HaveHTTPBody(ContainSubstring(prefix+pagePath))))
		Expect(ask(handler, "GET", prefix+"/prism", nil)).To(HaveHTTPHeaderWithValue("Location", prefix+pagePath))
		Expect(ask(handler, "GET", prefix+pagePath, nil)).To(And(
			HaveHTTPBody(ContainSubstring("<!doctype html>")),
			HaveHTTPHeaderWithValue("Content-Security-Policy", And(HavePrefix("default-src 'none'"), Not(ContainSubstring("unsafe")))),
		))
	})
}, Entry("at the root", ""), Entry("under a path prefix", "/karmada"))

var _ = Describe("The local page", func() {
	const origin = "http://127.0.0.1:4321"
	var (
		handler *local
		seen    chan *http.Request
		ticket  string
	)
	BeforeEach(func() {
		var config *rest.Config
		config, seen = apiServer()
		var err error
		handler, err = newLocal(Local{API: config, Namespace: "team"}, "127.0.0.1:4321")
		Expect(err).NotTo(HaveOccurred())
		ticket = strings.TrimPrefix(handler.url(), origin+"/prism/#token=")
	})
	redeem := func(token string) *httptest.ResponseRecorder {
		return ask(handler, "POST", origin+"/prism/session", bearer(token))
	}

	It("trades the printed token, once, for a session that uses the kubeconfig", func() {
		Expect(redeem("wrong")).To(HaveHTTPStatus(401))
		var got session
		Expect(json.NewDecoder(redeem(ticket).Body).Decode(&got)).To(Succeed())
		Expect(got.Namespace).To(Equal("team"))
		Expect(redeem(ticket)).To(HaveHTTPStatus(401))
		Expect(ask(handler, "GET", origin+listPath, bearer(got.Token))).To(HaveHTTPStatus(200))
		Expect((<-seen).Header.Get("Authorization")).To(Equal("Bearer from-kubeconfig"))
	})

	It("lends the kubeconfig to nobody else, and for nothing else", func() {
		Expect(ask(handler, "GET", origin+listPath, nil)).To(HaveHTTPStatus(401))
		Expect(ask(handler, "GET", origin+listPath, bearer(ticket))).To(HaveHTTPStatus(401))
		header := bearer(handler.session)
		Expect(ask(handler, "GET", origin+"/api/v1/secrets", header)).To(HaveHTTPStatus(404))
		Expect(ask(handler, "GET", origin+apiPath+"%2e%2e/apps/v1", header)).To(HaveHTTPStatus(404))
		Expect(ask(handler, "GET", "http://other.example:4321"+listPath, header)).To(HaveHTTPStatus(403))
		header.Set("Origin", "http://127.0.0.1:9999")
		Expect(ask(handler, "GET", origin+listPath, header)).To(HaveHTTPStatus(403))
		Expect(seen).To(BeEmpty())
	})
})

var _ = DescribeTable("The dashboard command names a bad flag", func(message string, args ...string) {
	cmd := NewDashboardCommand()
	cmd.SetArgs(args)
	cmd.SetErr(io.Discard)
	Expect(cmd.Execute()).To(MatchError(ContainSubstring(message)))
},
	Entry("no scheme", "--upstream must be", "--upstream=localhost:8000"),
	Entry("no kubeconfig", "--kubeconfig is required", "--upstream=http://localhost"),
	Entry("a missing kubeconfig", "reading --kubeconfig", "--upstream=http://localhost", "--kubeconfig=absent"),
)
