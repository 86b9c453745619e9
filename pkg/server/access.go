package server

import (
	"context"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif"
)

// access says which objects the caller of one request may get.
type access struct {
	user      string
	authorize func(schema.GroupResource, scope) (bool, error)
	kind      func(schema.GroupKind) (model.Kind, bool)

	mu        sync.Mutex
	resources map[schema.GroupKind]schema.GroupResource
	answers   map[question]bool
	failure   error
}

// scope is all objects of a resource, a namespace's, or one.
type scope struct{ namespace, name string }

type question struct {
	resource schema.GroupResource
	scope
}

func newAccess(ctx context.Context, a authorizer.Authorizer, kind func(schema.GroupKind) (model.Kind, bool)) *access {
	caller, known := request.UserFrom(ctx)
	var name string
	if known {
		name = caller.GetName()
	}
	return &access{
		user:      name,
		kind:      kind,
		resources: map[schema.GroupKind]schema.GroupResource{},
		answers:   map[question]bool{},
		authorize: func(resource schema.GroupResource, s scope) (bool, error) {
			if !known {
				return false, nil
			}
			decision, _, err := a.Authorize(ctx, authorizer.AttributesRecord{
				User: caller, Verb: "get", ResourceRequest: true,
				APIGroup: resource.Group, Resource: resource.Resource, Namespace: s.namespace, Name: s.name,
			})
			return decision == authorizer.DecisionAllow, err
		},
	}
}

func (a *access) caller() whatif.Caller { return whatif.Caller{Name: a.user, May: a.may} }

// may asks at the widest scope first, so that one answer covers many objects.
func (a *access) may(key model.Key) bool {
	resource := a.resourceOf(key.GroupKind())
	object := scope{key.Namespace, key.Name}
	if resource == (schema.GroupResource{Resource: "namespaces"}) {
		object.namespace = key.Name // To RBAC a Namespace is in itself.
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range []scope{{}, {namespace: key.Namespace}, object} {
		allowed, asked := a.answers[question{resource, s}]
		if !asked && a.failure == nil {
			var err error
			if allowed, err = a.authorize(resource, s); err != nil && !allowed {
				a.failure = apierrors.NewServiceUnavailable(fmt.Sprintf("cannot check what you may read: %v", err))
			}
			a.answers[question{resource, s}] = allowed
		}
		if allowed {
			return true
		}
	}
	return false
}

// resourceOf guesses for a kind that is not served, whose objects can only be
// those that the caller sent.
func (a *access) resourceOf(groupKind schema.GroupKind) schema.GroupResource {
	a.mu.Lock()
	defer a.mu.Unlock()
	resource, known := a.resources[groupKind]
	if !known {
		guess, _ := meta.UnsafeGuessKindToResource(groupKind.WithVersion(""))
		resource = guess.GroupResource()
		if kind, served := a.kind(groupKind); served {
			resource.Resource = kind.Resource
		}
		a.resources[groupKind] = resource
	}
	return resource
}

// failureOr puts a check that could not be made before err. An answer that
// silently lacked objects would pass for a complete one.
func (a *access) failureOr(err error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.failure != nil {
		return a.failure
	}
	return err
}
