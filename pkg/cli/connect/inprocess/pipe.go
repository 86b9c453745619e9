package inprocess

import (
	"context"
	"net"
	"net/http"
	"time"
)

// overPipe returns the only way to reach a handler. It opens no port, since
// the handler gives the user's data to whoever asks.
func overPipe(ctx context.Context, handler http.Handler) http.RoundTripper {
	listener := pipeListener{accepted: make(chan net.Conn), closed: ctx.Done()}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }() // It ends only with ctx.
	return &http.Transport{DialContext: listener.dial, DisableCompression: true}
}

type pipeListener struct {
	accepted chan net.Conn
	closed   <-chan struct{}
}

func (l pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.accepted <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (pipeListener) Close() error   { return nil }
func (pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }
