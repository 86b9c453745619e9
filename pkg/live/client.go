package live

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/state"
)

// listTimeout is twice the API server's own limit on a request.
const listTimeout = 2 * time.Minute

// item carries a decoded object through a reflector.
type item struct {
	metav1.PartialObjectMetadata
	key state.Key
	// object is nil for a bookmark, and when err is set.
	object state.Object
	err    error
}

// collection lists and watches one kind, as JSON that goes straight to
// state.Decode.
type collection struct {
	client rest.Interface
	kind   state.Kind
}

func (c collection) request(options metav1.ListOptions) *rest.Request {
	root := "/apis"
	if c.kind.Group == "" {
		root = "/api"
	}
	return c.client.Get().AbsPath(path.Join(root, c.kind.Group, c.kind.Version, c.kind.Resource)).
		SetHeader("Accept", runtime.ContentTypeJSON).
		MaxRetries(0). // A feed retries sooner than a starting server's Retry-After asks.
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

func (c collection) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	// A reflector would accept any cached list, but Prism acts on what is absent.
	options.ResourceVersion, options.ResourceVersionMatch = "", ""
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	body, err := c.request(options).Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	var page struct {
		Metadata *metav1.ListMeta  `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}
	if err := json.NewDecoder(body).Decode(&page); err != nil {
		return nil, fmt.Errorf("reading the list: %w", err)
	}
	if page.Metadata == nil {
		return nil, fmt.Errorf("the response is not a list of %s", c.kind.Resource)
	}
	list := &metainternalversion.List{ListMeta: *page.Metadata}
	for _, raw := range page.Items {
		list.Items = append(list.Items, c.decode(c.withType(raw)))
	}
	return list, nil
}

// withType adds the kind and apiVersion that lists of built-in kinds leave out,
// in the order in which their watches give them.
func (c collection) withType(raw []byte) []byte {
	if len(raw) <= len("{}") || gjson.GetBytes(raw, "kind").Exists() {
		return raw
	}
	apiVersion := c.kind.WithVersion(c.kind.Version).GroupVersion().String()
	return append(fmt.Appendf(nil, `{"kind":%q,"apiVersion":%q,`, c.kind.Kind, apiVersion), raw[1:]...)
}

func (c collection) decode(raw []byte) *item {
	object, err := state.Decode(raw)
	if err != nil {
		i := c.identify(raw)
		i.err = err
		return i
	}
	i := &item{key: object.Metadata().Key, object: object}
	i.ResourceVersion = object.Metadata().ResourceVersion
	return i
}

func (c collection) identify(raw []byte) *item {
	metadata := gjson.GetBytes(raw, "metadata")
	i := &item{key: state.Key{Group: c.kind.Group, Kind: c.kind.Kind, Namespace: metadata.Get("namespace").String(), Name: metadata.Get("name").String()}}
	i.ResourceVersion = metadata.Get("resourceVersion").String()
	return i
}

func (c collection) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	body, err := c.request(options).Stream(ctx)
	if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(&eventDecoder{c, body, json.NewDecoder(body)}, reporter), nil
}

type eventDecoder struct {
	collection
	body   io.Closer
	stream *json.Decoder
}

func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object json.RawMessage `json:"object"`
	}
	if err := d.stream.Decode(&event); err != nil {
		return "", nil, err
	}
	switch event.Type {
	case watch.Error:
		status := &metav1.Status{}
		return event.Type, status, json.Unmarshal(event.Object, status)
	case watch.Bookmark:
		return event.Type, d.identify(event.Object), nil
	default:
		return event.Type, d.decode(event.Object), nil
	}
}

func (d *eventDecoder) Close() { _ = d.body.Close() }
