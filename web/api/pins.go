package api

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"slices"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/pool/keyfile"
)

type keysInput struct {
	Edit
	Mode        string `query:"mode" default:"add" enum:"add,replace,remove" doc:"What to do with the keys that the list has."`
	Column      string `query:"column" doc:"The heading of the keys. By default the key tag's name, or the only column."`
	Sheet       string `query:"sheet"`
	Encoding    string `query:"encoding" doc:"Such as gbk or windows-1252. By default UTF-8."`
	Note        string `query:"note" doc:"Why this version was made."`
	ContentType string `header:"Content-Type" hidden:"true"`
	RawBody     []byte `doc:"A key to a line, a CSV file or an xlsx workbook."`
}

func (s *server) routePins() {
	register(s, operation(auth.EditPools, http.MethodPost, "/pools/{name}/include", "upload-pinned", "Change the pinned keys by a file"),
		func(ctx context.Context, in *keysInput) (*versionedPool, error) {
			return s.changeKeys(ctx, in, func(draft *pool.Draft) *[]string { return &draft.Include })
		})
	register(s, operation(auth.EditPools, http.MethodPost, "/pools/{name}/exclude", "upload-blocked", "Change the blocked keys by a file"),
		func(ctx context.Context, in *keysInput) (*versionedPool, error) {
			return s.changeKeys(ctx, in, func(draft *pool.Draft) *[]string { return &draft.Exclude })
		})
}

func refuseForm(contentType string) error {
	if kind, _, _ := mime.ParseMediaType(contentType); kind == "multipart/form-data" {
		return fault.Invalid("send the file itself as the body, not a form; with curl, --data-binary @FILE")
	}
	return nil
}

func (s *server) changeKeys(ctx context.Context, in *keysInput, listOf func(*pool.Draft) *[]string) (*versionedPool, error) {
	if err := refuseForm(in.ContentType); err != nil {
		return nil, err
	}
	served, err := s.Store.Current(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := keyfile.Read(bytes.NewReader(in.RawBody),
		keyfile.Options{Column: in.Column, Usual: served.Catalogue.Key, Sheet: in.Sheet, Encoding: in.Encoding})
	if err != nil {
		return nil, err
	}
	return s.edit(ctx, in.Edit, nil, func(base *int) (*pool.Pool, error) {
		latest, err := s.Pools.Get(ctx, in.name())
		if err != nil {
			return nil, err
		}
		draft := pool.Draft{Definition: latest.Definition, Note: in.Note, Base: base}
		if base == nil {
			draft.Base = &latest.Version.Version
		}
		switch list := listOf(&draft); in.Mode {
		case "add":
			*list = slices.Concat(*list, without(keys, *list))
		case "remove":
			*list = without(*list, keys)
		default:
			*list = keys
		}
		return s.Pools.Save(ctx, in.name(), draft)
	})
}

func without(keys, others []string) []string {
	drop := make(map[string]bool, len(others))
	for _, key := range others {
		drop[key] = true
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return drop[key] })
}
