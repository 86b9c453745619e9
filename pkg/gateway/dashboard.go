package gateway

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/client-go/rest"
)

// newDashboard puts the page and Prism's API on the origin of the dashboard at
// upstream, whose path is the dashboard's path_prefix. It uses config's address
// and CA, never its credentials.
func newDashboard(config *rest.Config, upstream *url.URL) (http.Handler, error) {
	api, err := newAPIProxy(rest.AnonymousClientConfig(config), "Authorization")
	if err != nil {
		return nil, err
	}
	own := http.NewServeMux()
	mountPage(own, pageConfig{Dashboard: true})
	forward := func(w http.ResponseWriter, r *http.Request) {
		if bearerToken(r) == "" {
			refuse(w, http.StatusUnauthorized, "no token: sign in to the dashboard first")
			return
		}
		api.ServeHTTP(w, r)
	}
	own.HandleFunc(apiPath, forward)
	own.HandleFunc(policyPath, forward)

	prefix := strings.TrimRight(upstream.Path, "/")
	prism := http.StripPrefix(prefix, own)
	stock := newPassThrough(&url.URL{Scheme: upstream.Scheme, Host: upstream.Host}, prefix+pagePath)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case path+"/" == prefix+pagePath:
			http.Redirect(w, r, prefix+pagePath, http.StatusFound)
		case strings.HasPrefix(path, prefix+pagePath), strings.HasPrefix(path, prefix+apiPath), strings.HasPrefix(path, prefix+policyPath):
			prism.ServeHTTP(w, r)
		default:
			stock.ServeHTTP(w, r)
		}
	}), nil
}

// newPassThrough proxies the stock dashboard, adding a link to page to its documents.
func newPassThrough(origin *url.URL, page string) http.Handler {
	link := fmt.Appendf(nil, `<link rel="stylesheet" href="%[1]slink.css"><a id="prism-link" href="%[1]s">Prism</a>`,
		html.EscapeString(page))
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(origin)
			r.Out.URL.RawQuery = r.In.URL.RawQuery
			r.SetXForwarded()
			if wantsDocument(r.In) {
				r.Out.Header.Del("Accept-Encoding") // The transport then decompresses for us.
			}
		},
		ModifyResponse: func(response *http.Response) error { return addLink(response, link) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, fmt.Sprintf("Cannot reach the Karmada dashboard: %v\nPrism's page is at %s", err, page), http.StatusBadGateway)
		},
	}
}

func wantsDocument(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html")
}

func addLink(response *http.Response, link []byte) error {
	if !wantsDocument(response.Request) || response.Header.Get("Content-Encoding") != "" ||
		!strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return nil
	}
	document, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return err
	}
	if end := bytes.LastIndex(document, []byte("</body>")); end >= 0 {
		document = slices.Insert(document, end, link...)
	}
	response.Body = io.NopCloser(bytes.NewReader(document))
	response.ContentLength = int64(len(document))
	response.Header.Set("Content-Length", strconv.Itoa(len(document)))
	return nil
}
