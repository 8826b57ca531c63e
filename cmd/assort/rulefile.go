package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// readRule returns a rule as it is given or, for @FILE, from that file. No rule
// begins with @, and the system takes no argument as long as a list of keys.
func readRule(cmd *cobra.Command, given string) (string, error) {
	path, inFile := strings.CutPrefix(given, "@")
	if !inFile {
		return given, nil
	}
	text, err := readInput(path, cmd.InOrStdin())
	if err != nil {
		return "", fmt.Errorf("read the rule: %w", err)
	}
	rule := strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF"))
	if rule == "" { // as after a failure earlier in a pipe
		return "", errors.New("the rule's file is empty; to select every product, give no rule")
	}
	return rule, nil
}

// readRuleFlags applies readRule to each flag whose help calls its value a RULE.
func readRuleFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if kind, _ := pflag.UnquoteUsage(flag); kind == "RULE" && err == nil {
			var rule string
			if rule, err = readRule(cmd, flag.Value.String()); err == nil {
				err = flag.Value.Set(rule)
			}
		}
	})
	return err
}
