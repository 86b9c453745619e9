package history

import (
	"maps"
	"time"

	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/describe"
)

const maxLoggedEffects = 10

var entries = metrics.NewCounter(&metrics.CounterOpts{
	Name: "karmada_prism_history_entries_total", Help: "Entries that this replica has added to the history.",
})

func init() { legacyregistry.MustRegister(entries) }

// log writes one line for each entry that is new, with the effects that it has by then.
func (t *term) log(parts []archive.Part) {
	now := time.Now()
	var names []string
	byName := map[string][]archive.Part{}
	for _, part := range parts {
		if _, logged := t.logged[part.Name]; !logged {
			names = append(names, part.Name)
		}
		t.logged[part.Name], byName[part.Name] = now, append(byName[part.Name], part)
	}
	for _, name := range names {
		logEntry(byName[name])
		entries.Inc()
	}
	if len(parts) > 0 {
		maps.DeleteFunc(t.logged, func(_ string, at time.Time) bool { return now.Sub(at) > 2*recent })
	}
}

func logEntry(parts []archive.Part) {
	var causes, effects []string
	var objects int
	for _, c := range parts[0].Causes {
		causes = append(causes, describe.Cause(c))
	}
	for _, part := range parts {
		objects += len(part.Effects)
		for _, effect := range part.Effects[:min(len(part.Effects), maxLoggedEffects-len(effects))] {
			effects = append(effects, describe.Effect(effect))
		}
	}
	klog.InfoS("Recorded a change", "entry", parts[0].Name, "causes", causes, "unwatched", parts[0].Unwatched != nil, "objects", objects, "effects", effects)
}
