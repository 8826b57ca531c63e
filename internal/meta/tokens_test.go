package meta

import (
	"bytes"
	"os"
	"testing"
)

func TestAdminToken(t *testing.T) {
	path, ctx := newPath(t), t.Context()
	s := open(t, path)
	if must(s.HasAdminToken(ctx)) {
		t.Error("a new store has a token")
	}
	old, token := must(s.NewAdminToken(ctx)), must(s.NewAdminToken(ctx))
	if !must(s.HasAdminToken(ctx)) || !must(s.CheckToken(ctx, token)) {
		t.Error("the new token is not honoured")
	}
	for _, wrong := range []string{old, "", token[:len(token)-1], hashToken(token)} {
		if must(s.CheckToken(ctx, wrong)) {
			t.Errorf("%q is honoured", wrong)
		}
	}
	check(t, s.Close())
	if stored := must(os.ReadFile(path)); bytes.Contains(stored, []byte(token)) || !bytes.Contains(stored, []byte(hashToken(token))) {
		t.Error("the file should hold the token's hash and not the token")
	}
}
