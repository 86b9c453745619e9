package live

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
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

var pageBuffers = sync.Pool{New: func() any { return &bytes.Buffer{} }}

// item carries a decoded object through a reflector.
type item struct {
	metav1.PartialObjectMetadata
	key state.Key
	// object is nil for a bookmark, and when err is set.
	object state.Object
	err    error
}

// collection lists and watches one kind, as JSON that goes straight to
// state.DecodeText.
type collection struct {
	client rest.Interface
	kind   state.Kind
	// These narrow it, if set.
	namespace, labelSelector, fieldSelector string
	// needsBody, if set, says which of the sheddable templates keep their bodies.
	needsBody func(*state.Meta) bool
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

func (c collection) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	// A reflector would accept any cached list, but Prism acts on what is absent.
	options.ResourceVersion, options.ResourceVersionMatch = "", ""
	// The wait for the rate limit must not count towards the timeout.
	if err := c.client.GetRateLimiter().Wait(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	body, err := c.request(options).Throttle(nil).Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	if state.Bulky(c.kind.GroupKind) {
		return c.streamPage(json.NewDecoder(body))
	}
	buffer := pageBuffers.Get().(*bytes.Buffer)
	defer pageBuffers.Put(buffer)
	buffer.Reset()
	if _, err := buffer.ReadFrom(body); err != nil {
		return nil, fmt.Errorf("reading the list: %w", err)
	}
	return c.decodePage(buffer.Bytes())
}

// decodePage is strict, as whatever a list lacks counts as deleted.
func (c collection) decodePage(data []byte) (runtime.Object, error) {
	if !gjson.ValidBytes(data) {
		return nil, errors.New("reading the list: it is not valid JSON")
	}
	page, list := gjson.ParseBytes(data), &metainternalversion.List{}
	metadata, items := page.Get("metadata"), page.Get("items")
	if hasItems := items.IsArray() || items.Raw == "null"; !hasItems || !metadata.IsObject() {
		return nil, fmt.Errorf("the response is not a list of %s", c.kind.Resource)
	}
	if err := json.Unmarshal([]byte(metadata.Raw), &list.ListMeta); err != nil {
		return nil, fmt.Errorf("reading the list: %w", err)
	}
	for _, item := range items.Array() {
		list.Items = append(list.Items, c.decode(c.withType(item.Raw)))
	}
	return list, nil
}

// withType adds the kind and apiVersion that lists of built-in kinds leave out,
// in the order in which their watches give them.
func (c collection) withType(raw string) string {
	if len(raw) <= len("{}") || gjson.Get(raw, "kind").Exists() {
		return raw
	}
	apiVersion := c.kind.WithVersion(c.kind.Version).GroupVersion().String()
	return fmt.Sprintf(`{"kind":%q,"apiVersion":%q,%s`, c.kind.Kind, apiVersion, raw[1:])
}

func (c collection) decode(raw string) *item {
	object, err := state.DecodeText(raw)
	if err != nil {
		i := c.identify(raw)
		i.err = err
		return i
	}
	if t, ok := object.(*state.Template); ok && c.needsBody != nil && t.Sheddable() && !c.needsBody(&t.Meta) {
		object = t.WithoutBody()
	}
	i := &item{key: object.Metadata().Key, object: object}
	i.ResourceVersion = object.Metadata().ResourceVersion
	return i
}

func (c collection) identify(raw string) *item {
	metadata := gjson.Parse(strings.Clone(gjson.Get(raw, "metadata").Raw))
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
	return watch.NewStreamWatcher(&eventDecoder{collection: c, body: body, stream: json.NewDecoder(body)}, reporter), nil
}

type eventDecoder struct {
	collection
	body   io.Closer
	stream *json.Decoder
	// buffer is used again for each event's object.
	buffer json.RawMessage
}

func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object json.RawMessage `json:"object"`
	}
	event.Object = d.buffer[:0]
	if err := d.stream.Decode(&event); err != nil {
		return "", nil, err
	}
	d.buffer = event.Object
	switch event.Type {
	case watch.Error:
		status := &metav1.Status{}
		return event.Type, status, json.Unmarshal(event.Object, status)
	case watch.Bookmark:
		return event.Type, d.identify(string(event.Object)), nil
	default:
		return event.Type, d.decode(string(event.Object)), nil
	}
}

func (d *eventDecoder) Close() { _ = d.body.Close() }
