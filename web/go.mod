// This file keeps Go tools, and the published module, out of web/ and its node_modules.
module github.com/karmada-prism/prism/web

go 1.25
