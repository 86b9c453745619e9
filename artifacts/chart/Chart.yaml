apiVersion: v2
name: karmada-prism
description: Tells you what Karmada does with each object, and why
type: application
# `make release` sets both versions.
version: 0.0.0-devel
appVersion: v0.0.0-devel
kubeVersion: ">=1.25.0-0"
home: https://github.com/karmada-prism/prism
keywords: [karmada, multi-cluster]
