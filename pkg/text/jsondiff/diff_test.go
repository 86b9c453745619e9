package jsondiff

import (
	"slices"
	"testing"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func TestDiff(t *testing.T) {
	type d = prism.Difference
	for name, c := range map[string]struct {
		before, after string
		want          []d
	}{
		"key order and spacing": {`{"a":1,"b":2}`, `{"b": 2, "a": 1.0}`, nil},
		"null field":            {`{"a":null}`, `{}`, nil},
		"null item":             {`[null]`, `[]`, []d{{Path: "/0", Before: "null"}}},
		"empty is not absent":   {`{"a":{}}`, `{}`, []d{{Path: "/a", Before: "{}"}}},
		"large integers":        {`[9007199254740993]`, `[9007199254740992]`, []d{{Path: "/0", Before: "9007199254740993", After: "9007199254740992"}}},
		"escaped key":           {`{"a/b~":"<"}`, `{"a/b~":">"}`, []d{{Path: "/a~1b~0", Before: `"<"`, After: `">"`}}},
		"changed type":          {`{"a":1,"b":[1]}`, `{"a":[1],"b":{"c":1}}`, []d{{Path: "/a", Before: "1", After: "[1]"}, {Path: "/b", Before: "[1]", After: `{"c":1}`}}},
		"leaves, sorted":        {`{"z":[1],"a":{"b":true}}`, `{"z":[1,2],"a":{"b":false}}`, []d{{Path: "/a/b", Before: "true", After: "false"}, {Path: "/z/1", After: "2"}}},
		"no document":           {``, `{"a":1}`, []d{{After: `{"a":1}`}}},
		"not JSON":              {`{`, `{}`, []d{{Before: `"{"`, After: "{}"}}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Diff([]byte(c.before), []byte(c.after)); !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}
