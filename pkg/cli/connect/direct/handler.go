package direct

import (
	"context"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// watchInterval is how often the views of an open watch are brought up to date.
const watchInterval = 200 * time.Millisecond

// prepareFor reads what a request needs. For a watch it goes on doing so until that ends.
func (b *backend) prepareFor(r *http.Request) error {
	info, _ := request.RequestInfoFrom(r.Context())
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
