package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/pflag"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"whyred": main}) }

// TestJourneys plays testdata/script, each file a user's journey, against a
// GitHub and a model on loopback.
func TestJourneys(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", Setup: setUp, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "agent": agent, "expand": expand, "github": onGitHub, "await": await, "get": get,
		},
	})
}

// A world is acme/shop, whose pull request 1 fails four ways: lint by its own
// fault, unit as main does, e2e until a rerun, and build for want of disk.
type world struct {
	*hub.Server
	shop *hub.Repo
	pull *hub.Pull
}

var lintProblem = tool.Problem{File: "src/cart.ts", Line: 1, Name: "prefer-const",
	Message: "'total' is never reassigned. Use 'const' instead"}

func setUp(env *testscript.Env) error {
	server, err := hub.Start(hub.Config{Start: time.Now().Add(-3 * time.Hour)})
	if err != nil {
		return err
	}
	env.Defer(server.Close)
	model, err := hub.StartModel(citeTheLintProblem)
	if err != nil {
		return err
	}
	env.Defer(model.Close)
	chat := startChat(filepath.Join(env.WorkDir, "chat"))
	env.Defer(chat.Close)

	unit := hub.Fail("unit", tool.Pytest(
		tool.Problem{File: "tests/test_tax.py", Line: 9, Name: "test_rounding", Message: "assert 19 == 20"}))
	e2e := hub.Fail("e2e", tool.Pytest(
		tool.Problem{File: "tests/test_pay.py", Line: 4, Name: "test_card", Message: "assert None == 'paid'"}))
	shop := server.NewRepo("acme/shop", nil)
	shop.Push(nil).Run(hub.Pass("lint"), unit, hub.Pass("e2e"), hub.Pass("build"))
	pull := shop.Open(hub.Proposal{Files: hub.Files{lintProblem.File: "let total = 1\n"}})
	run := pull.Run(hub.Fail("lint", tool.ESLint(lintProblem)), unit, e2e, hub.Fail("build", tool.DiskFull()))
	run.Rerun(hub.Pass("e2e"))
	broken := shop.Trigger(hub.Trigger{Workflow: "Release"})
	server.Install("acme")
	server.GoLive()

	env.Values[worldKey{}] = world{server, shop, pull}
	home := filepath.Join(env.WorkDir, "home")
	for name, value := range map[string]any{
		"HOME": home, "USERPROFILE": home, "AppData": home, "LocalAppData": home,
		"GITHUB_API_URL": server.URL, "GITHUB_TOKEN": hub.Token, "MODEL_URL": model.URL, "APP_ID": hub.AppID,
		"RUN": run.ID, "LINT": run.Job("lint").ID, "UNIT": run.Job("unit").ID, "E2E": run.Job("e2e").ID, "BUILD": run.Job("build").ID,
		"CHAT_URL": chat.URL, "JOBLESS_RUN": broken.ID, "BRANCH": pull.Branch,
	} {
		env.Setenv(name, fmt.Sprint(value))
	}
	for _, job := range []string{"lint", "unit", "build"} {
		if err := os.WriteFile(filepath.Join(env.WorkDir, job+".log"), []byte(run.Job(job).Log()), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// startChat serves a webhook that adds each message to a file, a line each, unless its path starts with /down.
func startChat(path string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		earlier, _ := os.ReadFile(path)
		body, err := io.ReadAll(r.Body)
		if err != nil || strings.HasPrefix(r.URL.Path, "/down") || os.WriteFile(path, fmt.Appendf(earlier, "%s\n", body), 0o600) != nil {
			http.Error(w, r.URL.Path, http.StatusServiceUnavailable)
		}
	}))
}

type worldKey struct{}

func citeTheLintProblem(prompt string) string {
	line := "999999" // never shown, so any other failure's reply is dropped
	if match := regexp.MustCompile(`(?m)^\W*(\d+)\D.*never reassigned`).FindStringSubmatch(prompt); match != nil {
		line = match[1]
	}
	return `{"explanation": "The total is declared with let.", "next_step": "Declare it with const.", ` +
		`"lines": [` + line + `], "class": "code", "kind": "lint"}`
}

// exits CODE ARGS runs whyred, and wants that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("whyred", args[1:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// expand FILE fills in the environment's variables.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}

// github VERB prints what the server holds, or moves its story on.
func onGitHub(ts *testscript.TestScript, _ bool, args []string) {
	w, out := ts.Value(worldKey{}).(world), ts.Stdout()
	switch args[0] {
	case "comments":
		fmt.Fprint(out, w.comments())
	case "requests":
		for _, request := range w.Requests() {
			fmt.Fprintln(out, request.Method, request.URI)
		}
	case "app-key":
		fmt.Fprintf(out, "%s", hub.AppKey())
	case "half-run":
		w.pull.Push(nil).Run(hub.Fail("lint", tool.ESLint(lintProblem)), hub.Running("e2e \u202e\u009b"))
	case "unseen":
		const odd = "odd\x7f\u009b\u202e\u3164\U000e0041"
		problem := lintProblem
		problem.Message += odd
		ts.Setenv("ODD", fmt.Sprint(w.pull.Push(nil).Run(hub.Fail(odd, tool.ESLint(problem))).Job(odd).ID))
	case "fork":
		w.shop.Open(hub.Proposal{Author: "alice", Branch: "coupons", Fork: true}).Run(hub.Fail("build", tool.DiskFull()))
	case "repeat":
		w.Advance(time.Second)
		ts.Setenv("REPEAT", fmt.Sprint(w.shop.Open(hub.Proposal{}).Run(hub.Fail("lint", tool.ESLint(lintProblem))).Job("lint").ID))
	case "stay-red":
		red := hub.Fail("lint", tool.ESLint(lintProblem))
		w.shop.Push(hub.Files{lintProblem.File: "let total = 1\n"}).Run(red)
		latest := w.shop.Push(nil).Run(red).Job("lint")
		ts.Setenv("LATEST", fmt.Sprint(latest.ID))
		ts.Setenv("LATEST_URL", latest.URL())
	case "close":
		w.pull.Close()
	case "fix":
		w.pull.Push(hub.Files{lintProblem.File: "const total = 1\n"}).Run(hub.Pass("lint"), hub.Pass("unit"), hub.Pass("e2e"),
			hub.Pass("build"))
	default:
		ts.Fatalf("unknown verb %q", args[0])
	}
}

func (w world) comments() (text string) {
	for _, author := range []string{hub.Login, hub.AppLogin} {
		for _, comment := range w.pull.CommentsBy(author) {
			text += fmt.Sprintf("by %s\n%s\n", author, comment.Body())
		}
	}
	return text
}

// await comments|GLOB PATTERN waits until the comments, or the files, match.
// The pattern's last group is then $FOUND.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern, text := regexp.MustCompile(args[1]), ""
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if text = ""; args[0] == "comments" {
			text = ts.Value(worldKey{}).(world).comments()
		}
		files, err := filepath.Glob(ts.MkAbs(args[0]))
		ts.Check(err)
		for _, file := range files {
			text += ts.ReadFile(file)
		}
		if match := pattern.FindStringSubmatch(text); match != nil {
			ts.Setenv("FOUND", match[len(match)-1])
			return
		}
	}
	ts.Fatalf("no match for %s in:\n%s", pattern, text)
}

// get URL prints the body at an address.
func get(ts *testscript.TestScript, _ bool, args []string) {
	resp, err := http.Get(args[0])
	ts.Check(err)
	defer resp.Body.Close()
	_, err = io.Copy(ts.Stdout(), resp.Body)
	ts.Check(err)
}

func TestEveryCommandHasAnExampleAndASection(t *testing.T) {
	manual, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for commands := new(app).rootCommand().Commands(); len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		cmd := commands[0]
		if !strings.Contains(cmd.Example, cmd.CommandPath()) || !strings.Contains(string(manual), cmd.CommandPath()) {
			t.Errorf("%q lacks an example, or is not in the manual", cmd.CommandPath())
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(string(manual), "--"+flag.Name) {
				t.Errorf("the manual lacks --%s of %q", flag.Name, cmd.CommandPath())
			}
		})
	}
}
