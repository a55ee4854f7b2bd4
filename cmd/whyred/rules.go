package main

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"whyred/cmd/whyred/terminal"
)

func (a *app) rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rules",
		Short:   "List the rules in force, or test your own",
		Example: "  whyred rules list\n  whyred rules test team-rules.toml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.rulesListCommand(), a.rulesTestCommand())
	return cmd
}

func (a *app) rulesListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the built-in rules and those of scan.rules_file",
		Example: "  whyred rules list\n  whyred rules list | grep secret",
		Args:    cobra.NoArgs,
		RunE:    a.withConfig(func(*cobra.Command, []string) error { return a.listRules(asJSON) }),
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) listRules(asJSON bool) error {
	engine, err := newEngine(a.config.Scan.RulesFile)
	if err != nil {
		return err
	}
	screen := terminal.New(a.stdout)
	table := screen.RuleTable()
	for _, r := range engine.Rules() {
		if r.Tractability != "" {
			r.Tractability = a.config.Tractability.Tier(r.Class, r.Kind, r.Tractability)
		}
		if !asJSON {
			table.AddRule(r)
		} else if err := a.printJSON(r); err != nil {
			return err
		}
	}
	table.End()
	return screen.Flush()
}

func (a *app) rulesTestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test [FILE]",
		Short: "Check rules against their own samples",
		Long: `Run every rule's hits and misses through the real engine: the built-in rules,
and those of FILE, or else of scan.rules_file.`,
		Example: "  whyred rules test team-rules.toml",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withConfig(func(_ *cobra.Command, args []string) error {
			file := cmp.Or(append(args, a.config.Scan.RulesFile)...)
			engine, err := newEngine(file)
			if err != nil {
				return err
			}
			screen, problems := terminal.New(a.stdout), engine.Test()
			for _, problem := range problems {
				screen.Prose(terminal.Red, "FAIL  ", problem.Error())
			}
			if len(problems) > 0 {
				return cmp.Or(screen.Flush(), fmt.Errorf("%s did not hold", english.Plural(len(problems), "sample", "")))
			}
			screen.Prose(terminal.Green, "ok  ", terminal.RuleCount(engine, file)+": every sample holds.")
			return screen.Flush()
		}),
	}
}
