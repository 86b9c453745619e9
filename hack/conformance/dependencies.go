// Package conformance pins what Karmada's e2e suite needs to build. `go mod tidy` ignores the imports of another
// module's tests, so they are named here.
package conformance

import (
	_ "github.com/karmada-io/karmada/pkg/controllers/execution"
	_ "github.com/karmada-io/karmada/pkg/karmadactl/cordon"
	_ "github.com/karmada-io/karmada/pkg/karmadactl/join"
	_ "github.com/karmada-io/karmada/pkg/karmadactl/unjoin"
	_ "github.com/karmada-io/karmada/test/e2e/framework"
	_ "github.com/karmada-io/karmada/test/e2e/framework/resource/karmada"
	_ "github.com/karmada-io/karmada/test/e2e/suites/base"
	_ "k8s.io/cluster-bootstrap/token/api"
	_ "sigs.k8s.io/kind/pkg/cluster"
)
