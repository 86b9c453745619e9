package repo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
)

// parameters are those that a generator gives for one Application.
type parameters = map[string]any

// generator has those that need only the repository.
type generator struct {
	List *struct{ Elements []parameters }
	Git  *struct {
		RepoURL, PathParamPrefix string
		Directories, Files       []gitPath
		Values                   map[string]any
	}
	Matrix *struct{ Generators []json.RawMessage }
}

type gitPath struct {
	Path    string
	Exclude bool
}

// expansion is an ApplicationSet as it is turned into Applications.
type expansion struct {
	*chain
	GoTemplate    bool
	Generators    []json.RawMessage
	Template      json.RawMessage
	TemplatePatch string
}

func (c *chain) applicationSet(ctx context.Context, d *files.Document) (deployments []deployment, err error) {
	var set expansion
	if err := decode(d.Object["spec"], &set); err != nil {
		return nil, err
	}
	if set.chain = c; set.TemplatePatch != "" {
		return nil, errors.New("it has a templatePatch")
	}
	for _, g := range set.Generators {
		each, err := set.generate(ctx, g)
		if err != nil {
			return nil, err
		}
		applications, err := set.fill(ctx, set.Template, each)
		if err != nil {
			return nil, err
		}
		for _, app := range applications {
			more, err := c.deploy(ctx, d, app)
			if err != nil {
				return nil, err
			}
			deployments = append(deployments, more...)
		}
	}
	return deployments, nil
}

func (set expansion) generate(ctx context.Context, text json.RawMessage) (all []parameters, err error) {
	var g generator
	if err := json.Unmarshal(text, &g); err != nil {
		return nil, err
	}
	switch {
	case gjson.GetBytes(text, "selector").Exists(), gjson.GetBytes(text, "*.template.spec.source.path").Str != "":
		return nil, errors.New("a generator has a selector or a template of its own")
	case g.List != nil && len(g.List.Elements) > 0:
		return g.List.Elements, nil
	case g.Git != nil:
		return set.fromGit(ctx, g)
	case g.Matrix == nil || len(g.Matrix.Generators) != 2:
		return nil, errors.New("only its list, git and matrix generators can be read from files")
	}
	outer, err := set.generate(ctx, g.Matrix.Generators[0])
	if err != nil {
		return nil, err
	}
	// The second generator may use what the first gives.
	seconds, err := set.fill(ctx, g.Matrix.Generators[1], outer)
	for i := 0; err == nil && i < len(seconds); i++ {
		var inner []parameters
		inner, err = set.generate(ctx, seconds[i])
		for _, p := range inner {
			maps.Copy(p, outer[i])
		}
		if all = append(all, inner...); len(all) > maxDeployments {
			err = fmt.Errorf("it makes more than %d Applications", maxDeployments)
		}
	}
	return all, err
}

func (set expansion) fromGit(ctx context.Context, g generator) (all []parameters, err error) {
	top := set.locate(g.Git.RepoURL, ".")
	if top == "" {
		return nil, errors.New("its git generator reads another repository")
	}
	patterns, wantsFolders := slices.Concat(g.Git.Directories, g.Git.Files), len(g.Git.Directories) > 0
	matches := func(name string, exclude bool) bool {
		return slices.ContainsFunc(patterns, func(p gitPath) bool {
			return p.Exclude == exclude && doublestar.MatchUnvalidated(path.Clean(p.Path), name)
		})
	}
	err = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || name == "." || entry.IsDir() != wantsFolders || !matches(name, false) || matches(name, true) {
			return err
		}
		each, folder := []parameters{{}}, name
		if !wantsFolders {
			if each, err = set.parametersIn(filepath.Join(top, name)); err != nil {
				return err
			}
			folder = path.Dir(name)
		}
		for _, p := range each {
			set.addPath(p, g.Git.PathParamPrefix, folder, path.Base(name))
		}
		all = append(all, each...)
		return nil
	})
	if err != nil || g.Git.Values == nil {
		return all, err
	}
	text, _ := json.Marshal(g.Git.Values) // It was decoded from JSON.
	values, err := set.fill(ctx, text, all)
	for i := 0; err == nil && i < len(values); i++ {
		var value any
		err = json.Unmarshal(values[i], &value)
		all[i]["values"] = value
	}
	return all, err
}

// parametersIn reads a file that holds one set of them, or a list.
func (set expansion) parametersIn(file string) (each []parameters, err error) {
	if !files.IsWithin(set.checkout.Root, file) {
		return nil, files.ErrOutside
	}
	data, err := os.ReadFile(file) //nolint:gosec // Reading the user's files is the point.
	if one := (parameters{}); err == nil && yaml.Unmarshal(data, &one) == nil {
		each = []parameters{one}
	} else if err == nil {
		err = yaml.Unmarshal(data, &each)
	}
	for i := range each {
		if each[i] == nil {
			each[i] = parameters{}
		}
	}
	return each, err
}

func (set expansion) addPath(p parameters, prefix, folder, file string) {
	base, segments := path.Base(folder), strings.Split(folder, "/")
	fields := parameters{
		"basename": base, "basenameNormalized": build.Normalize(base), "filename": file, "filenameNormalized": build.Normalize(file),
	}
	added := parameters{"path": fields}
	if set.GoTemplate {
		fields["path"], fields["segments"] = folder, segments
	} else {
		fields[""] = folder
		for i, segment := range segments {
			added[fmt.Sprintf("path[%d]", i)] = segment
		}
	}
	if prefix != "" {
		added = parameters{prefix: added}
	}
	maps.Copy(p, added)
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	plainTag   = regexp.MustCompile(`\{\{(.*?)\}\}`)
)

// fill returns some JSON with its strings filled in, once for each set of parameters.
func (set expansion) fill(ctx context.Context, template json.RawMessage, each []parameters) (filled []json.RawMessage, err error) {
	var texts []string
	for _, quoted := range jsonString.FindAll(template, -1) {
		texts = append(texts, gjson.ParseBytes(quoted).Str)
	}
	results := make([][]string, len(each))
	if set.GoTemplate {
		if results, err = (build.Templates{Texts: texts, Data: each}).Fill(ctx); err != nil {
			return nil, err
		}
	}
	for i := range each {
		if !set.GoTemplate {
			results[i] = fillPlain(texts, each[i])
		}
		next := 0
		filled = append(filled, jsonString.ReplaceAllFunc(template, func([]byte) []byte {
			next++
			return gjson.AppendJSONString(nil, results[i][next-1])
		}))
	}
	return filled, nil
}

func fillPlain(texts []string, p parameters) (filled []string) {
	flat := map[string]string{}
	flatten(flat, "", p)
	for _, text := range texts {
		filled = append(filled, plainTag.ReplaceAllStringFunc(text, func(tag string) string {
			if value, known := flat[strings.Trim(tag, "{} ")]; known {
				return value
			}
			return tag
		}))
	}
	return filled
}

// flatten gives each value the name that a template without goTemplate has for it.
func flatten(flat map[string]string, name string, value any) {
	switch value := value.(type) {
	case parameters:
		for key, entry := range value {
			flatten(flat, strings.Trim(name+"."+key, "."), entry)
		}
	case []any:
		for i, entry := range value {
			flatten(flat, fmt.Sprint(name, ".", i), entry)
		}
	default:
		flat[name] = fmt.Sprint(value)
	}
}
