package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/scaffold"
	"github.com/assort-dev/assort/widetable"
)

// readingFlags say how init is to read its files.
type readingFlags struct{ encoding, delimiter, sheet []string }

func (r *readingFlags) register(cmd *cobra.Command) {
	const each = ", for all files or as FILE=VALUE for one"
	cmd.Flags().StringArrayVar(&r.encoding, "encoding", nil, "the `ENCODING` of text that is not UTF-8, such as gbk or windows-1252"+each)
	cmd.Flags().StringArrayVar(&r.delimiter, "delimiter", nil, "the `CHARACTER` between cells, if it is no comma, semicolon, tab or pipe"+each)
	cmd.Flags().StringArrayVar(&r.sheet, "sheet", nil, "the only `SHEET` of a workbook to look at"+each)
}

func (r *readingFlags) inputs(files []string) (inputs []widetable.Input) {
	for _, file := range files {
		value := func(settings []string) (general string) {
			for _, setting := range settings {
				if own, isOwn := strings.CutPrefix(setting, file+"="); isOwn {
					return own
				}
				if !slices.ContainsFunc(files, func(other string) bool { return strings.HasPrefix(setting, other+"=") }) {
					general = setting
				}
			}
			return general
		}
		inputs = append(inputs, widetable.Input{Path: file, Encoding: value(r.encoding), Delimiter: value(r.delimiter), Sheet: value(r.sheet)})
	}
	return inputs
}

// printDraft says what a saved draft leaves open or out, and what to run next.
func (c *cli) printDraft(draft scaffold.Draft, path string) {
	for _, note := range draft.Notes {
		say(c.out, "Note: %s", note)
	}
	for _, question := range draft.Questions {
		say(c.out, "To decide: %s", question)
	}
	var next []string
	for _, stream := range draft.Streams {
		command := fmt.Sprintf("assort streams send %s %s", shellWord(stream.Name), shellWord(stream.Input.Path))
		if stream.Input.Encoding != "" {
			command += " --encoding " + shellWord(stream.Input.Encoding)
		}
		next = append(next, command+c.placeFlags())
	}
	if next == nil {
		next = []string{"assort build" + c.placeFlags()}
	}
	say(c.out, "Wrote %s. Look it over, then run: %s", path, strings.Join(next, " && "))
}
