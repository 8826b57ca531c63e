package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/pool/keyfile"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/sheet"
	"github.com/assort-dev/assort/selection/similar"
)

func (c *cli) similarCommand() *cobra.Command {
	var (
		request = similar.SimilarRequest{Limit: new(int)}
		file    string
		reading keyfile.Options
	)
	cmd := &cobra.Command{
		Use:   "similar [KEY...]",
		Short: "Describe some products by a rule, and list others like them",
		Args: func(_ *cobra.Command, args []string) error {
			if (len(args) == 0 && file == "") == (request.Pool == "") {
				return errors.New("give the examples either as keys, or in a --file, or as a --pool")
			}
			return nil
		},
	}
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		var catalogue selection.TagList
		if err := api.Get(ctx, "/tags", &catalogue); err != nil {
			return err
		}
		if request.Keys = args; file != "" {
			reading.Usual = catalogue.Key
			keys, err := readKeyFile(file, reading)
			if err != nil {
				return fmt.Errorf("read %s: %w", file, err)
			}
			request.Keys = append(request.Keys, keys...)
		}
		return showAnswer(ctx, c, api, "/similar", request, func(answer *similar.Suggestion) { c.printSuggestion(answer, catalogue.Key) })
	})
	flags := cmd.Flags()
	flags.StringVar(&file, "file", "", "take the keys in a `FILE`: one to a line, or a column of a CSV file or workbook")
	flags.StringVar(&reading.Column, "column", "", "the `HEADING` of the keys in the file (default the key tag's name, or the only column)")
	flags.StringVar(&reading.Sheet, "sheet", "", "the `SHEET` of a workbook")
	flags.StringVar(&reading.Encoding, "encoding", "", "the file's `ENCODING`, such as gbk (default UTF-8)")
	flags.StringVar(&request.Pool, "pool", "", "take the published members of this `POOL`")
	flags.StringSliceVar(&request.Ignore, "ignore", nil, "the `TAGS` to leave out of the rule and of similarity")
	flags.IntVar(&request.Conditions, "conditions", similar.DefaultConditions, "use at most `N` conditions")
	flags.IntVar(request.Limit, "limit", selection.DefaultLimit, "list `N` similar products")
	flags.StringSliceVar(&request.Columns, "columns", nil, "the `TAGS` to show, or '*' for all")
	return cmd
}

func readKeyFile(path string, reading keyfile.Options) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return keyfile.Read(file, reading)
}

func (c *cli) printSuggestion(answer *similar.Suggestion, key string) {
	if unknown := answer.Unknown; len(unknown) > 0 {
		say(c.progress, "left out %s that no product has, from %q on", count(len(unknown)).of("key"), unknown[0])
	}
	fixed := func(number float64, places int) json.Number {
		return json.Number(strconv.FormatFloat(number, 'f', places, 64))
	}
	if answer.Rule == "" {
		say(c.out, "no rule sets the examples apart from the catalogue")
	} else {
		say(c.out, "%s\n", oneLine(answer.Rule))
		say(c.out, "covers %s of %s and matches %s on %s: %s times chance",
			count(answer.Covered), count(answer.Examples).of("example"), count(answer.Count).of("product"), answer.Day, fixed(answer.Lift, 1))
		if answer.Tentative {
			say(c.out, "products drawn at random could have as much in common; give more examples")
		}
	}
	if len(answer.Conditions) > 1 {
		var rows [][]any
		for _, part := range answer.Conditions {
			rows = append(rows, []any{count(part.Covered), count(part.Count), fixed(part.Lift, 1), part.Condition})
		}
		say(c.out, "")
		printTable(c.out, []string{"covers", "matches", "lift", "by itself"}, rows)
	}
	if len(answer.Items) > 0 {
		layout := sheet.LayoutOf(&selection.Answer{Columns: answer.Columns}, key)
		var rows [][]any
		for _, item := range answer.Items {
			rows = append(rows, append(layout.Row(selection.Item{Key: item.Key, Tags: item.Tags}), fixed(item.Similarity, 2), item.Matches))
		}
		say(c.out, "")
		printTable(c.out, append(layout.Headings, "similarity", "matches"), rows)
	}
}
