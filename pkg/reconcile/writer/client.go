// Package writer turns a planned write into a request that leaves what others own alone, and sends it while this
// replica holds the Lease.
package writer

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Component names Prism in Events and managedFields.
const Component = "karmada-prism"

const (
	requestTimeout = time.Minute
	acceptMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
	acceptList     = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
)

// API is the Karmada API server itself, as against the store. It answers with metadata only.
type API interface {
	// Send returns the UID, resource version and generation that result.
	Send(ctx context.Context, req *Request) (*metav1.ObjectMeta, error)
	// Get returns nil if there is no such object.
	Get(ctx context.Context, at Location) (*metav1.ObjectMeta, error)
	List(ctx context.Context, at Location) ([]metav1.PartialObjectMetadata, error)
	Serves(ctx context.Context, kind schema.GroupKind) (bool, error)
}

// Location is an object's place in the API, or a collection's if it has no name.
type Location struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
}

// Locate finds an object's place, unless the store does not know its kind.
func Locate(reader *store.Reader, key model.Key) (Location, bool) {
	if input, ok := karmada.InputKindOf(key.GroupKind()); ok {
		return Location{input.GroupVersionResource(), key.Namespace, key.Name}, true
	}
	kind, known := reader.Kind(key.GroupKind())
	resource := schema.GroupVersionResource{Group: key.Group, Version: kind.Version, Resource: kind.Resource}
	return Location{resource, key.Namespace, key.Name}, known
}

// Views give the state that writes are planned against.
type Views interface {
	Read(read func(*store.Reader))
}

// New returns the API of a server. It sends no write that the fence stops.
func New(config *rest.Config, fence *Fence, v Views) (API, error) {
	c, err := newClient(fence.Config(config))
	return lateCreateAPI{c, fence, v}, err
}

type client struct{ rest *rest.RESTClient }

func newClient(config *rest.Config) (*client, error) {
	config = metadata.ConfigFor(config)
	config.ContentType, config.AcceptContentTypes = "application/json", "application/json"
	config.GroupVersion = &schema.GroupVersion{}
	raw, err := rest.RESTClientFor(config)
	return &client{raw}, err
}

func (c *client) request(method string, at Location) *rest.Request {
	r := c.rest.Verb(method).AbsPath(groupPath(at.Resource.Group), at.Resource.Version).
		NamespaceIfScoped(at.Namespace, at.Namespace != "").Resource(at.Resource.Resource).
		SetHeader("Accept", acceptMetadata)
	if at.Name != "" && method != http.MethodPost {
		r = r.Name(at.Name)
	}
	return r
}

func groupPath(group string) string {
	if group == "" {
		return "/api"
	}
	return "/apis/" + group
}

func (c *client) Send(ctx context.Context, req *Request) (*metav1.ObjectMeta, error) {
	contentType := "application/json"
	if req.PatchType != "" {
		contentType = string(req.PatchType)
	}
	r := c.request(req.Method, req.Location).SetHeader("Content-Type", contentType).Body(req.Body)
	if req.Method != http.MethodDelete {
		r = r.Param("fieldManager", Component)
	}
	// A record that someone has edited must still be written.
	if req.PatchType == types.ApplyYAMLPatchType {
		r = r.Param("force", "true")
	}
	// The rest is mostly managedFields, which are not worth keeping for each write.
	answer, err := do[struct {
		Metadata struct {
			UID             types.UID `json:"uid"`
			ResourceVersion string    `json:"resourceVersion"`
			Generation      int64     `json:"generation"`
		} `json:"metadata"`
	}](ctx, r)
	written := answer.Metadata
	return &metav1.ObjectMeta{UID: written.UID, ResourceVersion: written.ResourceVersion, Generation: written.Generation}, err
}

func (c *client) Get(ctx context.Context, at Location) (*metav1.ObjectMeta, error) {
	answer, err := do[metav1.PartialObjectMetadata](ctx, c.request(http.MethodGet, at))
	// Only a 404 that names the object says that it is gone. Any other is about
	// the path, as while an API server starts.
	if apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) && namesObject(err, at.Name) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &answer.ObjectMeta, nil
}

func namesObject(err error, name string) bool {
	status, ok := err.(apierrors.APIStatus)
	return ok && status.Status().Details != nil && status.Status().Details.Name == name
}

func (c *client) List(ctx context.Context, at Location) ([]metav1.PartialObjectMetadata, error) {
	answer, err := do[metav1.PartialObjectMetadataList](ctx, c.request(http.MethodGet, at).SetHeader("Accept", acceptList))
	return answer.Items, err
}

func (c *client) Serves(ctx context.Context, kind schema.GroupKind) (bool, error) {
	versions := []metav1.GroupVersionForDiscovery{{Version: "v1"}}
	if kind.Group != "" {
		group, err := do[metav1.APIGroup](ctx, c.rest.Get().AbsPath(groupPath(kind.Group)))
		if err != nil && !apierrors.IsNotFound(err) {
			return false, err
		}
		versions = group.Versions
	}
	for _, version := range versions {
		list, err := do[metav1.APIResourceList](ctx, c.rest.Get().AbsPath(groupPath(kind.Group), version.Version))
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Kind }) {
			return true, nil
		}
	}
	return false, nil
}

func do[T any](ctx context.Context, r *rest.Request) (answer T, err error) {
	result := r.Do(ctx)
	if err := result.Error(); err != nil {
		return answer, err
	}
	body, _ := result.Raw()
	if err := jsonv2.Unmarshal(body, &answer, model.LenientJSON); err != nil {
		return answer, fmt.Errorf("reading the API server's answer: %w", err)
	}
	return answer, nil
}
