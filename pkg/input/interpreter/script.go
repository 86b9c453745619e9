package interpreter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/declarative"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"

	stage "github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/input/worker"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// Answers are remembered, so each may have only this many bytes, and this many
// more for each byte of its object.
const (
	answerBase    = 256 << 10
	answerPerByte = 4
)

var errAnswerSize = errors.New("its answer is too large")

var scriptJob = worker.Job{Name: "script", Time: 2 * time.Second, Memory: 256 << 20}

// workers run users' scripts. One kind takes one of them at a time, and so does one preview.
var workers = scriptJob.NewPool(4)

func init() { scriptJob.ServeIfWorker(serveScript) }

// scriptRequest is all that a worker needs for one call.
type scriptRequest struct {
	Customizations []*customization
	Digest         uint64
	// Gates matter to Karmada's Lua library.
	Gates     karmada.Gates
	Object    json.RawMessage
	Operation operation
	Replicas  int64
}

// scriptResponse is an answer on its way from a worker.
type scriptResponse struct {
	values
	Error    *string
	TooLarge bool
}

// askCustomization runs the users' script for the template's kind. An error that is the script's own is a *stage.Fault.
func (r *rules) askCustomization(ctx context.Context, t *model.Template, q question) answer {
	a := askWorker(ctx, r.customizations[kindOf(t)], r.scriptDigests[kindOf(t)], t, q)
	var fault *stage.Fault
	if !errors.As(a.err, &fault) {
		return a
	}
	suspects := r.withScriptFor(kindOf(t), q.op)
	// Karmada runs every script for dependencies, and does not say which one failed.
	for ; q.op == opDependencies && len(suspects) > 1; suspects = suspects[1:] {
		if askWorker(ctx, suspects[:1], digest(suspects[0].Name, suspects[0].Spec), t, q).err != nil {
			break
		}
	}
	fault.Script = firstScript(suspects, q.op)
	return a
}

func askWorker(ctx context.Context, scripts []*customization, digest uint64, t *model.Template, q question) answer {
	request, err := json.Marshal(scriptRequest{
		Customizations: scripts, Digest: digest, Gates: karmada.ActiveGates(), Object: t.JSON, Operation: q.op, Replicas: q.replicas,
	})
	if err != nil {
		return answer{err: err}
	}
	data, err := workers.Call(ctx, request)
	var response scriptResponse
	if err == nil {
		err = kjson.Unmarshal(data, &response)
	}
	switch {
	case err != nil:
		return answer{err: err}
	case response.TooLarge:
		return answer{err: errAnswerSize}
	case response.Error != nil:
		if err = errors.New(*response.Error); limitIn(err) == nil {
			err = &stage.Fault{Err: err}
		}
		return answer{err: err}
	}
	return answer{values: response.values}
}

// serveScript runs in the worker.
func serveScript(data []byte) []byte {
	var request scriptRequest
	a := answer{err: json.Unmarshal(data, &request)}
	if a.err == nil {
		a = request.run()
	}
	var encoded []byte
	if a.err == nil {
		encoded, a.err = json.Marshal(scriptResponse{values: a.values})
	}
	// Neither of these can fail to encode.
	if a.err != nil {
		encoded, _ = json.Marshal(scriptResponse{Error: ptr.To(firstLine(a.err))})
	} else if len(encoded) > answerBase+answerPerByte*len(request.Object) {
		encoded, _ = json.Marshal(scriptResponse{TooLarge: true})
	}
	return encoded
}

// loaded holds a worker's Lua states, one for each kind's scripts, so that no script
// can change another kind's globals. A worker that comes to hold too much is replaced.
var loaded = map[uint64]*declarative.ConfigurableInterpreter{}

func (r scriptRequest) run() (a answer) {
	defer func() {
		if cause := recover(); cause != nil {
			a = answer{err: fmt.Errorf("panic: %v", cause)}
		}
	}()
	_, gatesErr := r.Gates.Activate()
	object := &unstructured.Unstructured{}
	if err := errors.Join(gatesErr, kjson.Unmarshal(r.Object, &object.Object)); err != nil {
		return answer{err: err}
	}
	if loaded[r.Digest] == nil {
		loaded[r.Digest] = declarative.NewConfigurableInterpreter(nil)
		loaded[r.Digest].LoadConfig(r.Customizations)
	}
	return askScript(loaded[r.Digest], object, question{op: r.Operation, replicas: r.Replicas})
}
