package release

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-prism/prism/test/controlplane"
)

const (
	apiPath     = "/apis/karmada-prism.io/v1alpha1"
	waitTimeout = 2 * time.Minute
)

// Server is Prism in assist on a control plane that holds the scene.
type Server struct {
	Plane *controlplane.ControlPlane
	Prism *controlplane.Prism
}

// Start runs Prism with extra flags, applies the scene, and waits until Prism has marked its bindings.
func (s *Server) Start(ctx context.Context, flags ...string) error {
	objects, err := Scene.ReadFile("scene/objects.yaml")
	if err != nil {
		return err
	}
	flags = append(flags, "--watch-history=1") // See cutOffAWatch.
	s.Prism, err = s.Plane.StartPrism(ctx, controlplane.PrismOptions{Mode: controlplane.Assist, Flags: flags})
	if err != nil {
		return err
	}
	if err := s.Plane.ApplyPoliciesFirst(ctx, "", string(objects)); err != nil {
		return err
	}
	return errors.Join(
		s.AwaitAnnotation(ctx, "rb/web-deployment", "on-unmatch"),
		s.AwaitAnnotation(ctx, "rb/abandoned-configmap", "on-unmatch"),
		s.AwaitAnnotation(ctx, "rb/leaving-configmap", "on-unmatch"),
		s.AwaitAnnotation(ctx, "rb/bundled-configmap", "policy"),
		s.AwaitAnnotation(ctx, "clusterresourcebinding/shop-reader-clusterrole", "policy"))
}

// Restart runs Prism again, with these flags alone.
func (s *Server) Restart(ctx context.Context, flags ...string) error {
	return s.Prism.RestartWith(ctx, controlplane.PrismOptions{Mode: controlplane.Assist, Flags: flags})
}

// Kubectl runs kubectl on the control plane, for its effect.
func (s *Server) Kubectl(ctx context.Context, args ...string) error {
	_, err := s.Plane.Karmada.Kubectl(ctx, args...)
	return err
}

// Narrow makes a policy that selects one object by name select none.
func (s *Server) Narrow(ctx context.Context, namespace, policy string) error {
	const patch = `[{"op":"replace","path":"/spec/resourceSelectors/0/name","value":"nothing"}]`
	return s.Kubectl(ctx, "patch", policy, "-n", namespace, "--type=json", "-p", patch)
}

// AwaitAnnotation waits until a binding of the scene has one of Prism's annotations.
func (s *Server) AwaitAnnotation(ctx context.Context, binding, name string) error {
	return s.awaitAnnotation(ctx, "shop", binding, name)
}

func (s *Server) awaitAnnotation(ctx context.Context, namespace, binding, name string) error {
	return Await(ctx, func() error {
		const annotations = "-o=jsonpath={.metadata.annotations}"
		out, err := s.Plane.Karmada.Kubectl(ctx, "get", binding, "-n", namespace, annotations)
		if err == nil && !strings.Contains(out, `"karmada-prism.io/`+name+`"`) {
			return fmt.Errorf("%s has no annotation karmada-prism.io/%s", binding, name)
		}
		return err
	})
}

// Await calls check until it succeeds, and returns its last error if that takes too long.
func Await(ctx context.Context, check func() error) (last error) {
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, waitTimeout, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	return errors.Join(last, err)
}

// Lists returns the lists that only a running server can give.
func (s *Server) Lists(ctx context.Context) (Lists, error) {
	l := Lists{}
	err := errors.Join(s.listSchema(ctx, l), s.listRoutes(ctx, l), s.listMetrics(ctx, l))
	return l, err
}

func (s *Server) getJSON(ctx context.Context, path string) (gjson.Result, error) {
	body, err := s.Prism.Get(ctx, path)
	return gjson.ParseBytes(body), err
}

// listSchema reads the API's fields and operations from its OpenAPI document.
func (s *Server) listSchema(ctx context.Context, l Lists) error {
	document, err := s.getJSON(ctx, "/openapi/v3"+apiPath)
	for name, schema := range document.Get("components.schemas").Map() {
		if !strings.Contains(name, "prism") {
			continue
		}
		for field, property := range schema.Get("properties").Map() {
			l.add("fields", "%s.%s %s", lastSegment(name), field, schemaType(property))
		}
	}
	for path, operations := range document.Get("paths").Map() {
		for method := range operations.Map() {
			if method != "parameters" {
				l.add("routes", "server %s %s", strings.ToUpper(method), path)
			}
		}
	}
	return err
}

func schemaType(schema gjson.Result) string {
	switch {
	case schema.Get("allOf").Exists():
		return schemaType(schema.Get("allOf.0"))
	case schema.Get("items").Exists():
		return "[]" + schemaType(schema.Get("items"))
	case schema.Get("additionalProperties").Exists():
		return "map of " + schemaType(schema.Get("additionalProperties"))
	case schema.Get("$ref").Exists():
		return lastSegment(schema.Get("$ref").String())
	}
	return schema.Get("type").String()
}

func lastSegment(name string) string { return name[strings.LastIndex(name, ".")+1:] }

func (s *Server) listRoutes(ctx context.Context, l Lists) error {
	for _, path := range []string{
		"/livez", "/readyz", "/readyz/first-sync", "/healthz", "/version", "/metrics", "/openapi/v2", "/debug/pprof/",
		apiPath + "/effectivebindings?fieldSelector=status.state=Propagated",
		apiPath + "/effectivebindings?fieldSelector=cluster=member1",
		apiPath + "/effectivebindings?fieldSelector=matchedPolicy=propagationpolicy:web",
		apiPath + "/namespaces/shop/effectivebindings/deployment.apps:web/manifests?cluster=member1",
	} {
		if _, err := s.Prism.Get(ctx, path); err == nil {
			l.add("routes", "server GET %s", path)
		}
	}
	discovery, err := s.getJSON(ctx, apiPath)
	for _, resource := range discovery.Get("resources").Array() {
		for _, field := range []string{"kind", "namespaced", "verbs", "shortNames", "categories"} {
			for _, value := range resource.Get(field).Array() {
				l.add("routes", "resource %s %s: %s", resource.Get("name"), field, value)
			}
		}
	}
	return err
}
