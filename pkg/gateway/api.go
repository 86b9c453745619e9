package gateway

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"path"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/server/roles"
)

const (
	apiPath = "/apis/" + prism.GroupName + "/"
	// policyPath is read for the text of a policy that the user wants to edit.
	policyPath = "/apis/" + policyv1alpha1.GroupName + "/"
)

// newAPIProxy forwards Prism's API group and reads of policies, and nothing else, to
// the server in config. Of the browser's headers, only those about content and the extra ones
// named get through, so cookies and impersonation do not. It answers for the causes in members itself.
func newAPIProxy(config *rest.Config, extraHeaders ...string) (http.Handler, error) {
	target, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("finding the Karmada API server: %w", err)
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, fmt.Errorf("connecting to the Karmada API server: %w", err)
	}
	headers := append([]string{"Accept", "Accept-Encoding", "Content-Type"}, extraHeaders...)
	proxy := &httputil.ReverseProxy{
		Transport:     roles.Name(transport),
		FlushInterval: -1, // Watches stream.
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header = http.Header{"User-Agent": {"karmada-prism-web"}}
			for _, name := range headers {
				if value := r.In.Header.Get(name); value != "" {
					r.Out.Header.Set(name, value)
				}
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, http.StatusBadGateway, "cannot reach the Karmada API server: "+err.Error())
		},
	}
	mux := http.NewServeMux()
	mountCauses(mux, config, slices.Contains(extraHeaders, "Authorization"))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		// The mux cleans the escaped path only, which leaves %2e%2e.
		cleaned := path.Clean(r.URL.Path) + "/"
		switch {
		case strings.HasPrefix(cleaned, policyPath) && r.Method == http.MethodGet:
			proxy.ServeHTTP(w, r)
		case !strings.HasPrefix(cleaned, apiPath):
			refuse(w, http.StatusNotFound, "only "+apiPath+" and reads of policies are forwarded")
		case r.Method != http.MethodGet && r.Method != http.MethodPost:
			refuse(w, http.StatusMethodNotAllowed, "only GET and POST are forwarded")
		default:
			proxy.ServeHTTP(w, r)
		}
	})
	return mux, nil
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// refuse answers with a Status, so that the page reads one form of error.
func refuse(w http.ResponseWriter, code int32, message string) {
	writeJSON(w, int(code), metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure,
		Code:     code,
		Message:  message,
	})
}
