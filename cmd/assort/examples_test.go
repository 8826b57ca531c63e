package main

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasExamples(t *testing.T) {
	var walk func(cmd *cobra.Command)
	walk = func(cmd *cobra.Command) {
		if cmd.Example == "" {
			t.Errorf("examples.txt has nothing for %s", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			walk(child)
		}
	}
	walk(newRoot(io.Discard, io.Discard))
}

func TestExamplesHaveTheirCommandsFlagsAndArguments(t *testing.T) {
	call, word := regexp.MustCompile(`(?s)\bassort (.*?)\)?(?: > \S+\.json)?$`), regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s\\]+`)
	for _, line := range example.FindAllString(examplesText, -1) {
		words := word.FindAllString(call.FindStringSubmatch(line)[1], -1)
		for i := range words {
			words[i] = strings.Trim(words[i], `"'`)
		}
		cmd, rest, err := newRoot(io.Discard, io.Discard).Find(words)
		if err == nil {
			err = cmd.ParseFlags(rest)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if err == nil {
			err = cmd.ValidateRequiredFlags()
		}
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}
