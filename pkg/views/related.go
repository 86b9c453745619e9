package views

import (
	"maps"
	"slices"

	"github.com/karmada-prism/prism/pkg/cow"
	"github.com/karmada-prism/prism/pkg/engine/report"
	"github.com/karmada-prism/prism/pkg/state"
)

// related finds the rows of the objects that bear on a policy.
type related struct {
	// index files each row under the policies of its own relations, and under the ID of its rivals.
	index state.Index
	// rivals are those that any row has.
	rivals cow.Map[state.Topic, *report.Rivals]
	// changed are the rivals whose objects have changed. Their PolicyMatches go stale
	// in one pass, and not once for each object.
	changed map[state.Topic]*report.Rivals
}

func newRelated() related { return related{changed: map[state.Topic]*report.Rivals{}} }

func (r *related) clone() related {
	return related{index: r.index.Clone(), rivals: r.rivals.Clone(), changed: maps.Clone(r.changed)}
}

func (r *related) add(id int32, relations report.Relations) {
	for i := range relations.Own {
		r.index.Add(state.RelationTopic(relations.Own[i].Policy), id)
	}
	if rivals := relations.Rivals; rivals != nil {
		r.index.Add(rivals.ID, id)
		r.rivals.Set(rivals.ID, rivals)
	}
}

func (r *related) remove(id int32, relations report.Relations) {
	for i := range relations.Own {
		r.index.Remove(state.RelationTopic(relations.Own[i].Policy), id)
	}
	if rivals := relations.Rivals; rivals != nil {
		r.index.Remove(rivals.ID, id)
		if !r.index.Has(rivals.ID) {
			r.rivals.Delete(rivals.ID)
		}
	}
}

// rowsOf returns each row once.
func (r *related) rowsOf(policy state.Key) []int32 {
	// A policy is no rival of an object that has another relation to it.
	rows := slices.Collect(r.index.Get(state.RelationTopic(policy)))
	for id, rivals := range r.rivals.All() {
		if len(report.To(policy, rivals.Relations)) > 0 {
			rows = slices.AppendSeq(rows, r.index.Get(id))
		}
	}
	return rows
}

// outdateMatches makes stale the PolicyMatches that an object bears on.
func (v *Views) outdateMatches(relations report.Relations) {
	for i := range relations.Own {
		v.matches.invalidate(state.RelationTopic(relations.Own[i].Policy))
	}
	if rivals := relations.Rivals; rivals != nil {
		v.related.changed[rivals.ID] = rivals
	}
	v.signal()
}

// staleMatches completes the set of stale PolicyMatches, and counts them.
func (v *Views) staleMatches() int {
	for _, rivals := range v.related.changed {
		for i := range rivals.Relations {
			v.matches.invalidate(state.RelationTopic(rivals.Relations[i].Policy))
		}
	}
	clear(v.related.changed)
	return v.matches.staleCount
}
