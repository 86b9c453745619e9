package health

import "testing"

func TestAMembersErrorKeepsItsCauseAndLosesItsValues(t *testing.T) {
	for message, want := range map[string]string{
		`Job "j" is invalid: spec.template: Invalid value: {"env":[{"value":"hush: \"}"}]}: field is immutable`: `Job "j" is invalid: spec.template: Invalid value: field is immutable`,
		`[a: Invalid value: []core.Port{core.Port{N:1}}: bad, b: Duplicate value: "hush", c: Not found: 7]`:     `[a: Invalid value: bad, b: Duplicate value, c: Not found]`,
		"spec: Forbidden: pod updates may not change fields\n- hush":                                            "spec: Forbidden: pod updates may not change fields",
		`a: Invalid value: {"cut off": "hush`:                                                                   `a: Invalid value`,
		`namespaces "shop" not found`:                                                                           `namespaces "shop" not found`,
	} {
		if got := withoutValues(message); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", message, got, want)
		}
	}
}
