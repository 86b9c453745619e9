package redact

import (
	"io"
	"runtime"
	"slices"
	"strings"
)

// quotingCode is library code whose log lines quote objects, the values of
// overrides, or what a webhook said about them.
var quotingCode = []string{
	"github.com/karmada-io/karmada/pkg/util/overridemanager.",
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/",
	"k8s.io/client-go/rest.logBody",
	"k8s.io/client-go/rest.WarningLogger.",
}

// Log returns a writer for a logger's output, which drops the lines of libraries
// that quote content. It tells them by who is calling, so it works for every log
// format, and nothing between the logger and it may buffer.
func Log(out io.Writer) io.Writer { return logWriter{out} }

type logWriter struct{ out io.Writer }

// Write implements io.Writer.
func (w logWriter) Write(line []byte) (int, error) {
	if calledByQuotingCode() {
		return len(line), nil
	}
	return w.out.Write(line)
}

func calledByQuotingCode() bool {
	// A logger's own frames are far fewer than this.
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for {
		frame, more := frames.Next()
		if slices.ContainsFunc(quotingCode, func(code string) bool { return strings.HasPrefix(frame.Function, code) }) {
			return true
		}
		if !more {
			return false
		}
	}
}
