package cluster

import (
	"context"
	"net/http"
	"path"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/model"
)

// listTimeout is twice the API server's own limit on a request.
const listTimeout = 2 * time.Minute

// item carries a decoded object through a reflector.
type item struct {
	metav1.PartialObjectMetadata
	key model.Key
	// object is nil for a bookmark, and when err is set.
	object model.Object
	err    error
	// text is what a watch sent. A list keeps none.
	text string
}

// collection lists and watches one kind, as JSON that goes straight to
// model.DecodeText.
type collection struct {
	client rest.Interface
	kind   model.Kind
	// These narrow it, if set.
	namespace, labelSelector, fieldSelector string
	// needsBody, if set, says which of the sheddable templates keep their bodies.
	needsBody func(*model.Meta) bool
	// onListed, if set, is called for each object of a list.
	onListed func()
}

func (c collection) request(options metav1.ListOptions) *rest.Request {
	options.LabelSelector, options.FieldSelector = c.labelSelector, c.fieldSelector
	root := "/apis"
	if c.kind.Group == "" {
		root = "/api"
	}
	return c.client.Get().AbsPath(path.Join(root, c.kind.Group, c.kind.Version)).
		NamespaceIfScoped(c.namespace, c.namespace != "").Resource(c.kind.Resource).
		SetHeader("Accept", runtime.ContentTypeJSON).
		MaxRetries(0). // A feed waits out Retry-After itself, because it must know that it is behind.
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// list asks for everything, as of now. A reflector would accept a cached list, but Prism acts on what is absent.
// It would also ask for pages, of which the API server may read the later ones from etcd, at several times the cost.
func (c collection) list(ctx context.Context) (runtime.Object, error) {
	// The wait for the rate limit must not count towards the timeout.
	if err := c.client.GetRateLimiter().Wait(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	body, err := c.request(metav1.ListOptions{}).Throttle(nil).Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	return c.decodeList(body)
}

func (c collection) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	body, err := c.request(options).Stream(ctx)
	if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(&eventDecoder{collection: c, body: body, stream: jsontext.NewDecoder(body, model.LenientJSON)}, reporter), nil
}
