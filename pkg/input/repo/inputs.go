package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Inputs are the keys of a test that say what it is about. Paths start at the folder of its file.
type Inputs struct {
	Files     []string `yaml:"files"`
	Kustomize []string `yaml:"kustomize"`
	Charts    []Chart  `yaml:"charts"`
	Exclude   []string `yaml:"exclude"`
	// Namespace is for the objects and expectations that name none.
	Namespace string `yaml:"namespace"`
	// Settings are the values of the flags that change outcomes.
	Settings map[string]string `yaml:"settings"`
}

// Chart is a release of a chart in the repository.
type Chart struct {
	Path string `yaml:"path"`
	// Values are files.
	Values []string `yaml:"values"`
	// Release is by default the chart's name, and Namespace the test's.
	Release   string `yaml:"release"`
	Namespace string `yaml:"namespace"`
}

// IsEmpty reports whether they name nothing to read.
func (in *Inputs) IsEmpty() bool { return len(in.Files)+len(in.Kustomize)+len(in.Charts) == 0 }

// Read returns the objects of a test in a folder. Its kustomizations are built as with -k.
func (in *Inputs) Read(ctx context.Context, folder string) (all files.Reading) {
	t, err := open(Options{Dir: folder, Namespace: "default"})
	if err != nil {
		return files.Reading{Errs: []error{err}}
	}
	for _, s := range t.inputs(ctx, in, t.dir, files.Loader{}) {
		all.Add(s.Reading)
	}
	all.GenerateNames()
	return all
}

func (t *Tree) inputs(ctx context.Context, in *Inputs, folder string, loader files.Loader) (sources []*source) {
	within := func(paths []string) (joined []string) {
		for _, path := range paths {
			joined = append(joined, t.shown(filepath.Join(folder, path)))
		}
		return joined
	}
	for _, c := range in.Charts {
		release := build.Release{Chart: filepath.Join(folder, c.Path), Name: c.Release, Namespace: cmp.Or(c.Namespace, in.Namespace)}
		for _, file := range c.Values {
			release.Values = append(release.Values, build.Values{File: filepath.Join(folder, file)})
		}
		sources = append(sources, t.chart(ctx, release))
		loader.Built = append(loader.Built, files.RealPath(release.Chart))
	}
	loader.Exclude = in.Exclude
	if paths := slices.Concat(in.Files, in.Kustomize); len(paths) > 0 {
		read := loader.Load(within(in.Files), within(in.Kustomize))
		sources = append(sources, &source{Reading: read, form: "inputs", name: words.Few(within(paths))})
	}
	return sources
}

// declared returns a unit for each set of inputs that a test has.
func (t *Tree) declared(ctx context.Context, suites []string) (units []*unit) {
	loader := files.Loader{Within: t.checkout.Root, Kustomize: func(folder string) files.Reading {
		return t.overlay(ctx, files.RealPath(folder), nil, nil).Reading
	}}
	names := sets.New[string]()
	for _, suite := range suites {
		tests, err := t.readInputs(suite)
		if err != nil {
			broken := &source{form: fileForm, name: t.nameOf(suite)}
			broken.Errs = []error{&files.Error{File: t.shown(suite), Line: 1, Cause: err.Error(), Subject: files.Subject{Steers: true}}}
			units = append(units, t.newUnit(broken.name, broken))
		}
		for i, test := range tests {
			isRepeat := func(other namedInputs) bool { return reflect.DeepEqual(other.Inputs, test.Inputs) }
			if test.IsEmpty() || slices.ContainsFunc(tests[:i], isRepeat) {
				continue
			}
			if test.Name == "" || names.Has(test.Name) {
				test.Name = fmt.Sprintf("%s[%d]", t.nameOf(suite), i)
			}
			names.Insert(test.Name)
			t.Progress("Reading " + test.Name)
			u := t.newUnit(test.Name, t.inputs(ctx, &test.Inputs, filepath.Dir(suite), loader)...)
			u.test, units = &test.Inputs, append(units, u)
		}
	}
	return units
}

// takenByTests returns the files of the tests that cover all that their policies are for. A test of only some objects
// would otherwise leave the others with no policy.
func (t *Tree) takenByTests(deployed sets.Set[string]) sets.Set[string] {
	all, taken := deployed.Clone(), sets.New[string]()
	for _, u := range t.units {
		all.Insert(u.files()...)
	}
	rest := t.newUnit("", slices.DeleteFunc(slices.Clone(t.found), func(s *source) bool { return s.isTaken(all) })...)
	for _, u := range t.units {
		if !slices.ContainsFunc(rest.items, func(object item) bool { return u.propagates(object) && !rest.propagates(object) }) {
			taken.Insert(u.files()...)
		}
	}
	return taken
}

type namedInputs struct {
	Name   string `yaml:"name"`
	Inputs `yaml:",inline"`
}

// readInputs leaves a suite's other keys to the command that runs it.
func (t *Tree) readInputs(path string) (tests []namedInputs, err error) {
	if !files.IsWithin(t.checkout.Root, path) {
		return nil, files.ErrOutside
	}
	file, err := os.Open(path) //nolint:gosec // Reading the user's files is the point.
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := yaml.NewDecoder(io.LimitReader(file, files.MaxBytes)); ; {
		var suite struct {
			Tests []namedInputs `yaml:"tests"`
		}
		if err := decoder.Decode(&suite); errors.Is(err, io.EOF) {
			return tests, nil
		} else if err != nil {
			return nil, err
		}
		tests = append(tests, suite.Tests...)
	}
}
