package repo

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Environment is what one control plane gets from a repository.
type Environment struct {
	Name string
	// Sources name what it is built from, such as "overlay overlays/prod".
	Sources []string
	// Namespace and Settings are those that a test gives it.
	Namespace string
	Settings  map[string]string
	// HasPolicies is false if nothing in it concerns Karmada.
	HasPolicies bool
	// Before is the environment in the base revision, if there is one. Either may have no sources.
	Before *Environment

	units []*unit
	// lent are the definitions that it gets from the rest of the repository.
	lent []item
	// aliases are the names of its units.
	aliases []string
}

// Read returns its objects, which the caller may change.
func (e *Environment) Read() (all files.Reading) {
	for _, u := range e.units {
		for _, s := range u.sources {
			all.Add(s.Reading)
			for i := len(all.Omitted) - len(s.Omitted); i < len(all.Omitted); i++ {
				// An edit of any of its files may bear on what was left out.
				if all.Omitted[i].Kind == files.AnyKind {
					all.Omitted[i].Text += s.digest()
				}
			}
		}
	}
	for _, definition := range e.lent {
		all.Documents = append(all.Documents, definition.document)
	}
	samples, applied := e.sampleClusters(), map[model.Key]*files.Document{}
	all.Documents = slices.DeleteFunc(all.Documents, func(d *files.Document) bool {
		first := applied[kinds.KeyOf(d)]
		if first == nil && d.Owner != "" {
			applied[kinds.KeyOf(d)] = d
		}
		return samples.Has(d) || first != nil && first.DefaultNamespace == d.DefaultNamespace && areAlike(first, d)
	})
	for i, d := range all.Documents {
		all.Documents[i] = d.Clone()
	}
	all.GenerateNames()
	return all
}

// IsUnchanged reports whether it holds the same as Before.
func (e *Environment) IsUnchanged() bool { return maps.Equal(e.contents(), e.Before.contents()) }

func (e *Environment) contents() sets.Set[string] {
	read, all := e.Read(), sets.New(fmt.Sprint(e.Namespace, e.Settings))
	for _, d := range read.Documents {
		text, _ := d.MarshalJSON() // It was decoded from JSON.
		all.Insert(d.DefaultNamespace + string(text))
	}
	for _, o := range read.Omitted {
		all.Insert(o.Name + " " + o.Text)
	}
	for _, u := range e.units {
		for _, s := range u.sources {
			if len(s.Errs) > 0 {
				all.Insert(s.digest())
			}
		}
	}
	return all
}

// Environments returns all of them by name, also those with no policies. With a base, each has its Before.
func (t *Tree) Environments(base *Tree) (all []*Environment) {
	revisions := [][]*unit{t.units}
	if base != nil {
		revisions = [][]*unit{base.units, t.stillDeployed(base)}
	}
	g := newGrouping(revisions...)
	groups := slices.DeleteFunc(g.groups(), g.isEmpty)
	for i, name := range g.namesOf(groups) {
		e := g.environment(groups[i], len(revisions)-1)
		if base != nil {
			e.Before = g.environment(groups[i], 0)
			e.HasPolicies = e.HasPolicies || e.Before.HasPolicies
			shareClusters(e, e.Before)
			shareClusters(e.Before, e)
		}
		e.Name, all = name, append(all, e)
	}
	slices.SortFunc(all, func(a, b *Environment) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// isEmpty is true of units that hold nothing but definitions.
func (g *grouping) isEmpty(members []string) bool {
	return !slices.ContainsFunc(members, func(name string) bool {
		return slices.ContainsFunc(g.revisions, func(units map[string]*unit) bool {
			return units[name] != nil && (len(units[name].items) > len(units[name].definitions) || units[name].test != nil)
		})
	})
}

func (g *grouping) environment(members []string, revision int) *Environment {
	units := g.revisions[revision]
	e := &Environment{aliases: members}
	for _, name := range slices.Sorted(slices.Values(members)) {
		u := units[name]
		if u == nil {
			continue
		}
		e.units, e.HasPolicies = append(e.units, u), e.HasPolicies || u.places
		e.Sources = append(e.Sources, u.describe()...)
		if u.test != nil {
			e.Namespace, e.Settings, e.HasPolicies = u.test.Namespace, u.test.Settings, true
		}
	}
	if len(e.units) != 1 || e.units[0].test == nil {
		e.lent = g.lentTo(e, units)
	}
	return e
}

// describe names the sources, and the files of a folder as that folder.
func (u *unit) describe() (descriptions []string) {
	for _, s := range u.sources {
		description := s.String()
		if s.form == fileForm && s.name != u.name {
			description = folderForm + " " + path.Dir(s.name)
		}
		if !slices.Contains(descriptions, description) {
			descriptions = append(descriptions, description)
		}
	}
	return descriptions
}

// namesOf names each group by the folder that its own units share, or else by the one that is most its own.
func (g *grouping) namesOf(groups [][]string) []string {
	uses := map[string]int{}
	for _, name := range slices.Concat(groups...) {
		uses[name]++
	}
	folders, claims := make([]string, len(groups)), map[string]int{}
	for i, members := range groups {
		folders[i] = members[0]
		for _, name := range members {
			for uses[name] == 1 && folders[i] != "." && !strings.HasPrefix(name+"/", folders[i]+"/") {
				folders[i] = path.Dir(folders[i])
			}
		}
		claims[folders[i]]++
	}
	for i, members := range groups {
		isTaken := claims[folders[i]] > 1 || uses[folders[i]] > 0 && !slices.Contains(members, folders[i])
		if isTaken || folders[i] == "." && len(groups) > 1 {
			// The first has the most alternatives. With none, its policies say more.
			folders[i] = members[max(0, slices.IndexFunc(members, func(name string) bool {
				u := g.revisions[len(g.revisions)-1][name]
				return uses[name] == 1 && (len(g.conflicts[name]) > 0 || u != nil && u.places)
			}))]
		}
	}
	return folders
}

// Pick returns the environment of a name. Any part of a name will do, or of a source's, if only one has it.
func Pick(all []*Environment, name string) (*Environment, error) {
	name = strings.TrimSuffix(strings.TrimPrefix(name, "./"), "/")
	hasWords := func(text string) bool {
		return len(wordsOf(name)) > 0 && sets.New(wordsOf(text)...).HasAll(wordsOf(name)...)
	}
	for _, fits := range []func(*Environment) bool{
		func(e *Environment) bool { return e.Name == name },
		func(e *Environment) bool { return slices.Contains(e.aliases, name) },
		func(e *Environment) bool { return e.HasPolicies && hasWords(e.Name) },
		func(e *Environment) bool { return e.HasPolicies && slices.ContainsFunc(e.Sources, hasWords) },
	} {
		switch found := slices.DeleteFunc(slices.Clone(all), func(e *Environment) bool { return !fits(e) }); len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return nil, fmt.Errorf("--env: %q fits several environments: %s", name, Names(found))
		}
	}
	return nil, fmt.Errorf("--env: there is no environment %q; there is %s", name, Names(WithPolicies(all)))
}

// WithPolicies returns the environments that concern Karmada.
func WithPolicies(all []*Environment) []*Environment {
	return slices.DeleteFunc(slices.Clone(all), func(e *Environment) bool { return !e.HasPolicies })
}

// Names lists the first few, for a message.
func Names(some []*Environment) string {
	var names []string
	for _, e := range some {
		names = append(names, e.Name)
	}
	return cmp.Or(words.Few(names), "none")
}

// IsOnlyDeployers reports whether it holds nothing but what deploys other environments.
func (e *Environment) IsOnlyDeployers() bool {
	return !slices.ContainsFunc(e.units, func(u *unit) bool {
		return slices.ContainsFunc(u.items, func(object item) bool {
			return object.Group != "argoproj.io" && !strings.HasSuffix(object.Group, ".fluxcd.io") && !isDefinition(object.Kind)
		})
	})
}

// Label returns an environment's name as a sentence has it.
func Label(name string) string {
	if name == "." {
		return "the top folder"
	}
	return name
}
