package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/selection"
)

// scoreFlags is a score as the command line gives it.
type scoreFlags struct {
	parts  []string
	within string
}

func (f *scoreFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.parts, "score", nil, "rank by a mix of `TAG=WEIGHT`; a negative weight favours low values")
	cmd.Flags().StringVar(&f.within, "within", "", "with --score, rank among the products that share a value of this `TAG`")
}

// score returns nil if the flags give none.
func (f *scoreFlags) score() (*selection.Score, error) {
	if len(f.parts) == 0 {
		if f.within != "" {
			return nil, errors.New("--within needs --score, as in: --score revenue=0.7,rating=0.3 --within category")
		}
		return nil, nil
	}
	score := &selection.Score{Within: f.within}
	for _, text := range f.parts {
		part := selection.ScorePart{Tag: text}
		if at := strings.LastIndex(text, "="); at >= 0 {
			number, percent := strings.CutSuffix(strings.TrimSpace(text[at+1:]), "%")
			if percent {
				number += "e-2"
			}
			weight, err := strconv.ParseFloat(number, 64)
			if err != nil || strings.ContainsAny(number, "nN") { // Inf and NaN
				return nil, fmt.Errorf("--score: the weight in %q is not a number; write it as in revenue=0.6 or returns=-10%%", text)
			}
			part = selection.ScorePart{Tag: text[:at], Weight: &weight}
		}
		score.Parts = append(score.Parts, part)
	}
	return score, nil
}
