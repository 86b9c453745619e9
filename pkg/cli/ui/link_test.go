package ui

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestALinkGivesItsScreenAndNothingElse(t *testing.T) {
	g := NewWithT(t)
	for address, screen := range map[string]string{
		"http://127.0.0.1:1/prism/#/drill?lost=a%2Cb":  "/drill?lost=a%2Cb",
		"https://karmada.example/x/prism/#/fleet":      "/fleet",
		"http://127.0.0.1:1/prism/#token=SPENT/policy": "/policy",
		"http://127.0.0.1:1/prism/#token=SPENT":        "",
		"http://127.0.0.1:1/prism/":                    "",
		"#/rules":                                      "/rules",
	} {
		g.Expect(screenOf(address)).To(Equal(screen), address)
	}
	for _, address := range []string{"deploy/web", "#fleet", "#/a b", "#/a\x1b[2J"} {
		g.Expect(screenOf(address)).Error().To(MatchError(ContainSubstring("is no link")), address)
	}
}
