package doctor

import (
	"context"
	"fmt"
	"strings"

	"github.com/karmada-prism/prism/pkg/input/rollout"
)

// checkRolloutStatus fails only if one of Prism's customizations displaces a user's interpreter. To do without them
// is a choice.
func (d *doctor) checkRolloutStatus(ctx context.Context) {
	const check = "Rollout status"
	kinds, err := rollout.Survey(ctx, d.Dynamic)
	if err != nil {
		d.unknown(check, err)
		return
	}
	var current, outdated, missing, facts []string
	for _, kind := range kinds {
		plural, name := kind.Shipped.Spec.Target.Kind+"s", kind.Shipped.Name
		switch {
		case kind.Rival != "" && kind.Installed != nil:
			d.fail(check, fmt.Sprintf("Prism's customization %s displaces %s for %s.", name, kind.Rival, plural),
				"Run `kubectl delete resourceinterpretercustomization "+name+
					"`, then clear the conditions that it left, as in docs/status.md.")
		case kind.Rival != "":
			facts = append(facts, fmt.Sprintf("%s are left to %s.", plural, kind.Rival))
		case kind.Installed == nil:
			missing = append(missing, plural)
		case kind.Outdated():
			outdated = append(outdated, plural)
		default:
			current = append(current, plural)
		}
	}
	say := func(format string, plurals []string) {
		if len(plurals) > 0 {
			facts = append(facts, fmt.Sprintf(format, strings.Join(plurals, ", ")))
		}
	}
	say("Prism's customizations carry it for %s.", current)
	say("Those for %s differ from this plugin's: they are of another version, or were edited.", outdated)
	say("Prism's customizations are not installed for %s, so Helm, Flux and kubectl may wait in vain.", missing)
	switch message := strings.Join(facts, " "); {
	case len(outdated)+len(missing) > 0:
		d.hint(check, message, "Upgrade the chart with rolloutStatus.enabled=true, "+
			"or apply those kinds' files from artifacts/interpreters. See docs/status.md.")
	case message != "":
		d.pass(check, "%s", message)
	}
}
