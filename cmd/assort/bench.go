package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/bench"
	"github.com/assort-dev/assort/internal/bench/synthetic"
)

func (c *cli) benchCommand() *cobra.Command {
	options := bench.Options{Log: c.options.Log}
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure assort beside the conventional stack",
		Long: `Generates a catalogue and measures assort, with its default settings, beside
one wide ClickHouse table and one search index on the same embedded engines.
Every answer is checked against theirs. It reads no config and none of your data.

At the default size the baseline needs several gigabytes of memory and of disk.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if options.Program, err = os.Executable(); err != nil {
				return fmt.Errorf("find the assort program: %w", err)
			}
			report, err := bench.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			if c.json {
				return json.NewEncoder(c.out).Encode(report)
			}
			say(c.out, "%s", report)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&options.Products, "products", bench.TargetProducts, "products in the catalogue")
	flags.IntVar(&options.Tags, "tags", synthetic.UsualTags, "tags of each product")
	flags.IntVar(&options.Events, "events", 0, "events in the traffic, over 90 days (default 50 a product)")
	flags.Uint64Var(&options.Seed, "seed", 1, "fixes the catalogue and the rules")
	flags.IntVar(&options.Rules, "rules", 300, "timed rules of each kind of question")
	flags.DurationVar(&options.Duration, "duration", 10*time.Second, "how long each fixed arrival rate is held")
	flags.StringSliceVar(&options.Parts, "parts", bench.Parts, "what to measure, among "+strings.Join(bench.Parts, ", "))
	flags.BoolVar(&options.NoBaseline, "no-baseline", false, "measure assort alone, and leave its answers unchecked")
	flags.StringVar(&options.Work, "work", "", "a `DIR` that keeps the files and the baseline between runs (default: temporary)")
	return cmd
}
