package build

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// Templates are Go templates, as an ApplicationSet has them, and the data for each filling of them all.
type Templates struct {
	Texts []string
	Data  []map[string]any
}

type filled struct {
	Texts   [][]string
	Failure string
}

// Fill returns the texts for each of the data.
func (t Templates) Fill(ctx context.Context) ([][]string, error) {
	result, err := templates.call(ctx, t)
	if result.Failure != "" {
		err = errors.New(result.Failure)
	}
	return result.Texts, err
}

func (t Templates) fill() filled {
	funcs := sprig.HermeticTxtFuncMap()
	funcs["normalize"] = Normalize
	result := filled{Texts: make([][]string, len(t.Data))}
	for _, text := range t.Texts {
		parsed, err := template.New("").Funcs(funcs).Parse(text)
		for i := 0; err == nil && i < len(t.Data); i++ {
			var out strings.Builder
			err = parsed.Execute(&out, t.Data[i])
			result.Texts[i] = append(result.Texts[i], out.String())
		}
		if err != nil {
			return filled{Failure: err.Error()}
		}
	}
	return result
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// Normalize makes a name of some text, as Argo CD does.
func Normalize(text string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-.")
}
