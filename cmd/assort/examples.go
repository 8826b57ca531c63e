package main

import (
	_ "embed"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

//go:embed examples.txt
var examplesText string

// example matches one command line, with its continuations, and the words that name its command.
var example = regexp.MustCompile(`(?m)^.*?\bassort ([a-z]+(?: [a-z]+)?)(?:.*\\\n)*.*$`)

// mostGroupExamples keeps the help of a group of commands short.
const mostGroupExamples = 6

// addExamples gives each command the examples that call it, and a group the
// first example of each of its first commands.
func addExamples(root *cobra.Command) {
	add := func(cmd *cobra.Command, line string) {
		cmd.Example = strings.TrimPrefix(cmd.Example+"\n  "+strings.ReplaceAll(line, "\n", "\n  "), "\n")
	}
	for _, match := range example.FindAllStringSubmatch(examplesText, -1) {
		cmd, _, _ := root.Find(strings.Fields(match[1]))
		if group := cmd.Parent(); cmd.Example == "" && group != nil && group != root && strings.Count(group.Example, "\n") < mostGroupExamples-1 {
			add(group, match[0])
		}
		add(cmd, match[0])
	}
}
