package ui

import (
	"fmt"
	"regexp"
)

// link is an address of the page, or its fragment alone. One that was printed has a token before its screen.
var link = regexp.MustCompile(`^(?:https?://[^#]+)?(?:#(?:token=\w+)?(/[!-~]*)?)?$`)

// screenOf returns the screen that a link leads to. Its host is of no account, and is never asked.
func screenOf(address string) (string, error) {
	parts := link.FindStringSubmatch(address)
	if parts == nil {
		return "", fmt.Errorf("%q is no link to Prism's page, such as 'http://127.0.0.1:40123/prism/#/fleet' or '#/fleet'", address)
	}
	return parts[1], nil
}
