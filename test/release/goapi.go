package release

import (
	"context"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
)

const module = "github.com/karmada-prism/prism/"

// listGoAPI lists the exported names of apis/ and generated/ with their types, as the compiler sees them.
func (c Checkout) listGoAPI(ctx context.Context, l Lists) error {
	cmd := exec.CommandContext(ctx, "go", "list", "-export", "-f={{.ImportPath}}={{.Export}}",
		"./apis/...", "./generated/...")
	cmd.Dir, cmd.Stderr = string(c), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("compiling the public packages: %w", err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})
	for path := range exports {
		pkg, err := compiled.Import(path)
		if err != nil {
			return err
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				listName(l, strings.TrimPrefix(path, module)+"."+name, pkg.Scope().Lookup(name))
			}
		}
	}
	return nil
}

func listName(l Lists, name string, object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		l.add("go", "%s %s = %s", name, typeString(object.Type()), object.Val().ExactString())
	case *types.TypeName:
		listType(l, name, object.Type())
	default:
		l.add("go", "%s %s", name, typeString(object.Type()))
	}
}

func listType(l Lists, name string, t types.Type) {
	receiver := types.Type(types.NewPointer(t))
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		l.add("go", "%s struct", name)
		for field := range underlying.Fields() {
			if field.Exported() {
				l.add("go", "%s.%s %s", name, field.Name(), typeString(field.Type()))
			}
		}
	case *types.Interface:
		l.add("go", "%s interface", name)
		receiver = t
	default:
		l.add("go", "%s %s", name, typeString(underlying))
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		// The methods of an embedded field follow from that field's line.
		if method.Obj().Exported() && len(method.Index()) == 1 {
			l.add("go", "%s.%s %s", name, method.Obj().Name(), typeString(method.Type()))
		}
	}
}

// typeString leaves out the names of parameters, which callers do not depend on.
func typeString(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil,
			unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for variable := range tuple.Variables() {
		variables = append(variables, types.NewParam(token.NoPos, nil, "", variable.Type()))
	}
	return types.NewTuple(variables...)
}
