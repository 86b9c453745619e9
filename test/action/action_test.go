// Package action_test runs the steps of the GitHub Action against a stand-in for GitHub.
package action_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

var root, _ = filepath.Abs("../..")

type comment struct {
	ID   int               `json:"id"`
	Body string            `json:"body"`
	User map[string]string `json:"user"`
}

// gitHub has one pull request, and one release.
type gitHub struct {
	mu       sync.Mutex
	comments []comment
	readOnly bool
	release  map[string][]byte
}

func (h *gitHub) serve(t *testing.T) string {
	const issues, pageSize = "/repos/team/fleet/issues/", 100
	mux := http.NewServeMux()
	mux.HandleFunc("GET /release/{name}", func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(h.release[r.PathValue("name")]) })
	mux.HandleFunc("GET "+issues+"7/comments", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		listed := h.comments[min((page-1)*pageSize, len(h.comments)):min(page*pageSize, len(h.comments))]
		_ = json.NewEncoder(w).Encode(append([]comment{}, listed...))
	})
	mux.HandleFunc("POST "+issues+"7/comments", func(_ http.ResponseWriter, r *http.Request) {
		h.comments = append(h.comments, comment{ID: len(h.comments), User: map[string]string{"type": "Bot"}})
		_ = json.NewDecoder(r.Body).Decode(&h.comments[len(h.comments)-1])
	})
	mux.HandleFunc("PATCH "+issues+"comments/{id}", func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		_ = json.NewDecoder(r.Body).Decode(&h.comments[id])
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if r.Method != http.MethodGet && (h.readOnly || r.Header.Get("Authorization") != "Bearer token") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (h *gitHub) edit(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

func shell(t *testing.T, dir, script string, env ...string) (string, int) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "bash", "-ec", script)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	out, _ := command.CombinedOutput()
	return string(out), command.ProcessState.ExitCode()
}

// step runs one of the Action's steps, with its inputs at their defaults.
func step(t *testing.T, name, dir string, env ...string) (string, int) {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Name, Run string
				Env       map[string]string
			}
		}
	}
	text, err := os.ReadFile(filepath.Join(root, "action.yml"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(yaml.Unmarshal(text, &action)).To(Succeed())
	for _, s := range action.Runs.Steps {
		for key, value := range s.Env {
			value = action.Inputs[regexp.MustCompile(`inputs\.(\S+)`).FindStringSubmatch(value)[1]].Default
			env = append([]string{key + "=" + strings.ReplaceAll(value, "${{ github.token }}", "token")}, env...)
		}
		if s.Name == name {
			return shell(t, dir, s.Run, env...)
		}
	}
	t.Fatalf("there is no step %q", name)
	return "", 0
}

// review does what a workflow does for a pull request with an edit: it clones one commit, and runs the step. The
// branch is merge, change or main, and main has moved on since the change began.
func review(t *testing.T, url, branch, edit string) (log string, code int) {
	t.Helper()
	g, dir, plugin := NewWithT(t), t.TempDir(), filepath.Join(root, "bin", "kubectl-prism")
	g.Expect(plugin).To(BeARegularFile(), "run make build first")
	out, code := shell(t, dir, `git init -q -b main origin && cd origin && git config user.name t && git config user.email t@example.invalid
		git config commit.gpgSign false && cp "$EXAMPLES"/0* "$EXAMPLES"/10-* . && git add . && git commit -qm base
		git switch -qc change && `+edit+` && git commit -qam change
		git switch -q main && echo '{apiVersion: v1, kind: Namespace, metadata: {name: other}}' >other.yaml && git add . && git commit -qm other
		git switch -qc merge && git merge -q -m merge change && git clone -q --depth=1 -b `+branch+` "file://$PWD" ../clone
		printf '{"pull_request": {"number": 7, "head": {"sha": "%s"}, "base": {"sha": "%s"}}}' $(git rev-parse change main) >../event`,
		"EXAMPLES="+filepath.Join(root, "artifacts", "examples"))
	g.Expect(code).To(BeZero(), out)
	log, code = step(t, "Check and compare", filepath.Join(dir, "clone"),
		"PATH="+filepath.Dir(plugin)+":"+os.Getenv("PATH"), "GITHUB_ACTION_PATH="+root,
		"GITHUB_API_URL="+url, "GITHUB_REPOSITORY=team/fleet", "GITHUB_EVENT_PATH="+dir+"/event", "GITHUB_STEP_SUMMARY="+dir+"/summary")
	g.Expect(os.ReadFile(dir+"/summary")).To(ContainSubstring("Karmada: this step"), log)
	return log, code
}

func TestOneCommentIsKeptUpToDate(t *testing.T) {
	g, h := NewWithT(t), &gitHub{comments: make([]comment, 150)}
	url := h.serve(t)
	log, code := review(t, url, "merge", `sed -i 's/\[member1, member2\]/[member1, membr2]/' 10-*`)
	g.Expect(code).To(Equal(1), log)
	g.Expect(log).To(MatchRegexp(`(?m)^::warning title=SettingIgnored.*,file=10-storefront.yaml,line=\d+::`))
	h.edit(func() {
		g.Expect(h.comments[150:]).To(ConsistOf(HaveField("Body", MatchRegexp(`(?s)this step fails.*The check passes.*Fail.*deleted from member2`))))
		h.comments[0] = comment{Body: h.comments[150].Body, User: map[string]string{"type": "User", "login": "other"}}
	})

	log, code = review(t, url, "merge", `echo '# A note.' >>10-storefront.yaml`)
	g.Expect(code).To(BeZero(), log)
	h.edit(func() {
		g.Expect(h.comments[150:]).To(ConsistOf(HaveField("Body", ContainSubstring("No change"))))
		g.Expect(h.comments[0].Body).To(ContainSubstring("Fail"))
	})
}

func TestOnlyThePullRequestIsCompared(t *testing.T) {
	url := (&gitHub{}).serve(t)
	log, code := review(t, url, "change", `echo '# A note.' >>10-storefront.yaml`)
	NewWithT(t).Expect(code).To(BeZero(), log)
	log, code = review(t, url, "main", `echo '# A note.' >>10-storefront.yaml`)
	NewWithT(t).Expect(code).To(Equal(2), log)
	NewWithT(t).Expect(log).To(ContainSubstring("neither the head of the pull request nor its merge"))
}

func TestAForkPassesWithoutItsComment(t *testing.T) {
	log, code := review(t, (&gitHub{readOnly: true}).serve(t), "merge", `echo '# A note.' >>10-storefront.yaml`)
	NewWithT(t).Expect(code).To(BeZero(), log)
	NewWithT(t).Expect(log).To(ContainSubstring("::warning::The comment could not be written"))
}

func TestAReleaseIsInstalledOnlyIfItsChecksumFits(t *testing.T) {
	const name = "kubectl-prism-linux-amd64.tar.gz"
	g, dir := NewWithT(t), t.TempDir()
	archive, code := shell(t, dir, `mkdir -p team/prism && ln -s "$ROOT" team/prism/v1.2.3 && echo plugin >kubectl-prism
		tar -cz kubectl-prism && rm kubectl-prism`, "ROOT="+root)
	g.Expect(code).To(BeZero(), archive)
	for served, fits := range map[string]bool{archive: true, archive + "\x00": false} {
		h := &gitHub{release: map[string][]byte{
			name: []byte(served), "checksums.txt": fmt.Appendf(nil, "%x  %s\n", sha256.Sum256([]byte(archive)), name),
		}}
		temp := t.TempDir()
		log, code := step(t, "Install the plugin", dir, "PATH=/usr/bin:/bin", "GITHUB_ACTION_PATH="+dir+"/team/prism/v1.2.3",
			"PRISM_RELEASE_URL="+h.serve(t)+"/release", "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP="+temp, "GITHUB_PATH="+temp+"/path")
		if fits {
			g.Expect(code).To(BeZero(), log)
			g.Expect(os.ReadFile(temp + "/path")).To(BeEquivalentTo(temp + "/kubectl-prism\n"))
			g.Expect(os.ReadFile(temp + "/kubectl-prism/kubectl-prism")).To(BeEquivalentTo("plugin\n"))
		} else {
			g.Expect(code).NotTo(BeZero(), log)
			g.Expect(temp + "/kubectl-prism/kubectl-prism").NotTo(BeAnExistingFile())
		}
	}
}
