package pipeline_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/rules"
)

// redPullIn opens a failing pull request in a repository with no history.
func redPullIn(repo *hub.Repo) *hub.Pull {
	pr := repo.Open(hub.Proposal{})
	pr.Run(unitFails(refund))
	return pr
}

func (w *world) useApp() {
	w.GitHub.Token, w.GitHub.AppID, w.GitHub.AppKey, w.login = "", hub.AppID, hub.AppKey(), hub.AppLogin
}

func TestAppWithSeveralInstallations(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]hub.Config{"github.com": {}, "Enterprise Server": {Enterprise: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := startWorld(t, config)
			w.useApp()
			w.Install("acme")
			w.Install("Globex")
			w.Options.Repos = []string{"acme/shop", "globex/*", "initech/billing"}
			pulls := []*hub.Pull{redPullIn(w.repo), redPullIn(w.NewRepo("Globex/site", nil))}
			uninstalled := redPullIn(w.NewRepo("initech/billing", nil))
			w.scanFails("initech", "install")

			w.Options.Repos = w.Options.Repos[:2]
			pulls[0].Push(nil).Run(unitFails(shipping))
			w.scan()
			w.comment(pulls[0]).has(shipping.Name)
			w.comment(pulls[1]).has(refund.Name)
			w.wantNoComment(uninstalled)
		})
	}
}

func TestTokenOnEnterpriseServer(t *testing.T) {
	t.Parallel()
	w := startWorld(t, hub.Config{Enterprise: true})
	pr, _ := w.redPull()
	w.scan()
	w.comment(pr).has(refund.Name)
}

func TestOwnersRepositoriesComeAndGo(t *testing.T) {
	w := newWorld(t)
	w.Options.Repos = []string{"acme/*", "acme/shop"}
	retired := w.NewRepo("acme/retired", nil)
	ignored := redPullIn(retired)
	retired.Archive()
	foreign := redPullIn(w.NewRepo("globex/site", nil))
	pr := redPullIn(w.repo)
	w.scan()
	w.wantNoComment(ignored, foreign)

	w.Options.Repos = []string{"acme/*"}
	w.repo.Rename("acme/store")
	pr.Push(nil).Run(unitFails(shipping))
	newcomer := redPullIn(w.NewRepo("acme/shop", nil)) // takes the name that was freed
	w.scan()

	w.comment(pr).has(shipping.Name)
	w.comment(newcomer).has(refund.Name)
	names := map[string]int{}
	for _, c := range w.cases() {
		names[c.Repo.Name]++
	}
	equal(t, "verdicts by repository", names, map[string]int{"acme/store": 2, "acme/shop": 1})
}

func TestNewRepositoryBehindAFullPageIsFound(t *testing.T) {
	w := newWorld(t)
	w.Options.Repos = []string{"acme/*"}
	for n := range 99 {
		w.NewRepo(fmt.Sprint("acme/retired-", n), nil).Archive()
	}
	w.scan()
	pr := redPullIn(w.NewRepo("acme/zeppelin", nil))
	w.scan()
	w.comment(pr)
}

func TestConfiguredNameOutlivesARename(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	w.scan()
	w.repo.Rename("acme/store")
	pr.Push(nil).Run(unitFails(shipping))
	other := redPullIn(w.repo)
	w.scan()
	w.comment(pr).has(shipping.Name)
	w.comment(other)

	w.scanAfter(2 * time.Hour)
	equal(t, "name", w.cases()[0].Repo.Name, "acme/store")
	w.scanAfter(time.Minute)
	w.ForgetRequests()
	w.scanAfter(time.Minute)
	equal(t, "quota spent when quiet", w.spent(), 0)
}

func TestOneBadRepositoryOrPullRequestStopsNoOther(t *testing.T) {
	w := newWorld(t)
	w.Options.Repos = []string{"acme/misspelt", "acme/ailing", "acme/shop"}
	w.NewRepo("acme/ailing", nil)
	w.Inject(hub.Fault{Path: "/ailing/actions/", Status: http.StatusInternalServerError})
	locked, run := w.redPull()
	w.Inject(hub.Fault{Method: http.MethodPost, Path: fmt.Sprint("/issues/", locked.Number, "/"), Status: http.StatusForbidden})
	sound, _ := w.redPull()
	w.scanFails("acme/misspelt", "check the spelling", "acme/ailing", fmt.Sprint("acme/shop#", locked.Number))

	w.want(run.Job(unit), rules.Code)
	w.comment(sound).has(refund.Name)
}

func TestBadTokenIsNamedOnceWithItsMend(t *testing.T) {
	w := newWorld(t)
	w.GitHub.Token = "revoked-token"
	w.Options.Repos = []string{"acme/shop", "acme/warehouse"}
	w.scanFails("GITHUB_TOKEN")
}
