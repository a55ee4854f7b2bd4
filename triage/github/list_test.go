package github

import (
	"fmt"
	"net/http"
	"testing"
)

func listRuns(t *testing.T, body string) (ids []int64, err error) {
	client, repo := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	page, err := client.Runs(t.Context(), repo, 1, "")
	for _, run := range page.Items {
		ids = append(ids, run.ID)
	}
	return ids, err
}

const twoRuns = `{"other": {"workflow_runs": [{"id": 9}]}, "workflow_runs": [{"id": 1}, {"id": 2}], "total_count": 2}`

func TestAListIsReadFromAmongOtherFields(t *testing.T) {
	for body, want := range map[string]string{twoRuns: "[1 2]", `{"workflow_runs": []}`: "[]", `{"workflow_runs": null}`: "[]"} {
		if ids, err := listRuns(t, body); err != nil || fmt.Sprint(ids) != want {
			t.Errorf("%s gave %v, %v; want %s", body, ids, err, want)
		}
	}
}

func TestAListThatIsCutAnywhereOrIsNoneGivesOnlyAnError(t *testing.T) {
	bodies := []string{"<html>", " ", `[]`, `{"workflow_runs": {}}`, `{"workflow_runs": [1]}`}
	for n := range len(twoRuns) {
		bodies = append(bodies, twoRuns[:n])
	}
	for _, body := range bodies {
		if ids, err := listRuns(t, body); err == nil || len(ids) > 0 {
			t.Errorf("%q gave %v, %v", body, ids, err)
		}
	}
}
