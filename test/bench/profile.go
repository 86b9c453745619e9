package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/pprof/profile"
)

// profileCPU records Prism's CPU profile into ROW.pprof until the returned function is called. A profile's
// length is fixed in advance and Prism may restart meanwhile, so it takes short ones and merges them.
func (r *run) profileCPU(ctx context.Context, row string) (stop func() error, err error) {
	// Prism does not run in the bare row.
	if r.profileDir == "" || r.side.prism == nil || row == bareRow {
		return func() error { return nil }, nil
	}
	if err := os.MkdirAll(r.profileDir, 0o755); err != nil {
		return nil, err
	}
	stopping, result := make(chan struct{}), make(chan error)
	go func() {
		var parts []*profile.Profile
		for {
			var part *profile.Profile
			data, err := r.side.prism.Get(ctx, "/debug/pprof/profile?seconds=2")
			if err == nil {
				part, err = profile.ParseData(data)
			}
			if err == nil {
				parts = append(parts, part)
			} else {
				time.Sleep(50 * time.Millisecond)
			}
			select {
			case <-stopping:
				if len(parts) == 0 {
					result <- fmt.Errorf("got no CPU profile: %w", err)
				} else {
					result <- writeMerged(filepath.Join(r.profileDir, row+".pprof"), parts)
				}
				return
			default:
			}
		}
	}()
	return func() error {
		close(stopping)
		return <-result
	}, nil
}

func writeMerged(path string, parts []*profile.Profile) error {
	merged, err := profile.Merge(parts)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(merged.Write(file), file.Close())
}

func (r *run) profileHeap(ctx context.Context) error {
	if r.profileDir == "" {
		return nil
	}
	data, err := r.side.prism.Get(ctx, "/debug/pprof/heap?gc=1")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.profileDir, "heap.pprof"), data, 0o644)
}
