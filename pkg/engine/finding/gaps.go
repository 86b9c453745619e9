package finding

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/state"
)

// NotVisible is the reason of an answer that was computed without some of its inputs. docs/direct.md explains it.
var NotVisible = define("NotVisible", prism.SeverityWarning)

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
