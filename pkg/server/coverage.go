package server

import (
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
)

func (*backend) Coverage(archive.Scope) (time.Time, []prism.Gap) { return time.Time{}, nil }
