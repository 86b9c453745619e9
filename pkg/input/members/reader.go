// Package members reads member clusters through Karmada's clusters/proxy, with the caller's rights.
package members

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// Patience is how long a member may take to answer, unless a flag says otherwise.
const Patience = 5 * time.Second

// Reader gives up on a member once that has not answered in time, so it serves for one pass.
type Reader struct {
	connect  func(cluster string) (dynamic.Interface, error)
	patience time.Duration
	silent   sync.Map
}

// NewReader returns a reader that waits so long for each answer.
func NewReader(connect func(cluster string) (dynamic.Interface, error), patience time.Duration) *Reader {
	return &Reader{connect: connect, patience: patience}
}

// Get returns an object in a member, or nil if the member says that it has none.
func (r *Reader) Get(
	ctx context.Context, cluster string, resource schema.GroupVersionResource, namespace, name string,
) (object *unstructured.Unstructured, err error) {
	err = r.ask(ctx, cluster, func(ctx context.Context, member dynamic.Interface) (err error) {
		object, err = member.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		return err
	})
	if isAbsent(err, name) {
		return nil, nil
	}
	return object, err
}

// List returns objects in a member.
func (r *Reader) List(
	ctx context.Context, cluster string, resource schema.GroupVersionResource, namespace string, options metav1.ListOptions,
) (list *unstructured.UnstructuredList, err error) {
	err = r.ask(ctx, cluster, func(ctx context.Context, member dynamic.Interface) (err error) {
		list, err = member.Resource(resource).Namespace(namespace).List(ctx, options)
		return err
	})
	return list, err
}

func (r *Reader) ask(ctx context.Context, cluster string, request func(context.Context, dynamic.Interface) error) error {
	silence := fmt.Errorf("it did not answer within %s", r.patience)
	if _, silent := r.silent.Load(cluster); silent {
		return silence
	}
	member, err := r.connect(cluster)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, r.patience)
	defer cancel()
	if err = request(ctx, member); errors.Is(err, context.DeadlineExceeded) {
		r.silent.Store(cluster, true)
		return silence
	}
	return err
}

// Forbidden reports whether Karmada or the member refused the caller.
func Forbidden(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) }

// AboutCluster reports whether an error is Karmada's own, about the Cluster or its proxy, and not the member's.
func AboutCluster(err error) bool {
	var status *apierrors.StatusError
	return errors.As(err, &status) && status.ErrStatus.Details != nil &&
		status.ErrStatus.Details.Group == clusterv1alpha1.GroupName
}

// isAbsent tells the member's NotFound from Karmada's, which is about the Cluster or its Secret.
func isAbsent(err error, name string) bool {
	var status *apierrors.StatusError
	if !errors.As(err, &status) || !apierrors.IsNotFound(err) {
		return false
	}
	details := status.ErrStatus.Details
	return details == nil || !AboutCluster(err) && (details.Name == name || details.Name == "")
}
