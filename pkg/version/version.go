// Package version tells which build of Prism is running.
package version

import "runtime/debug"

// release is set by the linker in `make release`.
var release string

// Get returns the release's version, or else the module version that Go recorded. That is the tag or commit after
// `go install` and in a git checkout, and "(devel)" otherwise.
func Get() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
