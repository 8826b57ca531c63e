package config

import (
	"bytes"
	"strconv"
	"strings"
)

// ExplainSyntax returns what a YAML parser's error says of a text, with the
// likely cause, and its line if it gives one.
func ExplainSyntax(text []byte, err error) (line int, problem string) {
	problem = strings.TrimPrefix(err.Error(), "yaml: ")
	if found := syntaxLine.FindStringSubmatch(problem); found != nil {
		line, _ = strconv.Atoi(found[1])
		problem = problem[len(found[0]):]
	}
	if before, _, found := bytes.Cut(text, []byte(":\u00a0")); found {
		return 1 + bytes.Count(before, []byte("\n")), "not valid YAML: the colon is followed by a no-break space, as in text copied from a web page; type a plain space"
	}
	switch {
	case strings.HasPrefix(problem, "unknown anchor"): // its name may be a password
		problem = "a value starts with * and names no anchor; put it in quotes"
	case strings.HasPrefix(problem, "did not find expected"):
		problem += "; check the indentation, and put quotes around values that hold braces, brackets or colons"
	case strings.Contains(problem, "cannot start any token"):
		problem += "; indent with spaces, not tabs, and put quotes around values that start with a backtick, @ or %"
	case strings.Contains(problem, "UTF-8"):
		problem += "; save the file as UTF-8"
	}
	return line, "not valid YAML: " + problem
}
