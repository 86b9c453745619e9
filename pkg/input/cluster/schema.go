package cluster

import (
	"time"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// schemaDelay is the time that every API server gets to take up a changed CRD.
const schemaDelay = 2 * time.Second

// rereadChangedKinds lists a kind again once its CRD has changed. For a moment, the API server goes on
// serving a watch by the old schema, which drops the new fields from events that are never repeated.
func (s *Source) rereadChangedKinds(st *store.Store, put []model.Object) {
	for _, object := range put {
		crd := object.Metadata()
		if crd.Key != model.CRDKey(crd.Name) {
			continue
		}
		old := st.Reader().Template(crd.Key)
		if f, followed := s.feedsByCRD.Load(crd.Name); followed && old != nil && old.Generation != crd.Generation {
			time.AfterFunc(schemaDelay, f.(*feed).listAgain)
		}
	}
}

// fileByCRD has the feed of a whole kind follow changes of its CRD, if it has one.
func (s *Source) fileByCRD(f *feed) *feed {
	s.feedsByCRD.Store(f.kind.Resource+"."+f.kind.Group, f)
	return f
}

func (f *feed) listAgain() {
	f.reread.Store(true)
	if interrupt := f.interrupt.Load(); interrupt != nil {
		(*interrupt)()
	}
}
