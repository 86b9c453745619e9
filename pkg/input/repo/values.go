package repo

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
)

var (
	valuesName       = regexp.MustCompile(`(?i)(^|/)([^/]*values[^/]*|(values|envs?|environments)/.*)\.ya?ml$`)
	commonValuesName = regexp.MustCompile(`(?i)^(values[._-])?(common|base|shared|global)([._-]values)?\.ya?ml$`)
)

// addOutsideValues gives each values file that lies in no chart to those that have most of its keys.
func (t *Tree) addOutsideValues(found *inventory, listed sets.Set[string]) {
	keys := map[string]sets.Set[string]{}
	for _, chart := range found.charts {
		keys[chart] = t.keysIn(filepath.Join(chart, "values.yaml"))
	}
	found.manifests = slices.DeleteFunc(found.manifests, func(file string) bool {
		name := t.nameOf(file)
		if len(keys) == 0 || !valuesName.MatchString(name) || listed.Has(files.RealPath(file)) {
			return false
		}
		own, best, most := t.keysIn(file), []string{}, 0
		for _, chart := range found.charts {
			shared := own.Intersection(keys[chart]).Len()
			// Charts have many keys alike, so one that the file is named after goes first.
			if words := wordsOf(filepath.Base(chart)); shared > 0 && sets.New(wordsOf(name)...).HasAll(words...) {
				shared += own.Len() * len(words)
			}
			if shared > most {
				best, most = nil, shared
			}
			if shared == most {
				best = append(best, chart)
			}
		}
		if own.Has("kind") || 2*most <= own.Len() {
			return false
		}
		for _, chart := range best {
			found.values[chart] = append(found.values[chart], file)
		}
		return true
	})
}

// keysIn returns those at the top of a YAML file, and none for a file that cannot be read.
func (t *Tree) keysIn(path string) sets.Set[string] {
	var values map[string]any
	if info, err := os.Stat(path); err == nil && info.Size() <= files.MaxBytes && files.IsWithin(t.checkout.Root, path) {
		data, _ := os.ReadFile(path) //nolint:gosec // Reading the user's files is the point.
		_ = yaml.Unmarshal(data, &values)
	}
	return sets.New(slices.Collect(maps.Keys(values))...)
}

// releasesOf returns the chart by itself, and with each of its values files on top of the common ones above that.
func (found *inventory) releasesOf(chart string) []build.Release {
	releases, all := []build.Release{{Chart: chart}}, found.values[chart]
	isUnder := func(common, file string) bool {
		return commonValuesName.MatchString(filepath.Base(common)) && !commonValuesName.MatchString(filepath.Base(file)) &&
			files.IsWithin(filepath.Dir(common), file)
	}
	for _, file := range all {
		if slices.ContainsFunc(all, func(other string) bool { return isUnder(file, other) }) {
			continue
		}
		release := build.Release{Chart: chart}
		for _, common := range all {
			if isUnder(common, file) {
				release.Values = append(release.Values, build.Values{File: common})
			}
		}
		release.Values = append(release.Values, build.Values{File: file})
		releases = append(releases, release)
	}
	return releases
}
