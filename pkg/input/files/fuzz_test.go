package files_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// FuzzParse checks that any bytes give either a located error, or objects
// that have an identity and read the same once saved as JSON.
func FuzzParse(f *testing.F) {
	for _, text := range savedForms {
		f.Add([]byte(text))
	}
	for name, c := range badFiles {
		if len(c.text) < 1000 && name != "alias bomb" {
			f.Add([]byte(c.text))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		documents, err := files.Parse("f.yaml", data)
		if err != nil {
			var located *files.Error
			if !errors.As(err, &located) || located.File != "f.yaml" ||
				located.Line < 0 || located.Line > len(data)+1 || located.Cause == "" {
				t.Fatalf("the mistake is not located: %v", err)
			}
		}
		for _, d := range documents {
			if d.GetName() == "" || d.GroupVersionKind().Kind == "" || d.GroupVersionKind().Version == "" {
				t.Fatalf("%s has no identity: %v", d.Position(), d.Object)
			}
			saved := mustMarshal(t, d)
			again, err := files.Parse("f.json", saved)
			if err != nil || len(again) != 1 || !bytes.Equal(mustMarshal(t, again[0]), saved) {
				t.Fatalf("%s does not read back: %v", saved, err)
			}
		}
	})
}

func mustMarshal(t *testing.T, d *files.Document) []byte {
	t.Helper()
	data, err := json.Marshal(d.Object)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
