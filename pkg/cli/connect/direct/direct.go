// Package direct answers Prism's API inside the client, from a control plane that has no Prism. It
// runs the server's views and registry on a partial store, which it fills as questions come.
package direct

import (
	"context"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect/inprocess"
	"github.com/karmada-prism/prism/pkg/input/settings"
)

// Options say what a server's flags would, and where to tell the user what no answer has room for.
type Options struct {
	Finder settings.Finder
	// Progress is told again and again how a slow answer is getting on, and at last an empty string.
	Progress func(status string)
}

// Connect returns a copy of config whose requests for Prism's API group are answered in this process, until ctx
// ends. They are answered from what config's user may list. All other requests go to the control plane.
func Connect(ctx context.Context, config *rest.Config, o Options) (*rest.Config, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	b, err := newBackend(ctx, config, o)
	if err != nil {
		return nil, err
	}
	local, err := inprocess.Serve(ctx, b.served, b.prepareFor)
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.Wrap(func(remote http.RoundTripper) http.RoundTripper {
		return router{root: strings.TrimSuffix(server.Path, "/"), local: local, remote: remote}
	})
	return config, nil
}

// router takes the place of the aggregator.
type router struct {
	// root is the path under which a proxy serves the control plane, if one does.
	root          string
	local, remote http.RoundTripper
}

func (r router) RoundTrip(request *http.Request) (*http.Response, error) {
	path := strings.TrimPrefix(request.URL.Path, r.root)
	if !strings.HasPrefix(path+"/", "/apis/"+prism.GroupName+"/") {
		return r.remote.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Path, request.URL.RawPath = "http", path, ""
	return r.local.RoundTrip(request)
}

// watchInterval is how often the views of an open watch are brought up to date.
const watchInterval = 200 * time.Millisecond

// prepareFor reads what a request needs. For a watch it goes on doing so until that ends.
func (b *backend) prepareFor(r *http.Request) error {
	info, _ := request.RequestInfoFrom(r.Context())
	if info.Resource == "propagationchanges" || info.Resource == "clusterpropagationchanges" {
		return b.readHistory(r.Context(), info.Verb == "watch")
	}
	if info.Resource == "propagationreports" || info.Resource == "clusterpropagationreports" {
		return b.prepareReport(r.Context(), info.Namespace, info.Name)
	}
	q, known := questions[info.Resource]
	if !known {
		return nil
	}
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	q.namespace, q.name, q.labels = info.Namespace, info.Name, selector
	if err := b.prepare(r.Context(), q); err != nil {
		return err
	}
	if info.Verb == "watch" {
		// A failure leaves the views as they are, as an outage does on a server.
		go wait.UntilWithContext(r.Context(), func(ctx context.Context) { _ = b.prepare(ctx, q) }, watchInterval)
	}
	return nil
}

// prepareReport reads what the lists that a report sums up would need.
func (b *backend) prepareReport(ctx context.Context, namespace, name string) error {
	lists := []question{{family: objects, namespaced: true}}
	if namespace == "" {
		lists = append(lists, question{family: objects})
	}
	if name == prism.ReportCheck {
		lists = append(lists, question{family: policies, namespaced: true})
		if namespace == "" {
			lists = append(lists, question{family: policies}, question{family: clusters})
		}
	}
	for _, q := range lists {
		q.namespace, q.labels = namespace, labels.Everything()
		// As in the plugin's check, the views of clusters only add to what the objects say.
		if err := b.prepare(ctx, q); err != nil && (q.family != clusters || !apierrors.IsForbidden(err)) {
			return err
		}
	}
	return nil
}
