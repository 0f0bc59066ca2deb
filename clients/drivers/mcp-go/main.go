// A Misfire driver for mark3labs/mcp-go. docs/drivers.md describes its commands.
package main

import (
	"context"
	secret "crypto/rand"
	"encoding/json"
	"errors"
	"math/rand"
	"net/url"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

const library = "github.com/mark3labs/mcp-go"

type object = map[string]any

type command struct {
	ID, TimeoutMs                                      int32
	Do, Tool, Name, URI, URL, Command, ClientID, Error string
	OAuth                                              bool
	Arguments, Result                                  json.RawMessage
}

var (
	target  command // What "open" said.
	session *client.Client
	opened  *mcp.InitializeResult
	waiting atomic.Pointer[transport.OAuthHandler] // A sign-in that the library has left to us.
	replies sync.Map                               // A channel for each question that is open.
)

type person struct{}

func (person) Elicit(_ context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	return ask[mcp.ElicitationResult]("form", request.Params)
}

func newTransport() (transport.Interface, error) {
	if target.Command != "" {
		return transport.NewStdio(target.Command, nil), nil
	}
	if !target.OAuth {
		return transport.NewStreamableHTTP(target.URL)
	}
	return transport.NewStreamableHTTP(target.URL, transport.WithHTTPOAuth(transport.OAuthConfig{
		ClientID: target.ClientID, RedirectURI: "http://127.0.0.1/callback", PKCEEnabled: true}))
}

func connect(ctx context.Context) (err error) {
	if session == nil { // After a sign-in, the client that holds the tokens tries again.
		link, err := newTransport()
		if err != nil {
			return err
		}
		session = client.NewClient(link, client.WithElicitationHandler(person{}))
	}
	if err = session.Start(context.Background()); err == nil {
		info := mcp.Implementation{Name: "misfire-driver", Version: "1.0.0"}
		opened, err = session.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: info}})
	}
	return err
}

func signIn(ctx context.Context, handler *transport.OAuthHandler) error {
	if handler.GetClientID() == "" {
		if err := handler.RegisterClient(ctx, "Misfire driver"); err != nil {
			return err
		}
	}
	verifier := secret.Text() + secret.Text()
	page, err := handler.GetAuthorizationURL(ctx, secret.Text(), client.GenerateCodeChallenge(verifier))
	if err != nil {
		return err
	}
	callback, err := ask[struct{ URL string }]("browse", page)
	if err != nil {
		return err
	}
	address, _ := url.Parse(callback.URL)
	return handler.ProcessAuthorizationCallback(ctx, address.Query(), verifier)
}

func carryOut(ctx context.Context, c command) (_ any, err error) {
	switch c.Do {
	case "connect":
		err = connect(ctx)
	case "list":
		return session.ListTools(ctx, mcp.ListToolsRequest{})
	case "listResources":
		return session.ListResources(ctx, mcp.ListResourcesRequest{})
	case "listPrompts":
		return session.ListPrompts(ctx, mcp.ListPromptsRequest{})
	case "call":
		params := mcp.CallToolParams{Name: c.Tool, Arguments: c.Arguments, Meta: &mcp.Meta{ProgressToken: c.ID}}
		return session.CallTool(ctx, mcp.CallToolRequest{Params: params})
	case "readResource":
		return session.ReadResource(ctx, mcp.ReadResourceRequest{Params: mcp.ReadResourceParams{URI: c.URI}})
	case "getPrompt":
		params := mcp.GetPromptParams{Name: c.Name}
		if err = json.Unmarshal(c.Arguments, &params.Arguments); err == nil {
			return session.GetPrompt(ctx, mcp.GetPromptRequest{Params: params})
		}
	case "instructions":
		return opened.Instructions, nil
	case "signIn":
		if handler := waiting.Swap(nil); handler != nil {
			return true, signIn(ctx, handler)
		}
	case "close":
		if session != nil {
			err = session.Close()
		}
	}
	return nil, err
}

func answer(c command, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	result, err := carryOut(ctx, c)
	if errors.Is(err, transport.ErrSessionTerminated) { // The library leaves this to the application.
		err = errors.Join(err, connect(ctx))
	}
	line := object{"misfire": "answer", "id": c.ID, "result": result}
	if err != nil {
		line["error"] = err.Error()
		waiting.CompareAndSwap(nil, client.GetOAuthHandler(err))
	}
	emit(line)
}

// ask puts a question to Misfire, which plays the person.
func ask[T any](kind string, question any) (*T, error) {
	id, reply, result := rand.Int31(), make(chan command, 1), new(T)
	replies.Store(id, reply)
	emit(object{"misfire": "question", "id": id, kind: question})
	c := <-reply
	if c.Error != "" {
		return nil, errors.New(c.Error)
	}
	return result, json.Unmarshal(c.Result, result)
}

func emit(line object) {
	if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
		panic(err)
	}
}

func main() {
	build, _ := debug.ReadBuildInfo()
	module := build.Deps[slices.IndexFunc(build.Deps, func(m *debug.Module) bool { return m.Path == library })]
	emit(object{"misfire": "driver", "protocol": 2, "library": object{"name": library, "version": module.Version[1:]},
		"own": []string{"deadline"},
		"can": []string{"ping", "signIn", "listResources", "listPrompts", "readResource", "getPrompt", "instructions"}})
	for input, c := json.NewDecoder(os.Stdin), (command{}); input.Decode(&c) == nil; c = (command{}) {
		if c.Do == "open" {
			target = c
		}
		if c.Do != "reply" {
			go answer(c, time.Duration(target.TimeoutMs)*time.Millisecond)
		} else if reply, ok := replies.LoadAndDelete(c.ID); ok {
			reply.(chan command) <- c
		}
	}
}
