package interpreter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	stage "github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// recount revises a template, and asks for the replicas of the result. Its error is a *stage.Fault if they are others.
func (r *rules) recount(ctx context.Context, t *model.Template, replicas int64) answer {
	a := r.ask(ctx, t, question{op: opRevise, replicas: replicas})
	if a.err != nil {
		return a
	}
	data, err := json.Marshal(a.Revised)
	if err != nil {
		return answer{err: errors.New("the revised object does not encode")}
	}
	a = r.ask(ctx, &model.Template{Meta: t.Meta, JSON: data}, question{op: opReplicas})
	switch {
	case errors.As(a.err, new(*stage.Fault)):
		// A script that fails on the template too is not the revision's fault.
		if original := r.ask(ctx, t, question{op: opReplicas}); original.err != nil {
			return original
		}
		err = fmt.Errorf("the replicas of its result cannot be read, as %w", a.err)
	case a.err != nil:
		return a
	case int64(a.Replicas) == replicas:
		return answer{}
	case redact.IsSecret(t.Key):
		err = errors.New("its result has another count")
	default:
		err = fmt.Errorf("asked for %d, it returned an object that has %d", replicas, a.Replicas)
	}
	return answer{err: &stage.Fault{Script: firstScript(r.withScriptFor(kindOf(t), opRevise), opRevise), Misrevised: true, Err: err}}
}
