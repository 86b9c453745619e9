package writer

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const (
	lateWork = `{"apiVersion":"work.karmada.io/v1alpha1","kind":"Work","metadata":{"name":"late",
		"namespace":"karmada-es-member1","labels":{"resourcebinding.karmada.io/permanent-id":"id"},
		"annotations":{"resourcebinding.karmada.io/namespace":"ns","resourcebinding.karmada.io/name":"owner"}}}`
	lateBinding = `{"apiVersion":"work.karmada.io/v1alpha2","kind":"ResourceBinding",
		"metadata":{"name":"late","namespace":"ns"},
		"spec":{"resource":{"apiVersion":"v1","kind":"ConfigMap","namespace":"ns","name":"owner"}}}`
)

// latePlane holds an object that a former leader has created, and its owner.
type latePlane struct {
	API
	body          string
	leading       bool
	createErr     error
	object, owner *metav1.ObjectMeta
	// afterRead, by an object's name, runs once after that object has been read.
	afterRead map[string]func()
	deleted   bool
}

func (p *latePlane) Read(read func(*store.Reader)) {
	s := store.New()
	s.SetKind(model.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps"})
	read(s.Reader())
}

func (p *latePlane) Get(_ context.Context, at Location) (*metav1.ObjectMeta, error) {
	found := map[string]*metav1.ObjectMeta{"late": p.object, "owner": p.owner}[at.Name].DeepCopy()
	if change := p.afterRead[at.Name]; change != nil {
		delete(p.afterRead, at.Name)
		change()
	}
	return found, nil
}

func (p *latePlane) Send(_ context.Context, req *Request) (*metav1.ObjectMeta, error) {
	if req.Method == http.MethodPost {
		return &metav1.ObjectMeta{UID: "ours"}, p.createErr
	}
	var options metav1.DeleteOptions
	if err := json.Unmarshal(req.Body, &options); err != nil {
		return nil, err
	}
	if *options.Preconditions.UID != p.object.UID || *options.Preconditions.ResourceVersion != p.object.ResourceVersion {
		return nil, errors.New("conflict")
	}
	p.deleted = true
	return &metav1.ObjectMeta{}, nil
}

func TestALateCreateIsTakenBackOnlyIfNobodyCanWantIt(t *testing.T) {
	const idLabel = workv1alpha2.ResourceBindingPermanentIDLabel
	binding := func(id string) *metav1.ObjectMeta { return &metav1.ObjectMeta{Labels: map[string]string{idLabel: id}} }
	for name, c := range map[string]struct {
		prepare func(*latePlane)
		deleted bool
	}{
		"its binding is gone":     {func(*latePlane) {}, true},
		"the Lease is still held": {func(p *latePlane) { p.leading = true }, false},
		"its binding exists":      {func(p *latePlane) { p.owner = binding("id") }, false},
		"it is another Work":      {func(p *latePlane) { p.object.UID = "theirs" }, false},
		"it was not sent":         {func(p *latePlane) { p.createErr = errNotSent }, false},
		"it was refused": {func(p *latePlane) {
			p.createErr = apierrors.NewAlreadyExists(schema.GroupResource{}, "late")
		}, false},
		"it arrives after the client gave up": {func(p *latePlane) {
			arriving := p.object
			p.createErr, p.object = context.Canceled, nil
			p.afterRead["late"] = func() { p.object = arriving }
		}, true},
		"its binding is on its way out": {func(p *latePlane) {
			p.owner = binding("id")
			p.owner.DeletionTimestamp = &metav1.Time{}
			p.afterRead["owner"] = func() { p.owner = nil }
		}, true},
		"its status changes meanwhile": {func(p *latePlane) {
			p.afterRead["owner"] = func() { p.object.ResourceVersion = "2" }
		}, true},
		"a new binding adopts it meanwhile": {func(p *latePlane) {
			p.afterRead["owner"] = func() { p.object.ResourceVersion, p.object.Labels[idLabel] = "2", "new" }
		}, false},
		"a later binding of that name does not want it": {func(p *latePlane) { p.owner = binding("new") }, true},
		"a later binding of that name adopts it": {func(p *latePlane) {
			p.owner = binding("new")
			p.afterRead["owner"] = func() {
				p.afterRead["owner"] = func() { p.object.ResourceVersion, p.object.Labels[idLabel] = "2", "new" }
			}
		}, false},
		"a binding's template is gone": {func(p *latePlane) {
			p.body, p.object.OwnerReferences = lateBinding, []metav1.OwnerReference{{}}
		}, true},
		"a binding's template exists": {func(p *latePlane) {
			p.body, p.object.OwnerReferences, p.owner = lateBinding, []metav1.OwnerReference{{}}, &metav1.ObjectMeta{}
		}, false},
		"a binding was orphaned on purpose": {func(p *latePlane) { p.body = lateBinding }, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &latePlane{body: lateWork, afterRead: map[string]func(){}, object: &metav1.ObjectMeta{
					UID: "ours", ResourceVersion: "1", Labels: map[string]string{idLabel: "id"},
				}}
				c.prepare(p)
				lease := Lease(func() (time.Time, error) { return time.Time{}, errTermOver })
				if p.leading {
					lease = NoElection
				}
				create := &Request{Location: Location{Name: "late"}, Method: http.MethodPost, Body: []byte(p.body)}
				_, _ = lateCreateAPI{p, fenceWith(lease), p}.Send(t.Context(), create)
				NewWithT(t).Expect(p.deleted).To(Equal(c.deleted))
			})
		})
	}
}
