package wait

import (
	"fmt"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/inquiry"
	"github.com/karmada-prism/prism/pkg/model"
)

// Standing says where an object is on its way to the goal.
type Standing int

// Values of Standing, the worst first.
const (
	// Failed ends the wait, as the object cannot get there any more.
	Failed Standing = iota - 1
	// Behind holds the wait up.
	Behind
	// Unknown is for an object that has gaps, and is not known to be behind.
	Unknown
	// Reached counts towards a pass.
	Reached
	// Exempt does not count.
	Exempt
)

// Item is how one object or policy stands.
type Item struct {
	Key      model.Key
	Standing Standing
	// Summary is a few words on the object as a whole.
	Summary string
	// Lacks say what is missing where.
	Lacks []Lack
	// Findings may say why.
	Findings []prism.Finding
	// Unchecked is true if the object passes for healthy only because nothing judges its kind.
	Unchecked bool
	// InMembers is what members say, once a wait has failed.
	InMembers *inquiry.Answer

	gaps []prism.Gap
	// mayClear is true if waiting may close one of the gaps.
	mayClear bool
	doubts   []doubt
	// holdUp is the view that the standing rests on: the object's, or that of a dependency.
	holdUp *prism.EffectiveBinding
	// madeAnew is true if another object has taken the name of a Job that had finished.
	madeAnew bool
}

// Lack is what is missing in one cluster.
type Lack struct {
	Cluster string `json:"cluster"`
	Summary string `json:"summary"`
	Cause   string `json:"cause,omitempty"`
}

func behind(key model.Key, format string, args ...any) Item {
	return Item{Key: key, Standing: Behind, Summary: fmt.Sprintf(format, args...)}
}

func exempt(key model.Key, summary string) Item {
	return Item{Key: key, Standing: Exempt, Summary: summary}
}

func (item *Item) worsen(to Standing) { item.Standing = min(item.Standing, to) }

func (item *Item) addGap(gap prism.Gap, lasting bool) {
	item.worsen(Unknown)
	item.gaps, item.mayClear = append(item.gaps, gap), item.mayClear || !lasting
}

// sumUp leaves of an item that has reached the goal only that.
func (item *Item) sumUp(goal Goal) {
	if item.Standing != Reached {
		return
	}
	item.Summary, item.Findings = string(goal), nil
	if item.Unchecked {
		item.Summary = "applied, and no interpreter judges its health"
	}
}

// lasts reports whether a gap in one of Prism's answers stays until someone acts on it.
func lasts(gap prism.Gap) bool {
	return slices.Contains([]prism.GapReason{prism.GapNotVisible, prism.GapNotUnderstood, prism.GapSettingUnknown}, gap.Reason)
}

// Status is how things stand at one time.
type Status struct {
	// Items are sorted by key.
	Items []Item
	// Obstacle is what keeps the wait from passing, whatever the items say.
	Obstacle string
	// Unseen are the gaps that bear on all items, or on which items there are.
	Unseen []prism.Gap
}

// Count returns how many items have a standing.
func (s Status) Count(standing Standing) int {
	count := 0
	for i := range s.Items {
		if s.Items[i].Standing == standing {
			count++
		}
	}
	return count
}

// Gaps returns all that bear on the wait.
func (s Status) Gaps() []prism.Gap {
	gaps := slices.Clone(s.Unseen)
	for i := range s.Items {
		gaps = append(gaps, s.Items[i].gaps...)
	}
	return verdict.Merge(gaps)
}

// Verdict is that of a wait that ends now.
func (s Status) Verdict() prism.Verdict {
	return verdict.Of(s.Obstacle != "" || s.Count(Failed)+s.Count(Behind) > 0, s.Gaps())
}

// Final reports whether more waiting would leave the verdict as it is.
func (s Status) Final() bool {
	open := s.Obstacle != "" || slices.ContainsFunc(s.Unseen, func(gap prism.Gap) bool { return !lasts(gap) }) ||
		slices.ContainsFunc(s.Items, func(item Item) bool { return item.Standing == Behind || item.mayClear })
	return s.Count(Failed) > 0 || !open
}
