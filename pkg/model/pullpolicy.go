package model

import (
	"path"
	"strings"
)

// DefaultPullPolicy returns, as JSON, the imagePullPolicy that an API server fills in for an image.
func DefaultPullPolicy(image string) string {
	if strings.HasSuffix(image, ":latest") || !strings.Contains(path.Base(image), ":") {
		return `"Always"`
	}
	return `"IfNotPresent"`
}
