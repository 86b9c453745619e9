// Package build runs Kustomize, Helm and Go templates on a repository's files, as libraries. They run in worker
// processes, which have limits on time and memory, and reach neither the network nor a file outside the repository.
package build

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"runtime"
	"time"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/worker"
)

// Checkout is the folder that holds a repository. All paths in this package are absolute.
type Checkout struct {
	Root string
	// Twin, if set, is another checkout, which may have the archives of subcharts that Git ignores.
	Twin string
}

// Result is what a build gave.
type Result struct {
	files.Build
	// Omitted is what would have had to be fetched or run.
	Omitted []files.Omission
	// Failure is set if it gave nothing.
	Failure *Failure
}

// Failure is why a build gave nothing.
type Failure struct {
	// At is empty if the tool names no place.
	At    files.Position
	Cause string
	// LacksValues is set if a chart refused its values, by required or fail.
	LacksValues bool
}

func failed(err error) *Failure { return &Failure{Cause: err.Error()} }

// Kustomize takes time by the square of a build's objects.
var (
	overlays  = serve(worker.Job{Name: "overlay", Time: 2 * time.Minute, Memory: 1 << 30}, Overlay.build)
	charts    = serve(worker.Job{Name: "chart", Time: 10 * time.Second, Memory: 512 << 20}, Release.render)
	templates = serve(worker.Job{Name: "template", Time: 10 * time.Second, Memory: 512 << 20}, Templates.fill)
)

// job is a function that runs in workers.
type job[Request, Response any] struct {
	worker.Job
	pool   *worker.Pool
	handle func(Request) Response
}

func serve[Request, Response any](limits worker.Job, handle func(Request) Response) job[Request, Response] {
	return job[Request, Response]{limits, limits.NewPool(min(runtime.GOMAXPROCS(0), 4)), handle}
}

func init() {
	overlays.ServeIfWorker(overlays.answer)
	charts.ServeIfWorker(charts.answer)
	templates.ServeIfWorker(templates.answer)
}

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("nothing is fetched for a repository")
}

func (j job[Request, Response]) answer(data []byte) []byte {
	// Kustomize has no switch for its two ways to fetch: the default client, and git.
	http.DefaultTransport = noNetwork{}
	os.Clearenv()
	var request Request
	_ = json.Unmarshal(data, &request) // The same program has encoded it.
	data, _ = json.Marshal(j.handle(request))
	return data
}

func (j job[Request, Response]) call(ctx context.Context, request Request) (response Response, err error) {
	data, err := json.Marshal(request)
	if err == nil {
		data, err = j.pool.Call(ctx, data)
	}
	if errors.Is(err, worker.ErrTime) || errors.Is(err, worker.ErrMemory) {
		return response, errors.New("it was stopped, as " + err.Error() + "; does it loop, or grow without bound?")
	}
	if err != nil {
		return response, err
	}
	return response, json.Unmarshal(data, &response)
}

func resultOf(result Result, err error) Result {
	if err != nil {
		result.Failure = failed(err)
	}
	return result
}
