// Bench measures stock Karmada and Prism in turn, each on a fresh local control plane, and prints them side by side.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/karmada-prism/prism/test/controlplane"
)

const (
	stockSide = "stock"
	prismSide = "prism"
	chooseRow = "choose"
)

type options struct {
	load                   load
	runs                   int
	sides, rows            []string
	stockFlags, prismFlags []string
	profileDir             string
	timeout                time.Duration
}

func main() {
	var o options
	allRows := []string{chooseRow, offlineRow}
	for _, row := range rows {
		allRows = append(allRows, row.name)
	}
	pflag.IntVar(&o.load.workloads, "workloads", 2000, "Deployments, each with a policy and a ConfigMap; the reference load has 5000")
	pflag.IntVar(&o.load.namespaces, "namespaces", 50, "namespaces that they are spread over")
	pflag.IntVar(&o.load.clusters, "clusters", 2, "agentless Pull clusters, each of which gets every object")
	pflag.BoolVar(&o.load.divided, "divided", false, "divide each Deployment's two replicas by dynamic weight, so that two clusters get it")
	pflag.BoolVar(&o.load.reports, "reports", false, "have each cluster report its capacity, and the status of two Works, every 10 s")
	pflag.BoolVar(&o.load.watched, "watched", false, "keep a watch of all bindings, or of all EffectiveBindings, open")
	pflag.IntVar(&o.runs, "runs", 3, "how often to measure each side; the table has the medians")
	pflag.StringSliceVar(&o.sides, "sides", []string{stockSide, prismSide}, "the sides to measure")
	pflag.StringSliceVar(&o.rows, "rows", allRows, "the measures to take; any but choose and offline also runs cold, which they build on")
	pflag.StringArrayVar(&o.stockFlags, "stock-flag", nil, "an extra flag for the controller manager on stock's side; repeatable")
	pflag.StringArrayVar(&o.prismFlags, "prism-flag", nil, "an extra flag for karmada-prism; repeatable")
	pflag.StringVar(&o.profileDir, "profile-dir", "", "write Prism's CPU profiles, by row, and its last heap profile to this folder")
	pflag.DurationVar(&o.timeout, "timeout", 30*time.Minute, "the longest that one row may take")
	bareKubeconfig := pflag.String(bareFlag, "", "")
	pflag.Lookup(bareFlag).Hidden = true
	pflag.Parse()
	log.SetFlags(log.Ltime)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := errors.Join(o.load.validate(), oneOf("--sides", o.sides, stockSide, prismSide), oneOf("--rows", o.rows, allRows...))
	if *bareKubeconfig != "" {
		err = beBareClient(ctx, *bareKubeconfig)
	} else if err == nil {
		err = o.run(ctx)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func oneOf(flag string, values []string, known ...string) error {
	for _, value := range values {
		if !slices.Contains(known, value) {
			return fmt.Errorf("%s: %q is not one of %s", flag, value, strings.Join(known, ", "))
		}
	}
	return nil
}

func (o options) run(ctx context.Context) error {
	var failures error
	if slices.ContainsFunc(o.rows, func(row string) bool { return row != chooseRow && row != offlineRow }) {
		results := &table{}
		for _, side := range slices.Repeat(o.sides, max(o.runs, 1)) {
			// What one side has measured is worth printing even if the other fails.
			if err := o.measure(ctx, side, results); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", side, err))
			}
		}
		fmt.Printf("\n%s, on %d cores (%s/%s). Runs: %d.\n", o.load, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, o.runs)
		fmt.Println("Rate limits are lifted. Stock runs --controllers=binding. Prism runs --reconcile=full with its default --events,")
		fmt.Println("beside a starved controller manager. CPU and memory are the controller manager's or Prism's alone.")
		fmt.Printf("Extra flags: stock %q, Prism %q.\n\n%s", o.stockFlags, o.prismFlags, results)
	}
	if slices.Contains(o.rows, offlineRow) && ctx.Err() == nil {
		failures = errors.Join(failures, benchmarkOffline(ctx, o.load, max(o.runs, 1)))
	}
	if slices.Contains(o.rows, chooseRow) && ctx.Err() == nil {
		failures = errors.Join(failures, benchmarkChoose(ctx))
	}
	return failures
}

func (o options) measure(ctx context.Context, sideName string, results *table) (err error) {
	log.Printf("%s: starting the control plane", sideName)
	plane, err := controlplane.Start(ctx, controlplane.Options{PullClusters: o.load.clusters, NoFsync: true, Audit: true})
	if err != nil {
		return err
	}
	interrupted := ctx.Err
	defer func() {
		keepLogs := err != nil && interrupted() == nil
		plane.Stop(keepLogs)
		if keepLogs {
			err = fmt.Errorf("%w (logs are in %s)", err, plane.Dir)
		}
	}()
	plane.Component(controlplane.ControllerManager).Kill()

	r := &run{plane: plane, load: o.load, results: results.column(sideName), profileDir: o.profileDir}
	log.Printf("%s: creating the load", sideName)
	if sideName == stockSide {
		r.side, err = prepareStock(ctx, plane, o.load, o.stockFlags)
	} else {
		r.side, err = preparePrism(ctx, plane, o.load, o.prismFlags)
	}
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if r.works, err = watchWorks(ctx, plane.Karmada.Config); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	if o.load.reports {
		m, err := joinMembers(ctx, r)
		if err != nil {
			return err
		}
		group.Go(func() error { return m.play(ctx) })
	}
	if o.load.watched {
		go r.watchOutcomes(ctx)
	}
	group.Go(func() error {
		defer stop()
		return o.takeRows(ctx, r, sideName)
	})
	return group.Wait()
}

func (o options) takeRows(ctx context.Context, r *run, sideName string) error {
	for i, row := range rows {
		// The rows from here on change the load, or stop the side.
		if row.name == secretsRow {
			if err := r.finish(ctx); err != nil {
				return err
			}
		}
		if i > 0 && !slices.Contains(o.rows, row.name) {
			continue
		}
		log.Printf("%s: measuring %s", sideName, row.name)
		if err := r.take(ctx, row, o.timeout); err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
	}
	return nil
}

func benchmarkChoose(ctx context.Context) error {
	fmt.Println("\nChoosing one object's policy:")
	cmd := exec.CommandContext(ctx, "go", "test", "-run=^$", "-bench=^BenchmarkChoose$", "-benchmem", "github.com/karmada-prism/prism/pkg/engine/match")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	fmt.Print(string(out))
	if err == nil && !strings.Contains(string(out), "BenchmarkChoose") {
		return errors.New("pkg/engine/match has no BenchmarkChoose")
	}
	return err
}
