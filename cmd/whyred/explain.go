package main

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"whyred/rules"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "explain FILE...", RunE: func(_ *cobra.Command, paths []string) error {
		engine, err := rules.New(rules.Options{})
		if err != nil {
			return err
		}
		out := json.NewEncoder(os.Stdout)
		var problems []error
		for _, path := range paths {
			file, err := os.Open(path)
			if err != nil {
				problems = append(problems, err)
				continue
			}
			jobs, err := engine.ReadSaved(file)
			problems = append(problems, err, file.Close())
			for _, job := range jobs {
				problems = append(problems, out.Encode(struct {
					Source string `json:"source"`
					Job    string `json:"job,omitempty"`
					rules.Finding
				}{path, job.Job, job.Finding}))
			}
		}
		return errors.Join(problems...)
	}}
	cmd.Flags().Bool("json", false, "print one JSON object a line")
	return cmd
}
