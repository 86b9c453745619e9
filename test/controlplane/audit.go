package controlplane

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

// Reviews and previews are created, but never stored.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: None
    resources: [{group: authentication.k8s.io}, {group: authorization.k8s.io}, {group: karmada-prism.io}]
  - level: Metadata
    verbs: [create, update, patch, delete, deletecollection]
`

func (c *ControlPlane) auditFlags() ([]string, error) {
	if !c.options.Audit {
		return nil, nil
	}
	return []string{
		"--audit-policy-file=" + c.path("audit-policy.yaml"), "--audit-log-path=" + c.path("audit.log"),
		"--audit-log-maxsize=1000000", // in megabytes: a rotation would spoil the marks
	}, os.WriteFile(c.path("audit-policy.yaml"), []byte(auditPolicy), 0o600)
}

// Write is one attempt to change an object in the Karmada API server.
type Write struct {
	User, Verb, Resource, Subresource, Namespace, Name string
	// Code is the answer's HTTP status.
	Code int
	// Time is when the request was answered.
	Time time.Time
}

// OfHistory reports whether the write stores Prism's history.
func (w Write) OfHistory() bool {
	return w.User == PrismUser && w.Resource == "configmaps" && w.Namespace == systemNamespace && strings.HasPrefix(w.Name, prismName+"-history-")
}

// Mark is a position in the record of writes. The zero value is its start.
type Mark int64

// Mark returns the current end of the record of writes.
func (c *ControlPlane) Mark() (Mark, error) {
	info, err := os.Stat(c.path("audit.log"))
	if err != nil {
		return 0, errors.Join(errors.New("writes are recorded only with Options.Audit"), err)
	}
	return Mark(info.Size()), nil
}

// WritesSince returns the writes since a mark, refused ones included, and dry runs left out.
func (c *ControlPlane) WritesSince(mark Mark) ([]Write, error) {
	file, err := os.Open(c.path("audit.log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// Starting a byte early and dropping the first line is right whether or not the mark is in mid-line.
	if _, err := file.Seek(max(int64(mark)-1, 0), io.SeekStart); err != nil {
		return nil, err
	}
	var writes []Write
	reader := bufio.NewReader(file)
	for skip := mark > 0; ; skip = false {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return writes, nil
		} else if err != nil {
			return nil, err
		} else if skip {
			continue
		}
		var event auditv1.Event
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, err
		}
		if ref := event.ObjectRef; ref != nil && event.ResponseStatus != nil && !strings.Contains(event.RequestURI, "dryRun=") {
			writes = append(writes, Write{
				User: event.User.Username, Verb: event.Verb, Resource: ref.Resource, Subresource: ref.Subresource,
				Namespace: ref.Namespace, Name: ref.Name, Code: int(event.ResponseStatus.Code), Time: event.StageTimestamp.Time,
			})
		}
	}
}
