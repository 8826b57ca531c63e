package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/pool"
)

func (c *cli) savePoolCommand() *cobra.Command {
	cmd := poolCommand("save NAME", "Save a new pool, or a pool's next version")
	cmd.Long = `Save a new pool, or a pool's next version. Consumers see nothing until it is published.

Flags change only their own part of the latest version, and "" clears a part.
A file gives the whole definition, in the fields of the API.`
	flags := cmd.Flags()
	file := flags.String("file", "", "read the definition from a YAML or JSON `FILE`, or - for standard input")
	flags.String("rule", "", "the `RULE` that members meet")
	flags.String("require", "", "a `RULE` that binds every member, pinned ones too")
	flags.StringSlice("sort", nil, "the `TAGS` to rank by, each with a leading - for descending")
	var scored scoreFlags
	scored.register(cmd)
	flags.String("limit", "", "at most `N` members")
	flags.StringArray("cap", nil, "at most so many for each value of a tag: `TAG=MAX`, then any ,VALUE=MAX")
	flags.StringSlice("include", nil, "the pinned `KEYS`")
	flags.StringSlice("exclude", nil, "the blocked `KEYS`")
	flags.String("starts", "", "the pool is empty before this RFC 3339 `TIME`")
	flags.String("ends", "", "the pool is empty from this RFC 3339 `TIME`")
	flags.String("description", "", "what the pool is for, in `WORDS`")
	flags.String("team", "", "the `TEAM` that may edit it")
	flags.String("note", "", "why this version was made, in `WORDS`")
	flags.String("base", "", "refuse unless this `VERSION` is the latest; 0 for a new pool")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		name := args[0]
		draft, err := startingDraft(ctx, api, name, *file, cmd.InOrStdin())
		if err != nil {
			return err
		}
		if err := applyFlags(cmd, draft); err != nil {
			return err
		}
		if flags.Changed("score") || flags.Changed("within") {
			if draft["score"], err = scored.score(); err != nil {
				return err
			}
			if len(scored.parts) == 0 {
				delete(draft, "score")
			}
		}
		return showChange(ctx, c, api, http.MethodPut, poolPath(name), draft, c.printSaved)
	})
	return cmd
}

func startingDraft(ctx context.Context, api *client.Client, name, file string, stdin io.Reader) (draft, error) {
	if file != "" {
		text, err := readInput(file, stdin)
		if err != nil {
			return nil, err
		}
		read, err := parseDraft(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		return read.editable(name), nil
	}
	var latest draft
	err := api.Get(ctx, poolPath(name), &latest)
	if problem, ok := errors.AsType[*client.Problem](err); ok && problem.Status == http.StatusNotFound {
		return draft{"base": 0}, nil
	}
	return latest.editable(name), err
}

func readInput(path string, stdin io.Reader) ([]byte, error) {
	if path == "-" {
		return io.ReadAll(stdin)
	}
	return os.ReadFile(path)
}

func applyFlags(cmd *cobra.Command, d draft) (err error) {
	given := parameters(cmd, "rule", "require", "sort", "limit", "cap", "include", "exclude", "starts", "ends", "description", "team", "note", "base")
	for name, values := range given {
		switch text := strings.Join(values, ""); {
		case name == "cap":
			d["caps"], err = parseCaps(values)
		case name == "description" || name == "team": // left out, these would stay
			d[name] = text
		case text == "":
			delete(d, name)
		case name == "sort" || name == "include" || name == "exclude":
			d[name] = values
		case name == "limit" || name == "base":
			if d[name], err = strconv.Atoi(text); err != nil {
				err = fmt.Errorf("--%s needs a whole number, not %q", name, text)
			}
		default:
			d[name] = text
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func parseCaps(texts []string) ([]pool.Cap, error) {
	caps := []pool.Cap{}
	for _, text := range texts {
		if text == "" {
			continue
		}
		unreadable := fmt.Errorf(`cannot read the cap %q; write it like brand=3, or with exceptions like brand=3,Acme=10,"Smith, Inc=0"`, text)
		parts, err := csv.NewReader(strings.NewReader(text)).Read()
		if err != nil {
			return nil, unreadable
		}
		limit := pool.Cap{Overrides: map[string]int{}}
		for i, part := range parts {
			at := strings.LastIndex(part, "=")
			most, err := strconv.Atoi(strings.TrimSpace(part[at+1:]))
			if at < 1 || err != nil {
				return nil, unreadable
			}
			if name := strings.TrimSpace(part[:at]); i == 0 {
				limit.Per, limit.Max = name, most
			} else {
				limit.Overrides[name] = most
			}
		}
		caps = append(caps, limit)
	}
	return caps, nil
}

func (c *cli) printSaved(p *pool.Pool) {
	say(c.out, "Saved %s as version %d", p.Name, p.Version.Version)
	c.printUnknown(p.Unknown)
	if p.Published == nil || p.Published.Version != p.Version.Version {
		say(c.progress, "Consumers do not see it yet. To publish it: assort pools publish %s%s", shellWord(p.Name), c.placeFlags())
	}
}
