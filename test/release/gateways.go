package release

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
)

var pageAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// listGateways lists how the two servers of the web page answer a caller who has not logged in.
func (s *Server) listGateways(ctx context.Context, l Lists) error {
	dashboard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTeapot) // This marks what is passed through.
	}))
	defer dashboard.Close()
	return errors.Join(
		s.listGateway(ctx, l, "karmada-prism", "dashboard", "--listen=127.0.0.1:0", "--upstream="+dashboard.URL),
		s.listGateway(ctx, l, "kubectl-prism", "ui"))
}

func (s *Server) listGateway(ctx context.Context, l Lists, program string, args ...string) error {
	name := args[0]
	args = append(args, "--kubeconfig="+s.Plane.Karmada.Kubeconfig)
	process, err := s.Plane.Run(ctx, name, s.Plane.Program(program), args...)
	if err != nil {
		return err
	}
	defer process.Kill()
	var address string
	if err := Await(ctx, func() error {
		address = pageAddress.FindString(process.Log())
		if address == "" {
			return fmt.Errorf("%s has printed no address: %s", name, process.Log())
		}
		return nil
	}); err != nil {
		return err
	}
	for _, route := range []string{
		"GET /", "GET /prism", "GET /prism/", "GET /prism/config.json", "GET /prism/link.css", "POST /prism/session",
		"GET " + apiPath + "/effectivebindings", "POST " + apiPath + "/propagationpreviews",
	} {
		method, path, _ := strings.Cut(route, " ")
		request, err := http.NewRequestWithContext(ctx, method, address+path, nil)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		_ = response.Body.Close()
		if code := response.StatusCode; code != http.StatusNotFound && code != http.StatusMethodNotAllowed {
			l.add("routes", "%s %s answers %d", name, route, code)
		}
	}
	return nil
}
