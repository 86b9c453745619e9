package archive

import (
	"fmt"
	"math"
	"slices"
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Scope is a namespace's entries, or with no namespace those of cluster-scoped objects, or else those of every namespace.
type Scope struct {
	Namespace     string
	AllNamespaces bool
}

// Coverage returns how far back a scope's history is whole, or the zero time if none is stored, and what of it cannot be read.
func (a *Archive) Coverage(scope Scope) (since time.Time, gaps []prism.Gap) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	from := a.mark.Start
	for namespace, horizon := range a.horizons {
		if scope.AllNamespaces && namespace != "" || !scope.AllNamespaces && namespace == scope.Namespace {
			from = max(from, horizon)
		}
	}
	if a.limits.Age > 0 {
		from = max(from, now.Add(-a.limits.Age).UnixMicro())
	}
	if a.mark.Start != 0 {
		since = time.UnixMicro(from)
	}

	// A gap names no ConfigMap, as a tenant may not know of Prism's namespace.
	missing, damaged := a.losses(math.MaxUint64)
	for _, loss := range []struct {
		until int64
		fate  string
	}{{missing, "is missing"}, {damaged, "is damaged"}} {
		if loss.until <= from {
			continue
		}
		which := "Entries"
		if loss.until != ongoing {
			which += " from before " + time.UnixMicro(loss.until).UTC().Format(time.RFC3339)
		}
		gaps = append(gaps, prism.Gap{
			Reason:  prism.GapNotRecorded,
			Message: fmt.Sprintf("%s may be lost: a ConfigMap of the history %s.", which, loss.fate),
			Remedy:  "Restore it from a backup, or wait until that time has aged out. Deleting all of Prism's ConfigMaps with the label " + prism.HistoryLabel + " starts the history afresh.",
		})
	}
	if slices.ContainsFunc(a.segments(), func(s *segment) bool { return s.later }) {
		gaps = append(gaps, prism.Gap{
			Reason:  prism.GapNotRecorded,
			Message: "Entries may be missing: a part of the history is in the format of a later Prism.",
			Remedy:  "Upgrade Prism and its plugin, or delete Prism's ConfigMaps whose label " + prism.HistoryLabel + " is not " + formatVersion + ".",
		})
	}
	return since, gaps
}

// ongoing is the end of a loss that no segment follows yet.
const ongoing = math.MaxInt64

// losses returns the times up to which entries may have been in a segment that is missing, and in one that is damaged,
// or else 0. It looks at sequence numbers below a bound. What a segment has is older than the opening of the next.
func (a *Archive) losses(below uint64) (missing, damaged int64) {
	next := a.mark.Oldest
	for _, s := range a.segments() {
		if next > 0 && s.sequence > next && next < below {
			missing = ongoing
		}
		if next > 0 {
			next = max(next, s.sequence+1)
		}
		if s.mark != nil && missing == ongoing {
			missing = s.mark.Opened
		}
		if s.mark != nil && damaged == ongoing {
			damaged = s.mark.Opened
		}
		if s.damaged && s.sequence < below {
			damaged = ongoing
		}
	}
	if next > 0 && next <= a.highest && next < below {
		missing = ongoing
	}
	return missing, damaged
}
