// Package interpreters embeds the Karmada customizations that carry the members' rollout status to the templates.
package interpreters

import "embed"

// Manifests holds one ResourceInterpreterCustomization in each file, and no other file.
//
//go:embed daemonset.yaml deployment.yaml job.yaml statefulset.yaml
var Manifests embed.FS
