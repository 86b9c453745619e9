package describe

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const (
	// mostEffects is how many different effects an entry shows, and mostObjects how many objects each names.
	mostEffects = 10
	mostObjects = 5
	// moment is how far a time may be from its entry's without being shown.
	moment = 10 * time.Second
)

// Stamp is how the history writes a time.
func Stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// GoesBack says where the history begins.
func GoesBack(begins time.Time) string { return "The history goes back to " + Stamp(begins) + "." }

// Nothing words an empty answer, which is no claim about a time that the history does not cover.
// The subject is empty, or such as " for Cluster member1".
func Nothing(subject string, since, begins time.Time, gaps []prism.Gap) string {
	if begins.IsZero() {
		return "No history is stored on this control plane, so Prism cannot tell what changed."
	}
	text := "No change is recorded" + subject
	if len(gaps) > 0 {
		text = "Could not tell, and found no change" + subject
	}
	if since.Before(begins) {
		return text + " since " + Stamp(begins) + ". The history goes back no further, so Prism cannot tell what happened before."
	}
	return text + " since " + Stamp(since) + ". " + GoesBack(begins)
}

// Entry words as one the parts that an entry has in different namespaces.
func Entry(parts []prism.PropagationChange) prism.TimelineEntry {
	whole := join(parts)
	began, _ := Span(whole.Effects)
	entry := prism.TimelineEntry{Name: parts[0].Name, Time: metav1.NewMicroTime(began), FurtherCauses: whole.FurtherCauses}
	if total := len(whole.Causes) + int(whole.FurtherCauses); len(whole.Causes) == 0 {
		entry.Doubt, entry.FurtherCauses = NoCause, 0
	} else if total > 1 {
		entry.Doubt = fmt.Sprintf("%d possible causes", total)
	}
	for _, c := range whole.Causes {
		cause := prism.TimelineCause{Object: c.Object, Act: Act(c), Author: Author(c), Paths: Paths(c)}
		if c.Time.Sub(began).Abs() > moment {
			cause.When = "at " + Stamp(c.Time.Time)
		}
		entry.Causes = append(entry.Causes, cause)
	}
	if whole.Unwatched != nil {
		entry.Unwatched = Unwatched
		if since := whole.Unwatched.Since; since != nil {
			entry.UnwatchedSince = "at some time after " + Stamp(since.Time)
		}
	}
	for i, group := range grouped(whole.Effects) {
		if i < mostEffects {
			entry.Effects = append(entry.Effects, effectOn(group, began))
		} else {
			entry.FurtherObjects += int32(len(group))
		}
	}
	return entry
}

func join(parts []prism.PropagationChange) (whole prism.PropagationChangeStatus) {
	for i := range parts {
		part := &parts[i].Status
		for _, cause := range part.Causes {
			if !slices.ContainsFunc(whole.Causes, func(c prism.Cause) bool { return equality.Semantic.DeepEqual(c, cause) }) {
				whole.Causes = append(whole.Causes, cause)
			}
		}
		whole.FurtherCauses = max(whole.FurtherCauses, part.FurtherCauses)
		whole.Effects = append(whole.Effects, part.Effects...)
		if part.Unwatched != nil {
			whole.Unwatched = part.Unwatched
		}
	}
	return whole
}

// grouped gathers the effects that read the same, the largest group first.
func grouped(effects []prism.Effect) (groups [][]prism.Effect) {
	index := map[string]int{}
	for _, effect := range effects {
		outcome := Outcome(effect)
		if _, known := index[outcome]; !known {
			index[outcome], groups = len(groups), append(groups, nil)
		}
		groups[index[outcome]] = append(groups[index[outcome]], effect)
	}
	slices.SortStableFunc(groups, func(a, b []prism.Effect) int { return len(b) - len(a) })
	return groups
}

func effectOn(group []prism.Effect, began time.Time) (effect prism.TimelineEffect) {
	for i := range min(len(group), mostObjects) {
		effect.Objects = append(effect.Objects, group[i].Object)
	}
	effect.FurtherObjects = int32(len(group) - len(effect.Objects))
	switch first, last := Span(group); {
	case group[0].Count > 1:
		effect.Repeats, effect.When = fmt.Sprintf("%d times", group[0].Count), "the last at "+Stamp(last)
	case last.Sub(first) > moment:
		effect.When = "until " + Stamp(last)
	case last.Sub(began) > moment:
		effect.When = "at " + Stamp(last)
	}
	for _, change := range Changes(group[0]) {
		effect.Changes = append(effect.Changes, prism.TimelineChange(change))
	}
	return effect
}
