package build

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// maxSubchartDepth stops charts that depend on each other.
const maxSubchartDepth = 10

// chartLoader loads a chart with the subcharts that the repository has.
type chartLoader struct {
	Checkout
	// read holds the real paths of the files that make it this build.
	read []string
	// folders holds those of the subcharts that lie elsewhere in the repository.
	folders map[string]string
}

func (l *chartLoader) load(folder string, depth int) (*chart.Chart, error) {
	if depth > maxSubchartDepth {
		return nil, errors.New("its dependencies lead back to it")
	}
	if !files.IsWithin(l.Root, folder) {
		return nil, fmt.Errorf("%s: %w", folder, files.ErrOutside)
	}
	l.read = append(l.read, files.RealPath(filepath.Join(folder, ChartFile)), files.RealPath(filepath.Join(folder, "values.yaml")))
	c, err := loader.Load(folder)
	if err != nil {
		// The parser would quote the values.
		if before, _, quotes := strings.Cut(err.Error(), "cannot load values.yaml"); quotes {
			err = errors.New(before + "values.yaml is no map in valid YAML")
		}
		return nil, err
	}
	for _, file := range c.Raw {
		// Helm follows links, and a template can print any file of its chart.
		if path := filepath.Join(folder, file.Name); !files.IsWithin(l.Root, path) {
			return nil, fmt.Errorf("%s: %w", path, files.ErrOutside)
		}
	}
	for _, dependency := range c.Metadata.Dependencies {
		if hasSubchart(c, dependency.Name) {
			continue
		}
		if local, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
			subchart, err := l.load(filepath.Join(folder, local), depth+1)
			if err != nil {
				return nil, err
			}
			c.AddDependency(subchart)
			l.folders[subchart.Name()] = filepath.Join(folder, local)
		} else if subchart := l.archiveOfTwin(c, folder, dependency); subchart != nil {
			c.AddDependency(subchart)
		}
	}
	return c, nil
}

func hasSubchart(c *chart.Chart, name string) bool {
	return slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return subchart.Name() == name })
}

// archiveOfTwin returns the very version of a subchart that a chart pins, if the other checkout has it.
func (l *chartLoader) archiveOfTwin(c *chart.Chart, folder string, dependency *chart.Dependency) *chart.Chart {
	version := dependency.Version
	if c.Lock != nil {
		for _, locked := range c.Lock.Dependencies {
			if locked.Name == dependency.Name {
				version = locked.Version
			}
		}
	}
	below, _ := filepath.Rel(l.Root, folder) // Both are absolute.
	archive := filepath.Join(l.Twin, below, "charts", dependency.Name+"-"+version+".tgz")
	if l.Twin == "" || !files.IsWithin(l.Twin, archive) {
		return nil
	}
	subchart, err := loader.LoadFile(archive)
	if err != nil {
		return nil // It is then a missing one.
	}
	return subchart
}

// missingSubcharts returns those that are enabled, and that Helm would have to fetch.
func missingSubcharts(c *chart.Chart, chartFile string) (missing []files.Omission) {
	for _, dependency := range c.Metadata.Dependencies {
		if !hasSubchart(c, dependency.Name) {
			missing = append(missing, files.Omission{
				At: files.Position{File: chartFile, Line: 1}, Subject: files.Subject{Kind: files.AnyKind, Steers: true},
				Text:    dependency.Name + " " + dependency.Version,
				Message: chartFile + " needs the subchart " + dependency.Name + " " + dependency.Version + ", and Prism fetches nothing.",
				Remedy:  "Run helm dependency build first. A diff needs the archive of each version that it compares in the charts folder.",
			})
		}
	}
	for _, subchart := range c.Dependencies() {
		missing = append(missing, missingSubcharts(subchart, chartFile)...)
	}
	return missing
}

// templateFiles returns the file for each name that Helm has for a template. For one in an archive, that is the
// Chart.yaml that brings it in.
func (l *chartLoader) templateFiles(c *chart.Chart, folder string) map[string]string {
	written := map[string]string{}
	var visit func(c *chart.Chart, folder, outer string)
	visit = func(c *chart.Chart, folder, outer string) {
		isFolder := isFile(filepath.Join(folder, ChartFile))
		if isFolder {
			outer = filepath.Join(folder, ChartFile)
		}
		for _, file := range slices.Concat(c.Templates, c.Files) {
			name := path.Join(c.ChartFullPath(), file.Name)
			if written[name] = outer; isFolder {
				written[name] = filepath.Join(folder, file.Name)
			}
		}
		for _, subchart := range c.Dependencies() {
			visit(subchart, cmp.Or(l.folders[subchart.Name()], filepath.Join(folder, "charts", subchart.Name())), outer)
		}
	}
	visit(c, folder, folder)
	return written
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
