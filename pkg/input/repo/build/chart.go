package build

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
)

// ChartFile is the file that makes a folder a chart.
const ChartFile = "Chart.yaml"

// Release is a chart with its values.
type Release struct {
	Checkout
	Chart string
	// Name is by default the chart's.
	Name, Namespace string
	// Values go on top of the chart's own, in order.
	Values []Values
	// SkipDefaults leaves out the chart's own.
	SkipCRDs, SkipDefaults bool
}

// Values are given in one of four ways. Set and SetString are as Helm's flags of those names. With Key, the
// text of File is one value.
type Values struct{ File, Text, Set, SetString, Key string }

// Render does what `helm template` does, but for the chart's schema, which may name URLs.
func (r Release) Render(ctx context.Context) Result { return resultOf(charts.call(ctx, r)) }

func (r Release) render() (result Result) {
	l := &chartLoader{Checkout: r.Checkout, folders: map[string]string{}}
	c, values, err := r.load(l)
	result.Files = l.read
	if err != nil {
		result.Failure = failed(err)
		return result
	}
	if c.Metadata.Type == "library" {
		return result
	}
	result.Omitted = missingSubcharts(c, filepath.Join(r.Chart, ChartFile))
	for i := range result.Omitted {
		result.Omitted[i].Text += fmt.Sprint(values)
	}
	options := common.ReleaseOptions{Name: cmp.Or(r.Name, c.Name()), Namespace: r.Namespace, Revision: 1, IsInstall: true}
	render := func() (map[string]string, error) {
		top, err := commonutil.ToRenderValuesWithSchemaValidation(c, values, options, capabilities(), true)
		if err != nil {
			return nil, err
		}
		return engine.Engine{CustomTemplateFuncs: repeatable}.Render(c, top)
	}
	written := l.templateFiles(c, r.Chart)
	result.Files = append(result.Files, namedFiles(c, r.Chart)...)
	texts, err := render()
	if err != nil {
		result.Failure = failureOf(err, written, c)
		return result
	}
	markLines(c)
	marked, _ := render() // Without it, each object is placed at its template's first line.
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if path.Base(name) != "NOTES.txt" && strings.TrimSpace(texts[name]) != "" {
			out := files.Output{File: written[name], Text: []byte(texts[name]), Lines: []int{1}}
			if filepath.Base(out.File) != ChartFile {
				out.Lines = linesOf(texts[name], marked[name])
			}
			result.Objects = append(result.Objects, out)
		}
	}
	for _, crd := range c.CRDObjects() {
		if file := written[filepath.ToSlash(crd.Filename)]; !r.SkipCRDs {
			result.Objects = append(result.Objects, files.Output{File: file, Text: crd.File.Data})
			result.Files = append(result.Files, file)
		}
	}
	return result
}

func (r Release) load(l *chartLoader) (c *chart.Chart, values map[string]any, err error) {
	if c, err = l.load(r.Chart, 0); err != nil {
		return nil, nil, err
	}
	if values = map[string]any{}; r.SkipDefaults {
		c.Values = map[string]any{}
	}
	for _, layer := range r.Values {
		if layer.File != "" {
			if !files.IsWithin(r.Root, layer.File) {
				return nil, nil, fmt.Errorf("%s: %w", layer.File, files.ErrOutside)
			}
			data, err := os.ReadFile(layer.File)
			if err != nil {
				return nil, nil, err
			}
			l.read, layer.Text = append(l.read, files.RealPath(layer.File)), string(data)
		}
		if layer.Key != "" && strvals.ParseLiteralInto(layer.Key+"="+layer.Text, values) == nil {
			continue
		}
		more, err := loader.LoadValues(strings.NewReader(layer.Text))
		if err != nil {
			return nil, nil, fmt.Errorf("%s: this is no map in valid YAML", cmp.Or(layer.File, "its values"))
		}
		values = loader.MergeMaps(values, more)
		if cmp.Or(strvals.ParseInto(layer.Set, values), strvals.ParseIntoString(layer.SetString, values)) != nil {
			// Helm's error would quote part of the value.
			key, _, _ := strings.Cut(layer.Set+layer.SetString, "=")
			return nil, nil, fmt.Errorf("its parameter %s is not as --set takes it", key)
		}
	}
	return c, values, chartutil.ProcessDependencies(c, values)
}

// capabilities are those of a Karmada control plane.
func capabilities() *common.Capabilities {
	caps := common.DefaultCapabilities.Copy()
	caps.APIVersions = slices.Clone(caps.APIVersions)
	for _, kind := range kinds.Builtin().All() {
		caps.APIVersions = append(caps.APIVersions, kind.Preferred().String(), kind.Preferred().String()+"/"+kind.Kind)
	}
	return caps
}

// repeatable has the functions that would make two builds of one chart differ.
var repeatable = func() template.FuncMap {
	const generated = "generated"
	type certificate struct{ Cert, Key string }
	funcs := template.FuncMap{
		"now":     func() time.Time { return time.Unix(0, 0).UTC() },
		"uuidv4":  func() string { return "00000000-0000-4000-8000-000000000000" },
		"randInt": func(least, _ int) int { return least },
		"shuffle": func(text string) string { return text },
	}
	for name, letter := range map[string]string{
		"randAlpha": "x", "randAlphaNum": "x", "randAscii": "x", "randBytes": "x", "randNumeric": "1",
	} {
		funcs[name] = func(count int) string { return strings.Repeat(letter, count) }
	}
	for _, name := range []string{"genPrivateKey", "bcrypt", "htpasswd", "encryptAES"} {
		funcs[name] = func(...any) string { return generated }
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		funcs[name] = func(...any) certificate { return certificate{generated, generated} }
		funcs[name+"WithKey"] = funcs[name]
	}
	return funcs
}()

// namedFiles returns those that the chart's templates may read, as they name them or their folder.
func namedFiles(c *chart.Chart, folder string) (paths []string) {
	for _, file := range c.Files {
		top, _, _ := strings.Cut(file.Name, "/")
		if isWritten(c, `"`+file.Name+`"`) || isWritten(c, `"`+top+"/") {
			paths = append(paths, files.RealPath(filepath.Join(folder, file.Name)))
		}
	}
	return paths
}

// isWritten reports whether a template of the chart or of a subchart has some text, in its name or its content.
func isWritten(c *chart.Chart, text string) bool {
	return slices.ContainsFunc(c.Templates, func(t *common.File) bool {
		return strings.Contains(path.Join(c.ChartFullPath(), t.Name), text) || bytes.Contains(t.Data, []byte(text))
	}) || slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return isWritten(subchart, text) })
}
