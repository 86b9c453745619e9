package repo

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
)

// discover builds each top overlay and each chart with each of its values files, and reads each other manifest.
func (t *Tree) discover(ctx context.Context, found *inventory) []*source {
	listed, kustomized, tops := sets.New[string](), sets.New[string](), []string{}
	for _, file := range found.kustomizations {
		k := files.ReadKustomization(file)
		listed.Insert(slices.DeleteFunc(slices.Clone(k.Resources), func(base string) bool { return isPeerOf(k, file, base) })...)
		for _, input := range k.Inputs {
			if input != filepath.Dir(file) {
				listed.Insert(input)
			}
		}
		if kustomized.Insert(filepath.Dir(file)); !k.IsComponent {
			tops = append(tops, filepath.Dir(file))
		}
	}
	var builds []func() *source
	for _, folder := range slices.Compact(slices.DeleteFunc(tops, listed.Has)) {
		builds = append(builds, func() *source { return t.overlay(ctx, folder, nil, nil) })
	}
	t.addOutsideValues(found, listed)
	for _, chart := range found.charts {
		for _, release := range found.releasesOf(chart) {
			builds = append(builds, func() *source { return t.chart(ctx, release) })
		}
	}
	for _, file := range found.manifests {
		if listed.Has(files.RealPath(file)) {
			kustomized.Insert(filepath.Dir(file))
			continue
		}
		builds = append(builds, func() *source {
			s := t.file(file)
			s.unlisted = kustomized.Has(filepath.Dir(file))
			return s
		})
	}
	sources := t.buildAll(builds)
	// A chart or a file may be part of a build without being listed by a kustomization.
	used := sets.New[string]()
	for _, s := range sources {
		used.Insert(slices.DeleteFunc(slices.Clone(s.Files), func(file string) bool { return slices.Contains(s.anchors, file) })...)
	}
	return slices.DeleteFunc(sources, func(s *source) bool {
		if s.form != chartForm {
			return s.form == fileForm && s.isTaken(used)
		}
		chart := filepath.Dir(s.anchors[0])
		isBare := len(s.anchors) == 1 && len(found.values[chart]) > 0
		excuseLackOfValues(s)
		return used.Has(s.anchors[0]) || isBare && s.failure != nil
	})
}

var baseName = regexp.MustCompile(`(?i)base|common|shared|default`)

// isPeerOf reports whether the base of a kustomization is deployed too, as prod is when prod-eu builds on it.
func isPeerOf(k files.Kustomization, file, base string) bool {
	folder := filepath.Dir(file)
	isBeside := func(other string) bool {
		return filepath.Dir(other) == filepath.Dir(folder) && kustomizationIn(other) != "" && !baseName.MatchString(filepath.Base(other))
	}
	// A kustomization that has several beside it is a list of parts.
	if !isBeside(base) || slices.ContainsFunc(k.Resources, func(other string) bool { return other != base && isBeside(other) }) {
		return false
	}
	return slices.ContainsFunc(files.ReadKustomization(kustomizationIn(base)).Resources, func(resource string) bool {
		own := kustomizationIn(resource)
		return own != "" && !files.IsWithin(base, resource) && !files.ReadKustomization(own).IsComponent
	})
}

// excuseLackOfValues makes a gap of a chart that needs values which nothing was seen to give.
func excuseLackOfValues(s *source) {
	if s.failure == nil || !s.failure.LacksValues || len(s.Errs) == 0 {
		return
	}
	s.Omitted = append(s.Omitted, files.Omission{
		At: s.failure.At, Subject: files.Subject{Kind: files.AnyKind, Steers: true},
		Message: fmt.Sprintf("The chart needs more values than %s has: %s", s.name, s.failure.Cause),
		Remedy:  "Name its values files under charts in " + files.TestFile + ".",
	})
	s.Errs = nil
}

// together returns the sources by the name of what they are deployed as: the files of one folder go together.
func together(sources []*source) (names []string, groups map[string][]*source) {
	groups = map[string][]*source{}
	for _, s := range sources {
		name := s.name
		if s.form == fileForm {
			name = path.Dir(name)
		}
		groups[name] = append(groups[name], s)
	}
	return slices.Sorted(maps.Keys(groups)), groups
}

// undeclared returns a unit for each overlay, chart and folder that no deployer or test has taken.
func (t *Tree) undeclared(taken sets.Set[string], selectors []selector) (units []*unit) {
	left := slices.DeleteFunc(slices.Clone(t.found), func(s *source) bool { return s.isTaken(taken) })
	names, groups := together(left)
	for _, name := range names {
		var rest, unlisted []*source
		alternatives := t.alternatives(groups[name], selectors)
		for _, s := range groups[name] {
			switch {
			case s.unlisted:
				unlisted = append(unlisted, s)
			case alternatives.Has(s):
				units = append(units, t.newUnit(s.name, s))
			default:
				rest = append(rest, s)
			}
		}
		if len(rest) > 0 {
			units = append(units, t.newUnit(name, rest...))
		}
		for _, s := range unlisted {
			u := t.newUnit(s.name, s)
			if u.places {
				t.Notes.Add("left out policies that the kustomization beside them does not list", t.shown(s.anchors[0]))
			}
			units = append(units, &unit{name: s.name, definitions: u.definitions})
		}
	}
	return units
}

// selectors returns those of every policy that was found.
func (t *Tree) selectors() []selector {
	return slices.DeleteFunc(t.newUnit("", t.found...).selectors, func(s selector) bool { return s.isMention })
}

// alternatives returns the files of a folder that hold differing copies of an object that matters to Karmada.
// Unless each is whole by itself, as in a folder of examples, it is a gap which of them is meant.
func (t *Tree) alternatives(folder []*source, selectors []selector) sets.Set[*source] {
	type holder struct {
		*source
		*files.Document
	}
	alternatives, first := sets.New[*source](), map[model.Key]holder{}
	for _, s := range folder {
		for _, d := range s.Documents {
			object := t.itemOf(d)
			other, repeated := first[object.Key]
			switch {
			case s.form != fileForm || s.unlisted || object.Name == "":
			case !repeated:
				first[object.Key] = holder{s, d}
			case other.source == s, reflect.DeepEqual(other.Object, d.Object):
			case d.Subject().Steers || slices.ContainsFunc(selectors, object.isSelectedBy):
				isWhole := t.newUnit("", s).isWhole() && t.newUnit("", other.source).isWhole()
				if !isWhole && !alternatives.Has(s) {
					s.Omitted = append(s.Omitted, t.ambiguity(s, d))
				}
				alternatives.Insert(s, other.source)
			}
		}
	}
	return alternatives
}

func (t *Tree) ambiguity(s *source, d *files.Document) files.Omission {
	return files.Omission{
		At: d.PositionOf(""), Subject: files.Subject{Steers: true},
		Message: "Files in " + t.shown(filepath.Dir(s.anchors[0])) + " hold differing copies of an object, " +
			"so Prism judged each by itself, and cannot tell which is applied.",
		Remedy: "Remove one, leave it out with --exclude, or name the files of each environment in " + files.TestFile + ".",
	}
}
