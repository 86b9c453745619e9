package writer

import (
	"context"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

const (
	takeBackInterval = 200 * time.Millisecond
	takeBackTimeout  = 20 * time.Second
	// arrivalWait is how long an object is looked for if its create got no answer.
	arrivalWait = 3 * time.Second
	// adoptionWait is how long the new leader gets to give a Work to a later binding of the same name.
	adoptionWait = 3 * time.Second
)

// lateCreateAPI takes back a create that outlasted the Lease, as when the process
// was frozen just after the check. Other writes name the version that they
// change, so the API server refuses a late one by itself.
type lateCreateAPI struct {
	API
	fence *Fence
	views Views
}

func (a lateCreateAPI) Send(ctx context.Context, req *Request) (*metav1.ObjectMeta, error) {
	answer, err := a.API.Send(ctx, req)
	if req.Method != http.MethodPost || refused(err) {
		return answer, err
	}
	if _, leaseErr := a.fence.check(); leaseErr != nil {
		created := lateCreate{api: a.API, at: req.Location, since: time.Now()}
		if err == nil {
			created.answer = answer
		}
		a.takeBack(unfenced(context.WithoutCancel(ctx)), created, req.Body)
	}
	return answer, err
}

// refused reports whether a write surely had no effect.
func refused(err error) bool {
	var status apierrors.APIStatus
	return errors.Is(err, errNotSent) || errors.As(err, &status) && status.Status().Code < http.StatusInternalServerError
}

func (a lateCreateAPI) takeBack(ctx context.Context, created lateCreate, body []byte) {
	object, err := model.Decode(body)
	if err != nil {
		klog.ErrorS(err, "Cannot read a create that outlasted the Lease")
		return
	}
	var owner model.Key
	switch object := object.(type) {
	case *model.Work:
		owner, created.work = object.BindingKey(), object
	case *model.Binding:
		owner = object.Subject()
	}
	var known bool
	a.views.Read(func(reader *store.Reader) { created.owner, known = Locate(reader, owner) })
	if !known || owner.Name == "" {
		return
	}
	var last error
	err = wait.PollUntilContextTimeout(ctx, takeBackInterval, takeBackTimeout, true,
		func(ctx context.Context) (settled bool, _ error) {
			settled, last = created.settle(ctx)
			return settled, nil
		})
	if err != nil {
		klog.ErrorS(errors.Join(err, last), "Cannot tell whether a create that outlasted the Lease is still wanted",
			"object", object.Metadata().Key)
	}
}

// lateCreate is a Work or binding that may have been created after the term.
type lateCreate struct {
	api API
	// owner is a Work's binding, or a binding's template.
	at, owner Location
	// work is nil for a binding, and answer is nil if none came.
	work   *model.Work
	answer *metav1.ObjectMeta
	since  time.Time
}

// settle deletes the object if its owner is gone. While the owner exists, the
// object is the new leader's to keep, change or delete.
func (c lateCreate) settle(ctx context.Context) (settled bool, err error) {
	// The object is read first, so that the preconditions cover any later adoption.
	found, err := c.api.Get(ctx, c.at)
	switch {
	case err != nil:
		return false, err
	case found == nil:
		return c.answer != nil || time.Since(c.since) > arrivalWait, nil
	case found.DeletionTimestamp != nil || !c.isOurs(found):
		return true, nil
	}
	owner, err := c.api.Get(ctx, c.owner)
	switch {
	case err != nil:
		return false, err
	case owner == nil:
	case !c.isSuccessor(owner):
		// An owner on its way out may go without anyone having seen the object.
		return owner.DeletionTimestamp == nil, nil
	case time.Since(c.since) <= adoptionWait:
		return false, nil
	}
	deletion := &Request{Location: c.at}
	if err := deletion.delete(found.UID, found.ResourceVersion); err != nil {
		return false, err
	}
	if _, err := c.api.Send(ctx, deletion); err != nil {
		return false, err
	}
	klog.InfoS("Took back a create that outlasted the Lease",
		"resource", c.at.Resource.Resource, "object", klog.KRef(c.at.Namespace, c.at.Name))
	return true, nil
}

// isSuccessor reports whether the owner only has the name of a Work's binding. Nobody deletes a Work on its behalf.
func (c lateCreate) isSuccessor(owner *metav1.ObjectMeta) bool {
	return c.work != nil && owner.Labels[karmada.BindingIDLabel(c.owner.Namespace)] != c.work.BindingID()
}

// isOurs reports whether the object found is the one created, with the owner that it was created for.
func (c lateCreate) isOurs(found *metav1.ObjectMeta) bool {
	if c.answer != nil && c.answer.UID != found.UID {
		return false
	}
	if c.work == nil {
		return len(found.OwnerReferences) > 0 // A binding without one was orphaned on purpose.
	}
	current := model.Work{Meta: model.Meta{Labels: entries.Of(found.Labels)}}
	return current.BindingID() == c.work.BindingID()
}
