package main

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/selection"
)

func (c *cli) printUnfilled(unfilled *pool.Unfilled) {
	if unfilled == nil {
		return
	}
	if unfilled.Limit > 0 {
		say(c.out, "Unfilled under the limit: %s", count(unfilled.Limit).of("place"))
	}
	for _, limit := range unfilled.Caps {
		groups := make([]string, len(limit.Values))
		for i, group := range limit.Values {
			groups[i] = fmt.Sprintf("%v has %s of %s", group.Value, count(group.Members), count(group.Max))
		}
		say(c.out, "Unfilled per %s: %s; %s", oneLine(limit.Per), count(limit.Places).of("place"), someOf(groups, limit.Groups))
	}
}

func (c *cli) printScored(scored *selection.Scored) {
	if scored == nil {
		return
	}
	number := func(value float64) json.Number { return json.Number(strconv.FormatFloat(value, 'f', 6, 64)) }
	rows := make([][]any, len(scored.Shares), len(scored.Shares)+1)
	for i, share := range scored.Shares {
		rows[i] = []any{share.Tag, fieldText(share.Value), number(share.Rank), json.Number(fmt.Sprint(share.Weight)), number(share.Share)}
	}
	say(c.out, "")
	printTable(c.out, []string{"scored by", "value", "rank", "weight", "share"}, append(rows, []any{selection.ScoreName, "", "", "", number(scored.Score)}))
}
