// Package deploy embeds the manifests for the Karmada API server, so that the Helm chart's hooks apply the same
// objects as Kustomize does.
package deploy

import "embed"

// Manifests holds the folders karmada and components.
//
//go:embed karmada components
var Manifests embed.FS
