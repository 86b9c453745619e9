package preview_test

import (
	"context"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func TestBodiesAreFetchedForAPreviewAlone(t *testing.T) {
	w := newWorld(t, prism.ModeFull, web, settings)
	follows, edited := policy("p", "app: web", "m1", "propagateDeps: true"), strings.Replace(settings, "a: b", "a: c", 1)
	changes := [][]string{{follows}, {follows, edited}, {settings}, {gone(settings)}}
	var want []prism.PropagationPreviewStatus
	for _, change := range changes {
		want = append(want, w.preview(change...))
	}

	key := model.Key{Kind: "ConfigMap", Namespace: "ns", Name: "settings"}
	whole := w.views.Result(key).Template
	w.views.Update(func(s *store.Store) { s.Put(whole.WithoutBody()) })
	w.options.Fetch = func(_ context.Context, keys []model.Key) ([]*model.Template, error) {
		w.Expect(keys).To(ConsistOf(key))
		return []*model.Template{whole}, nil
	}
	for i, change := range changes {
		w.Expect(w.preview(change...)).To(Equal(want[i]))
	}
	w.Expect(w.views.Result(key).Template.HasBody()).To(BeFalse())

	w.options.Fetch = func(context.Context, []model.Key) ([]*model.Template, error) { return nil, nil }
	status := w.preview(follows)
	w.Expect(status.Incomplete).To(BeTrue())
	w.Expect(outline(status)).To(ContainElement("settings Unknown"))

	w.options.May = func(key model.Key) bool { return key.Kind != "ConfigMap" }
	w.options.Fetch = func(_ context.Context, keys []model.Key) ([]*model.Template, error) {
		t.Errorf("fetched %v for a caller who may not get them", keys)
		return nil, nil
	}
	w.Expect(w.preview(follows)).To(HaveField("Incomplete", true))
}
