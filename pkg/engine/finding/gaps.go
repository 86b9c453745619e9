package finding

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/state"
)

// Unread says what could not be read and why, as a sentence without its full stop.
func Unread(gaps []state.Gap) string {
	byCause := map[string][]string{}
	for _, gap := range gaps {
		byCause[gap.Cause] = append(byCause[gap.Cause], gap.What)
	}
	var clauses []string
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		what := strings.Join(slices.Compact(slices.Sorted(slices.Values(byCause[cause]))), ", ")
		switch cause {
		case "":
			clauses = append(clauses, "Prism has not read "+what)
		case state.Forbidden:
			clauses = append(clauses, "You may not list "+what)
		default:
			clauses = append(clauses, fmt.Sprintf("Prism cannot list %s (%s)", what, cause))
		}
	}
	return strings.Join(clauses, ". ")
}
