package cli_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestWaitAndDriftRefuseBadCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"wait":                           "say what to wait for",
		"wait deploy/x --for=ready":      `"ready" is not one of healthy, applied, rendered`,
		"wait deploy/x --timeout=-1s":    "cannot be negative",
		"wait deploy/x -l a=b":           "either --selector, or names and files",
		"wait deploy/x -A":               "--all-namespaces goes with --selector",
		"wait -l a==b==c":                "--selector: ",
		"wait -f /dev/null":              "there are no objects in /dev/null",
		"wait --offline -f EXAMPLES":     "cannot work --offline",
		"drift deploy/x -l a=b":          "either names or --selector",
		"drift -f EXAMPLES":              "drift takes no files",
		"drift --member-timeout=0 pod/x": "more than zero",
	} {
		t.Run(line, func(t *testing.T) {
			NewWithT(t).Expect(run(t, "", line)).To(And(fails(want), HaveField("Out", "")))
		})
	}
}
