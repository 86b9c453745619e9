package parity_test

import (
	"flag"
	"os"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"pgregory.net/rapid"

	"github.com/karmada-prism/prism/test/parity/world"
)

var options = world.Options{
	Namespaces: []string{"one", "one", "one", "one", "one", "one", "one", "one", "one", "one", "one", "one", "one", "two", "two", "kube-system"},
	Clusters:   []string{"m1", "m2", "m3"},
	MaxEdits:   5,
}

var (
	stockWorlds    = world.Generator(options)
	extendedWorlds = world.Generator(world.Options{Namespaces: options.Namespaces, Clusters: options.Clusters, MinEdits: 3, MaxEdits: 8, Extensions: true})
)

var given = map[string]bool{}

func TestMain(m *testing.M) {
	flag.Parse()
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	klog.SetLogger(logr.Discard())
	// Worlds are tiny, so the default pace would spend most of the time collecting.
	debug.SetGCPercent(800)
	os.Exit(m.Run())
}

// check tries a property on count seeded worlds, unless rapid's flags say otherwise.
func check(t *testing.T, count int, worlds *rapid.Generator[world.World], property func(*rapid.T, world.World)) {
	if testing.Short() {
		count = max(count/40, 1)
	}
	for name, value := range map[string]string{"rapid.checks": strconv.Itoa(count), "rapid.seed": "1", "rapid.nofailfile": "true"} {
		if !given[name] {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) { property(t, worlds.Draw(t, "world")) })
}
