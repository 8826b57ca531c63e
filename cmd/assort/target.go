package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/selection/target"
)

func (c *cli) targetCommand() *cobra.Command {
	var request target.TargetRequest
	cmd := &cobra.Command{
		Use:   "target N [RULE]",
		Short: "Find the threshold at which a rule selects about N products",
		Args: func(_ *cobra.Command, args []string) (err error) {
			if len(args) == 0 || len(args) > 2 {
				return errors.New(`give a number of products and the whole rule in double quotes, as in: assort target 500 "price < 20"`)
			}
			if request.Count, err = strconv.Atoi(args[0]); err != nil {
				return fmt.Errorf("%q is not a number of products; that comes first, and then the rule", args[0])
			}
			return nil
		},
	}
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		var err error
		if request.Rule, err = readRule(cmd, strings.Join(args[1:], "")); err != nil {
			return err
		}
		return showAnswer(ctx, c, api, "/target", request, func(advice *target.Advice) {
			say(c.out, "%s\n", advice.Rule)
			say(c.out, "selects %s on %s, in place of %s", count(advice.Count).of("product"), advice.Day, count(advice.Before))
			if other := advice.Alternative; other != nil {
				say(c.out, "the next threshold, %s, selects %s", oneLine(other.Condition), count(other.Count))
			}
		})
	})
	flags := cmd.Flags()
	flags.StringVar(&request.Condition, "condition", "", "move this `CONDITION` of the rule")
	flags.StringVar(&request.Tag, "tag", "", "move the rule's condition on this `TAG`, or add one")
	flags.StringVar(&request.Keep, "keep", "", "which `END` to keep: highest or lowest")
	flags.StringVar(&request.Pool, "pool", "", "look only among the published members of this `POOL`")
	return cmd
}
