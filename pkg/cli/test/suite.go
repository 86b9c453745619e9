package test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo"
)

// goldenExtension keeps a golden file from being taken for manifests, and a source from being overwritten.
const goldenExtension = ".golden"

// Suite is one file.
type Suite struct {
	Tests []Test `yaml:"tests"`
}

// Test is a set of inputs, and what must come of them. Paths start at the suite's folder.
type Test struct {
	Name        string `yaml:"name"`
	repo.Inputs `yaml:",inline"`

	Expect []Expectation `yaml:"expect"`
	// FailOn is the least severity of which there must be no finding.
	FailOn string `yaml:"failOn"`
	// Golden is the file that holds every cluster's manifests.
	Golden   string `yaml:"golden"`
	Survives []Loss `yaml:"survives"`
}

// Expectation is about one object or policy. What is left out may be anything.
type Expectation struct {
	Object    string `yaml:"object"`
	Namespace string `yaml:"namespace"`
	State     string `yaml:"state"`
	// Policy is TYPE/NAME of the holder, or "none".
	Policy   string           `yaml:"policy"`
	Clusters *[]string        `yaml:"clusters"`
	Replicas map[string]int32 `yaml:"replicas"`
	Fields   []Field          `yaml:"fields"`
	// Findings are the reasons of all its findings that are not ignored.
	Findings *[]string `yaml:"findings"`
	Health   []Health  `yaml:"health"`
}

// AboutManifests reports whether it expects anything of what clusters get.
func (e Expectation) AboutManifests() bool {
	return e.Clusters != nil || len(e.Replicas)+len(e.Fields)+len(e.Health) > 0
}

// Health is how Karmada must judge a cluster's manifest, or without a cluster every one's, once the member gives it a status.
type Health struct {
	Cluster string `yaml:"cluster"`
	// Status is nil for an object that has none yet.
	Status  map[string]any `yaml:"status"`
	Healthy *bool          `yaml:"healthy"`
}

// Field is a value in a cluster's manifest, or without a cluster, in every one's.
type Field struct {
	Cluster string `yaml:"cluster"`
	// Path is a JSONPath, as kubectl takes it.
	Path   string `yaml:"path"`
	Value  any    `yaml:"value"`
	Absent bool   `yaml:"absent"`
}

// Loss is a drill that must pass.
type Loss struct {
	Clusters []string `yaml:"clusters"`
	Selector string   `yaml:"selector"`
	// Each is "cluster", "region", "provider" or a label's key.
	Each         string `yaml:"each"`
	WithEviction bool   `yaml:"withEviction"`
}

// findSuites returns the suites that are named, or that are in the named folders.
func findSuites(paths []string) (found []string, err error) {
	for _, root := range paths {
		before := len(found)
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return fs.SkipDir
			case !entry.IsDir() && (path == root || entry.Name() == files.TestFile):
				found = append(found, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(found) == before {
			return nil, fmt.Errorf("there is no %s in %s", files.TestFile, root)
		}
	}
	return found, nil
}

var inGoType = regexp.MustCompile(`field (\S+) not found in type \S+`)

// readSuite returns a file's tests. It refuses an unknown key, and whatever could not fail.
func readSuite(path string) ([]Test, error) {
	file, err := os.Open(path) //nolint:gosec // Reading the user's files is the point.
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(io.LimitReader(file, files.MaxBytes))
	decoder.KnownFields(true)
	var tests []Test
	for {
		var s Suite
		err := decoder.Decode(&s)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			cause := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:\n  ")
			return nil, fmt.Errorf("%s: %s", path, inGoType.ReplaceAllString(cause, "unknown key $1"))
		}
		tests = append(tests, s.Tests...)
	}
	if len(tests) == 0 {
		return nil, fmt.Errorf("%s: it has no tests", path)
	}
	var errs []error
	for i := range tests {
		tests[i].Name = cmp.Or(tests[i].Name, fmt.Sprintf("tests[%d]", i))
		for _, problem := range tests[i].problems() {
			errs = append(errs, fmt.Errorf("%s: %s: %s", path, tests[i].Name, problem))
		}
	}
	return tests, errors.Join(errs...)
}

func (t *Test) problems() (problems []string) {
	refuse := func(bad bool, format string, args ...any) {
		if bad {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	refuse(t.IsEmpty(), "it has no input; give files, kustomize or charts")
	refuse(len(t.Expect)+len(t.Survives) == 0 && t.FailOn+t.Golden == "", "it expects nothing; add at least failOn: error")
	refuse(!slices.Contains([]string{"", "error", "warning", "info"}, t.FailOn), "failOn must be error, warning or info")
	refuse(t.Golden != "" && (filepath.Ext(t.Golden) != goldenExtension || !filepath.IsLocal(t.Golden)),
		"golden must name a file that ends in %s, in or below this folder", goldenExtension)
	for i, e := range t.Expect {
		refuse(e.Object == "", "expect[%d] names no object", i)
		refuse(e.State+e.Policy == "" && e.Findings == nil && !e.AboutManifests(), "expect[%d] expects nothing of its object", i)
		for j, h := range e.Health {
			refuse(h.Healthy == nil, "expect[%d].health[%d] needs healthy: true or false", i, j)
		}
		for j, f := range e.Fields {
			refuse(f.Path == "" || f.Absent == (f.Value != nil), "expect[%d].fields[%d] needs a path, and either value or absent", i, j)
		}
	}
	for i, loss := range t.Survives {
		refuse(len(loss.Clusters) == 0 && loss.Selector+loss.Each == "", "survives[%d] needs clusters, selector or each", i)
	}
	return problems
}
