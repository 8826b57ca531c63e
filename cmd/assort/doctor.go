package main

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/doctor"
)

func (c *cli) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Examine the config, stores, engines, disk and inputs, and say what to mend",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			diagnosis := app.Examine(cmd.Context(), c.options)
			answer, err := json.Marshal(diagnosis)
			if err == nil {
				err = show(c, answer, c.printDiagnosis)
			}
			if err == nil && diagnosis.Status == doctor.Failure {
				return errors.New("a check failed")
			}
			return err
		},
	}
}

func (c *cli) printDiagnosis(diagnosis *doctor.Diagnosis) {
	for _, finding := range diagnosis.Findings {
		status, check := string(finding.Status), finding.Check
		lines := strings.Split(finding.Detail, "\n")
		if finding.Fix != "" {
			lines = append(lines, "fix: "+finding.Fix)
		}
		for _, line := range lines {
			say(c.out, "%-8s %-11s %s", status, check, line)
			status, check = "", ""
		}
	}
}
