package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/selection"
)

func (c *cli) printVersion(v *pool.Version) {
	say(c.out, "%s, version %d, saved by %s at %s\n", v.Name, v.Version, v.Author, localTime(&v.Saved))
	c.printField("description", v.Description)
	c.printField("team", v.Team)
	c.printField("note", v.Note)
	if v.Rule == "" {
		c.printField("rule", "(every product)")
	}
	c.printField("rule", v.Rule)
	c.printField("require", v.Require)
	c.printField("score", describeScore(v.Score))
	c.printField("sort", strings.Join(v.Sort, ", "))
	if v.Limit != nil {
		c.printField("limit", count(*v.Limit).String())
	}
	for _, limit := range v.Caps {
		c.printField("cap", describeCap(limit))
	}
	c.printField("pinned", someOf(v.Include, len(v.Include)))
	c.printField("blocked", someOf(v.Exclude, len(v.Exclude)))
	if v.Starts != nil {
		c.printField("starts", v.Starts.Format(time.RFC3339))
	}
	if v.Ends != nil {
		c.printField("ends", v.Ends.Format(time.RFC3339))
	}
	c.printCampaign(&v.Definition)
}

// printCampaign prints a definition's freeze, and its call for proposals.
func (c *cli) printCampaign(d *pool.Definition) {
	if d.Frozen {
		c.printField("frozen", "yes")
	}
	if call := d.Proposals; call != nil {
		c.printField("proposals", "until "+call.Deadline.Format(time.RFC3339))
		c.printField("fields", describeFields(call.Fields))
		for _, term := range call.Conditions {
			c.printField("condition", term.Name+": "+term.Rule)
		}
		c.printField("merchants", someOf(call.Merchants, len(call.Merchants)))
		c.printField("owner tag", call.Owner)
	}
}

func describeCap(limit pool.Cap) string {
	text := fmt.Sprintf("%d per %s", limit.Max, limit.Per)
	for _, value := range slices.Sorted(maps.Keys(limit.Overrides)) {
		text += fmt.Sprintf(", %d for %s", limit.Overrides[value], value)
	}
	return text
}

// describeScore writes a score as its flags would, or "" for none.
func describeScore(score *selection.Score) string {
	if score == nil {
		return ""
	}
	parts := make([]string, len(score.Parts))
	for i, part := range score.Parts {
		if parts[i] = part.Tag; part.Weight != nil {
			parts[i] += fmt.Sprint("=", *part.Weight)
		}
	}
	if score.Within != "" {
		return strings.Join(parts, ", ") + " within " + score.Within
	}
	return strings.Join(parts, ", ")
}

// printField prints nothing for an empty value.
func (c *cli) printField(name, value string) {
	if value != "" {
		say(c.out, "%-12s %s", name, oneLine(value))
	}
}
