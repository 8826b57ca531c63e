package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
)

// keysCommand returns a command that changes the list of keys at route.
func (c *cli) keysCommand(name, route, short string) *cobra.Command {
	cmd := poolCommand(name+" NAME [KEY...]", short)
	flags := cmd.Flags()
	file := flags.String("file", "", "read the keys from a `FILE` of lines, CSV or xlsx, or - for standard input")
	flags.String("column", "", "the `HEADING` of the keys in the file (default the key tag's name, or the only column)")
	flags.String("sheet", "", "the `SHEET` of a workbook")
	flags.String("encoding", "", "the file's `ENCODING`, such as gbk (default UTF-8)")
	flags.String("note", "", "why this version was made, in `WORDS`")
	flags.Bool("replace", false, "make these keys the whole list")
	flags.Bool("remove", false, "take these keys off the list")
	cmd.MarkFlagsMutuallyExclusive("replace", "remove")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) (err error) {
		query := parameters(cmd, "column", "sheet", "encoding", "note")
		for _, mode := range []string{"replace", "remove"} {
			if on, _ := flags.GetBool(mode); on {
				query.Set("mode", mode)
			}
		}
		var keys []byte
		switch typed := args[1:]; {
		case (*file == "") == (len(typed) == 0):
			return errors.New("give the keys either after the pool's name or with --file")
		case *file != "":
			if keys, err = readInput(*file, cmd.InOrStdin()); err != nil {
				return err
			}
		default:
			query.Set("column", "key")
			keys = keyLines(typed)
		}
		return showChange(ctx, c, api, http.MethodPost, poolPath(args[0])+"/"+route+"?"+query.Encode(), client.File(keys), c.printSaved)
	})
	return cmd
}

// keyLines writes JSON Lines, in which no key can be taken for a heading or a delimiter.
func keyLines(keys []string) []byte {
	var lines bytes.Buffer
	for _, key := range keys {
		_ = json.NewEncoder(&lines).Encode(map[string]string{"key": key}) // text can always be encoded
	}
	return lines.Bytes()
}
