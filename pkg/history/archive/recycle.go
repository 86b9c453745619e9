package archive

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// authorLife is ample for the leader to have read an author.
	authorLife = time.Hour
	// purgeDelay keeps a segment from being rewritten for each part that expires.
	purgeDelay = 24 * time.Hour
)

// overdue reports whether a segment has parts that expired long enough ago to be rewritten without them.
func (a *Archive) overdue(s *segment, now time.Time) bool {
	return a.limits.Age > 0 && s.sound() && len(s.parts) > 0 && s.oldest < now.Add(-a.limits.Age-purgeDelay).UnixMicro()
}

// recycle makes the oldest of the segments the head, in one write that keeps what is still live.
func (a *Archive) recycle(segments []*segment, opening mark, now time.Time) *write {
	w := a.rewrite(segments[0], a.highest+1)
	opening.Oldest = w.sequence
	if len(segments) > 1 {
		opening.Oldest = max(segments[1].sequence, a.mark.Oldest)
	}
	// A loss leaves no trace once the ring has passed it, so the history is whole only from its end.
	missing, damaged := a.losses(opening.Oldest)
	opening.Start = max(opening.Start, min(max(missing, damaged), opening.Opened))
	w.add(a.carry(segments[0], opening, fairHorizons(segments, a.limits.Bytes/2), now))
	return w
}

// carry packs what is live of a segment as the first line of its successor, along with new horizons.
func (a *Archive) carry(s *segment, opening mark, horizons map[string]int64, now time.Time) piece {
	var batch Batch
	for _, p := range s.parts {
		if p.live && p.last > horizons[p.Namespace] {
			batch.Parts = append(batch.Parts, p.Part)
		}
	}
	batch.Baselines = slices.DeleteFunc(a.baselinesIn(s), func(b *Baseline) bool {
		// That an object is gone matters while another segment may say that it stands.
		return b.Standing == nil && s.sequence < opening.Oldest && a.baselines[b.Key].standsIn <= s.sequence
	})
	l := newLine(batch, now)
	l.Mark = &opening
	current := maps.Clone(s.horizons)
	maps.DeleteFunc(current, func(namespace string, at int64) bool { return at < a.horizons[namespace] || at <= a.aged })
	l.Horizons = raise(current, horizons)
	l.Authors = slices.DeleteFunc(slices.Clone(s.authors), func(by author) bool { return by.At < now.Add(-authorLife).UnixMicro() })
	return newPiece(l)
}

// baselinesIn returns the newest baselines that a segment has, in an order that packs well.
func (a *Archive) baselinesIn(s *segment) []*Baseline {
	var found []*Baseline
	for _, held := range a.baselines {
		if held.in == s {
			found = append(found, held.Baseline)
		}
	}
	slices.SortFunc(found, func(a, b *Baseline) int {
		return cmp.Or(strings.Compare(a.Key.Namespace, b.Key.Namespace), strings.Compare(a.Key.Group, b.Key.Group),
			strings.Compare(a.Key.Kind, b.Key.Kind), strings.Compare(a.Key.Name, b.Key.Name))
	})
	return found
}

// fairHorizons returns the horizons that bring the live parts within a budget. Each namespace has an equal share, and
// what one leaves unused goes to the others. So only those that have the most lose anything.
func fairHorizons(segments []*segment, budget int) map[string]int64 {
	parts, weights := map[string][]*part{}, map[string]int{}
	for _, s := range segments {
		for _, p := range s.parts {
			if p.live {
				parts[p.Namespace] = append(parts[p.Namespace], p)
				weights[p.Namespace] += p.weight
			}
		}
	}
	namespaces := slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
		return cmp.Or(cmp.Compare(weights[a], weights[b]), strings.Compare(a, b))
	})
	horizons := map[string]int64{}
	for i, namespace := range namespaces {
		weight, share := weights[namespace], budget/(len(namespaces)-i)
		budget -= min(weight, share)
		if weight <= share {
			continue
		}
		slices.SortFunc(parts[namespace], func(a, b *part) int { return cmp.Compare(a.last, b.last) })
		for _, p := range parts[namespace] {
			if weight > share {
				weight, horizons[namespace] = weight-p.weight, p.last
			}
		}
	}
	return horizons
}
