package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/config"
)

func (c *cli) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of assort.yaml, for an editor to check and complete it", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text, err := json.MarshalIndent(config.Schema(), "", "  ")
			if err != nil {
				return err
			}
			return printJSON(c.out, text)
		},
	}
}
