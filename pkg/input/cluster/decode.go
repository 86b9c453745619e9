package cluster

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/karmada-prism/prism/pkg/model"
)

// decodeList takes the items out as they arrive, so that no more than one is held as text.
// It is strict, as whatever a list lacks counts as deleted.
func (c collection) decodeList(body io.Reader) (runtime.Object, error) {
	var list struct {
		Metadata *metav1.ListMeta `json:"metadata"`
		Items    itemDecoder      `json:"items"`
	}
	list.Items.collection = c
	if err := jsonv2.UnmarshalRead(body, &list, model.LenientJSON); err != nil {
		return nil, fmt.Errorf("reading the list of %s: %w", c.kind.Resource, err)
	}
	if list.Metadata == nil || !list.Items.found {
		return nil, fmt.Errorf("the response is not a list of %s", c.kind.Resource)
	}
	if list.Metadata.Continue != "" {
		return nil, fmt.Errorf("the response is only a part of the list of %s", c.kind.Resource)
	}
	return &metainternalversion.List{ListMeta: *list.Metadata, Items: list.Items.decoded}, nil
}

type itemDecoder struct {
	collection collection
	found      bool
	decoded    []runtime.Object
}

// UnmarshalJSONFrom implements jsonv2.UnmarshalerFrom.
func (d *itemDecoder) UnmarshalJSONFrom(stream *jsontext.Decoder) error {
	d.found = true
	opening, err := stream.ReadToken()
	if err != nil || opening.Kind() == 'n' {
		return err
	}
	if opening.Kind() != '[' {
		return errors.New("its items are no array")
	}
	for stream.PeekKind() != ']' {
		text, err := stream.ReadValue()
		if err != nil {
			return err
		}
		d.decoded = append(d.decoded, d.collection.decode(d.collection.withType(string(text))))
		if d.collection.onListed != nil {
			d.collection.onListed()
		}
	}
	_, err = stream.ReadToken()
	return err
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
	decode := model.DecodeText
	if c.kind.GroupKind == model.SyncKind {
		decode = model.DecodeSync
	}
	object, err := decode(raw)
	if err != nil {
		i := c.identify(raw)
		i.err = err
		return i
	}
	if t, ok := object.(*model.Template); ok && c.needsBody != nil && t.Sheddable() && !c.needsBody(&t.Meta) {
		object = t.WithoutBody()
	}
	i := &item{key: object.Metadata().Key, object: object}
	i.ResourceVersion = object.Metadata().ResourceVersion
	return i
}

func (c collection) identify(raw string) *item {
	metadata := gjson.Parse(strings.Clone(gjson.Get(raw, "metadata").Raw))
	i := &item{key: model.Key{Group: c.kind.Group, Kind: c.kind.Kind, Namespace: metadata.Get("namespace").String(), Name: metadata.Get("name").String()}}
	i.ResourceVersion = metadata.Get("resourceVersion").String()
	return i
}

type eventDecoder struct {
	collection
	body   io.Closer
	stream *jsontext.Decoder
}

func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	text, err := d.stream.ReadValue()
	if err != nil {
		// A watcher tells a stream that has merely ended by its bare error.
		return "", nil, cmp.Or(errors.Unwrap(err), err)
	}
	event := gjson.GetMany(string(text), "type", "object")
	eventType, object := watch.EventType(strings.Clone(event[0].Str)), event[1].Raw
	switch eventType {
	case watch.Error:
		status := &metav1.Status{}
		return eventType, status, json.Unmarshal([]byte(object), status)
	case watch.Bookmark:
		return eventType, d.identify(object), nil
	default:
		i := d.decode(object)
		i.text = object
		return eventType, i, nil
	}
}

func (d *eventDecoder) Close() { _ = d.body.Close() }
