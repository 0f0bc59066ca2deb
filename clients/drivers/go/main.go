// A Misfire driver for the official Go SDK. docs/drivers.md describes its commands.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/rand"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const library = "github.com/modelcontextprotocol/go-sdk"

type object = map[string]any

type command struct {
	ID, TimeoutMs                             int32
	Do, Tool, Name, URI, Error                string
	URL, Command, ClientID, ClientMetadataURL string
	OAuth                                     bool
	Arguments, Result                         json.RawMessage
}

var (
	target  command // What "open" said.
	session *mcp.ClientSession
	replies sync.Map // A channel for each question that is open.
)

func oauthConfig() *auth.AuthorizationCodeHandlerConfig {
	const redirect = "http://127.0.0.1/callback"
	registration := &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{redirect},
		GrantTypes: []string{"authorization_code", "refresh_token"}, TokenEndpointAuthMethod: "none"}
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:                     redirect,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: registration},
		AuthorizationCodeFetcher: func(_ context.Context, page *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			return ask[auth.AuthorizationResult]("browse", page.URL)
		},
	}
	if target.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: target.ClientID}
	}
	if target.ClientMetadataURL != "" {
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: target.ClientMetadataURL}
	}
	return config
}

func connect(ctx context.Context) (*mcp.ClientSession, error) {
	overHTTP := &mcp.StreamableClientTransport{Endpoint: target.URL}
	if target.OAuth {
		handler, err := auth.NewAuthorizationCodeHandler(oauthConfig())
		if err != nil {
			return nil, err
		}
		overHTTP.OAuthHandler = handler
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "misfire-driver", Version: "1.0.0"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {},
		Capabilities: &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{
			Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}}},
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return ask[mcp.ElicitResult]("form", request.Params)
		},
	})
	if target.Command != "" {
		return client.Connect(ctx, &mcp.CommandTransport{Command: exec.Command(target.Command)}, nil)
	}
	return client.Connect(ctx, overHTTP, nil)
}

func carryOut(ctx context.Context, c command) (_ any, err error) {
	switch c.Do {
	case "connect":
		session, err = connect(ctx)
	case "list":
		return all(session.Tools(ctx, nil))
	case "listResources":
		return all(session.Resources(ctx, nil))
	case "listPrompts":
		return all(session.Prompts(ctx, nil))
	case "call":
		params := &mcp.CallToolParams{Name: c.Tool, Arguments: c.Arguments}
		params.SetProgressToken(c.ID)
		return session.CallTool(ctx, params)
	case "readResource":
		return session.ReadResource(ctx, &mcp.ReadResourceParams{URI: c.URI})
	case "getPrompt":
		params := &mcp.GetPromptParams{Name: c.Name}
		if err = json.Unmarshal(c.Arguments, &params.Arguments); err == nil {
			return session.GetPrompt(ctx, params)
		}
	case "instructions":
		return session.InitializeResult().Instructions, nil
	case "close":
		if session != nil {
			err = session.Close()
		}
	}
	return nil, err
}

func all[T any](pages iter.Seq2[T, error]) ([]T, error) {
	items := []T{}
	for item, err := range pages {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func answer(c command, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	result, err := carryOut(ctx, c)
	line := object{"misfire": "answer", "id": c.ID, "result": result}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		line["error"] = fmt.Sprintf("%v (code %d, data %s)", err, refusal.Code, refusal.Data)
	} else if err != nil {
		line["error"] = err.Error()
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
