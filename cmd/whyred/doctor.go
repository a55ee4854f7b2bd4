package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"whyred/cmd/whyred/doctor"
	"whyred/cmd/whyred/terminal"
	"whyred/triage/github"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [OWNER/REPO...]",
		Short: "Check the set-up, and say how to fix it",
		Long: `Check the configuration, rules, database, credentials, permissions, webhook and model.
It posts nothing. A configured model is tried on a few made-up logs.`,
		Example: "  whyred doctor\n  whyred doctor acme/shop",
		RunE:    a.withConfig(func(cmd *cobra.Command, repos []string) error { return a.doctor(cmd.Context(), repos) }),
	}
}

func (a *app) doctor(ctx context.Context, repos []string) error {
	screen := terminal.New(a.stdout)
	faults := doctor.Run(ctx, screen, doctor.Setup{
		Config: a.config, ConfigLocation: a.configLocation(), Redactor: redactor(), ErrorText: errorText,
		NewEngine: newEngine, OpenDatabase: a.openReader, NewModel: a.newModel, NewWebhook: newWebhook,
		NewGitHub:   func() (*github.Client, error) { return a.newGitHub(false) },
		ChooseRepos: func() error { return a.chooseRepos(repos) },
	})
	if len(faults) == 0 {
		return screen.Flush()
	}
	err := fmt.Errorf("%s to fix", english.Plural(len(faults), "problem", ""))
	if errors.As(errors.Join(faults...), &usageError{}) {
		return usageError{err}
	}
	return err
}
