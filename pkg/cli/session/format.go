package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmada-prism/prism/pkg/cli/display"
)

// Format is the value of --output.
type Format struct {
	Value   string
	choices []string
}

// The formats that every command with --output has.
const (
	JSON = "json"
	YAML = "yaml"
)

// AddFormat gives a command --output, with JSON, YAML and its own formats.
func AddFormat(command *cobra.Command, extra ...string) *Format {
	f := &Format{choices: append([]string{JSON, YAML}, extra...)}
	command.Flags().VarP(f, "output", "o", "Output format: "+strings.Join(f.choices, ", ")+".")
	CompleteFlag(command, "output", Choices(f.choices...))
	return f
}

func (f *Format) String() string { return f.Value }

func (*Format) Type() string { return "format" }

func (f *Format) Set(value string) error {
	if !slices.Contains(f.choices, value) {
		return fmt.Errorf("use one of %s", strings.Join(f.choices, ", "))
	}
	f.Value = value
	return nil
}

// PrintData writes value if a format for programs was asked for, and says so.
func (f *Format) PrintData(out *display.Printer, value any) bool {
	switch f.Value {
	case JSON:
		out.JSON(value)
	case YAML:
		out.YAML(value)
	default:
		return false
	}
	return true
}

// List wraps objects as kubectl does.
func List[T any](items []T) map[string]any {
	return map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]T{}, items...)}
}
