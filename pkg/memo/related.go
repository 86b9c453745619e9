package memo

import (
	"maps"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/store/cow"
)

// related finds the rows of the objects that bear on a policy.
type related struct {
	// index files each row under the policies of its own relations, and under the ID of its rivals.
	index store.Index
	// rivals are those that any row has.
	rivals cow.Map[store.Topic, *show.Rivals]
	// changed are the rivals whose objects have changed. Their PolicyMatches go stale
	// in one pass, and not once for each object.
	changed map[store.Topic]*show.Rivals
	// samples stand for the rows that have the same rivals, until those change.
	samples map[store.Topic]sample
}

// sample is what show.Sample makes of some rows.
type sample struct {
	rows []int32
	lost int32
}

func newRelated() related {
	return related{changed: map[store.Topic]*show.Rivals{}, samples: map[store.Topic]sample{}}
}

func (r *related) clone() related {
	return related{index: r.index.Clone(), rivals: r.rivals.Clone(), changed: maps.Clone(r.changed), samples: map[store.Topic]sample{}}
}

func (r *related) add(id int32, relations show.Relations) {
	for i := range relations.Own {
		r.index.Add(store.RelationTopic(relations.Own[i].Policy), id)
	}
	if rivals := relations.Rivals; rivals != nil {
		r.index.Add(rivals.ID, id)
		r.rivals.Set(rivals.ID, rivals)
	}
}

func (r *related) remove(id int32, relations show.Relations) {
	for i := range relations.Own {
		r.index.Remove(store.RelationTopic(relations.Own[i].Policy), id)
	}
	if rivals := relations.Rivals; rivals != nil {
		r.index.Remove(rivals.ID, id)
		if !r.index.Has(rivals.ID) {
			r.rivals.Delete(rivals.ID)
		}
	}
}

// relatedTo returns the results that a policy's PolicyMatch is made from, and counts those that it need not see.
func (v *Views) relatedTo(policy model.Key) (results []*engine.Result, furtherLost int32) {
	rows := slices.Collect(v.related.index.Get(store.RelationTopic(policy)))
	// No row comes twice, as a policy is no rival of an object that has another relation to it.
	for id, rivals := range v.related.rivals.All() {
		if len(show.To(policy, rivals.Relations)) > 0 {
			s := v.sampleOf(id)
			rows, furtherLost = append(rows, s.rows...), furtherLost+s.lost
		}
	}
	for _, row := range rows {
		results = append(results, v.result(row))
	}
	return results, furtherLost
}

func (v *Views) sampleOf(rivals store.Topic) sample {
	s, known := v.related.samples[rivals]
	if known {
		return s
	}
	byKey := func(a, b int32) int { return v.objects.value(a).Key.Compare(v.objects.value(b).Key) }
	var rows []int32
	var shown []*prism.EffectiveBinding
	for _, row := range slices.SortedFunc(v.related.index.Get(rivals), byKey) {
		// A PolicyMatch tells of all that its objects' answers lack.
		if result := v.result(row); len(result.Gaps) > 0 {
			s.rows = append(s.rows, row)
		} else {
			rows, shown = append(rows, row), append(shown, result.View)
		}
	}
	picked, lost := show.Sample(shown)
	for _, i := range picked {
		s.rows = append(s.rows, rows[i])
	}
	s.lost = lost
	v.related.samples[rivals] = s
	return s
}

// outdateMatches makes stale the PolicyMatches that an object bears on.
func (v *Views) outdateMatches(relations show.Relations) {
	for i := range relations.Own {
		v.matches.invalidate(store.RelationTopic(relations.Own[i].Policy), atOnce)
	}
	if rivals := relations.Rivals; rivals != nil {
		v.related.changed[rivals.ID] = rivals
		delete(v.related.samples, rivals.ID)
	}
	v.signal()
}

// staleMatches completes the set of stale PolicyMatches, and counts them.
func (v *Views) staleMatches() int {
	for _, rivals := range v.related.changed {
		for i := range rivals.Relations {
			v.matches.invalidate(store.RelationTopic(rivals.Relations[i].Policy), atOnce)
		}
	}
	clear(v.related.changed)
	return v.matches.staleCount
}
